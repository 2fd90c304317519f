{{- $groups := .Values.groups }}
{{- $secrets := dict "keys" (include "dayloom.keysSecret" .) }}
{{- if not .Values.tls.endsAtProxy }}{{ $_ := set $secrets "tls" (include "dayloom.tlsSecret" .) }}{{ end }}
{{- with .Values.tls.clientCaSecretName }}{{ $_ := set $secrets "client-ca" . }}{{ end }}
{{- define "dayloom.gatewayContainer" -}}
ports:
  - {name: grpc, containerPort: 50051}
  - {name: health, containerPort: 50052}
  - {name: gateway-metrics, containerPort: 9090}
readinessProbe:
  grpc: {port: 50052}
  periodSeconds: 2
  failureThreshold: 2
lifecycle:
  # Time for the Service to stop sending it connections.
  preStop: {exec: {command: [sleep, "10"]}}
{{- end }}
{{- define "dayloom.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "dayloom.selector" . | nindent 8 }}
        app.kubernetes.io/component: gateway
{{- end }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: {{ include "dayloom.name" . }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  excludeHeadPodFromServeSvc: true
  serveConfigV2: |
    {{- include "dayloom.serveConfig" . | nindent 4 }}
  rayClusterConfig:
    enableInTreeAutoscaling: true
    autoscalerOptions:
      securityContext: {{- include "dayloom.containerSecurity" . | nindent 8 }}
      env:
        - {name: HOME, value: /tmp/ray}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
    {{- include "dayloom.head" (dict "root" . "component" "head") | nindent 4 }}
    workerGroupSpecs:
      {{- include "dayloom.workers" (dict "root" . "component" "gateway" "group" $groups.gateway "min" $groups.gateway.replicas "max" $groups.gateway.replicas "secrets" $secrets "container" (include "dayloom.gatewayContainer" . | fromYaml) "spec" (include "dayloom.spread" . | fromYaml) "start" (dict "num-cpus" "0" "resources" `"{\"gateway\": 1}"`)) | nindent 6 }}
      {{- include "dayloom.workers" (dict "root" . "component" "plugins" "group" $groups.plugins "min" $groups.plugins.minReplicas "max" $groups.plugins.maxReplicas) | nindent 6 }}
      {{- if $groups.gpu.enabled }}
      {{- include "dayloom.workers" (dict "root" . "component" "gpu" "gpu" true "group" $groups.gpu "min" $groups.gpu.minReplicas "max" $groups.gpu.maxReplicas) | nindent 6 }}
      {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "dayloom.name" . }}-ray
  labels: {{- include "dayloom.labels" . | nindent 4 }}
data:
  config: "{}"
