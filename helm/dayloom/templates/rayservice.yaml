{{- if include "dayloom.onRay" . }}
{{- $groups := .Values.groups }}
{{- $secrets := include "dayloom.gatewaySecrets" . | fromYaml }}
{{- /* The head and the plugins must outlast the gateways' last calls. */}}
{{- $linger := include "dayloom.linger" . | fromYaml }}
{{- /* KubeRay ignores a change to replica counts or tolerations, but not one to an annotation. */}}
{{- $annotations := dict "checksum/groups" (omit $groups "server" | toJson | sha256sum) }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: {{ include "dayloom.name" . }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  excludeHeadPodFromServeSvc: true
  # Both clusters' gateways are in the Service by then, and the old pods linger once deleted.
  rayClusterDeletionDelaySeconds: 15
  serveConfigV2: |
    {{- include "dayloom.serveConfig" . | nindent 4 }}
  rayClusterConfig:
    enableInTreeAutoscaling: true
    autoscalerOptions:
      # Ray runs this version anyway. KubeRay must know that it does.
      version: v2
      securityContext: {{- include "dayloom.containerSecurity" . | nindent 8 }}
      {{- with ($groups.autoscaler).resources }}
      resources: {{- include "dayloom.resources" . | nindent 8 }}
      {{- end }}
      env:
        - {name: HOME, value: /tmp/ray}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
    {{- include "dayloom.head" (dict "root" . "component" "head" "container" $linger "annotations" $annotations) | nindent 4 }}
    workerGroupSpecs:
      {{- include "dayloom.workers" (dict "root" . "component" "gateway" "group" $groups.gateway "min" $groups.gateway.replicas "max" $groups.gateway.replicas "secrets" $secrets "container" (include "dayloom.gatewayContainer" . | fromYaml) "spec" (include "dayloom.spread" . | fromYaml) "start" (dict "num-cpus" "0") "offers" (dict "gateway" 1)) | nindent 6 }}
      {{- include "dayloom.workers" (dict "root" . "component" "plugins" "group" $groups.plugins "min" $groups.plugins.minReplicas "max" $groups.plugins.maxReplicas "container" $linger) | nindent 6 }}
      {{- if $groups.gpu.enabled }}
      {{- include "dayloom.workers" (dict "root" . "component" "gpu" "gpu" true "group" $groups.gpu "min" $groups.gpu.minReplicas "max" $groups.gpu.maxReplicas "container" $linger) | nindent 6 }}
      {{- end }}
{{- end }}
{{- if or (include "dayloom.onRay" .) .Values.tuning.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "dayloom.name" . }}-ray
  labels: {{- include "dayloom.labels" . | nindent 4 }}
data:
  config: "{}"
{{- end }}
