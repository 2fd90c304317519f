{{/* KubeRay's own probes call wget, which the image lacks, and expect Serve's proxy. */}}
{{- define "dayloom.rayProbes" -}}
livenessProbe:
  httpGet: {path: /api/healthz, port: 52365}
  initialDelaySeconds: 30
  timeoutSeconds: 5
  failureThreshold: 12
readinessProbe:
  httpGet: {path: /api/healthz, port: 52365}
  periodSeconds: 3
  failureThreshold: 10
  timeoutSeconds: 5
{{- end }}

{{/*
KubeRay replaces a pod that has ended, and the new one waits for the head. A container that restarted
in place would crash until the head was back, with ever longer pauses.
*/}}
{{- define "dayloom.rayRestart" -}}
restartPolicy: Never
{{- end }}

{{- define "dayloom.head" -}}
{{- $container := merge (include "dayloom.rayProbes" .root | fromYaml) (.container | default dict) }}
{{- /* KubeRay needs a port named "serve". Nothing listens on it. */}}
{{- $_ := set $container "ports" (list (dict "name" "gcs-server" "containerPort" 6379) (dict "name" "dashboard" "containerPort" 8265) (dict "name" "serve" "containerPort" 8000)) -}}
rayVersion: {{ .root.Values.rayVersion | quote }}
authOptions: {mode: token}
headGroupSpec:
  rayStartParams: {num-cpus: "0", dashboard-host: 0.0.0.0, disable-usage-stats: "true"}
  template:
    {{- include "dayloom.pod" (dict "root" .root "component" .component "group" .root.Values.groups.head "container" $container "annotations" .annotations "spec" (include "dayloom.rayRestart" . | fromYaml)) | nindent 4 }}
{{- end }}

{{/*
A worker group. Takes what a pod does, and min, max and optionally start
(rayStartParams) and offers (Ray's custom resources).
*/}}
{{- define "dayloom.workers" -}}
{{- $container := include "dayloom.rayProbes" .root | fromYaml }}
{{- $_ := set . "spec" (merge (include "dayloom.rayRestart" . | fromYaml) (.spec | default dict)) }}
{{- range $field, $value := .container }}{{ $_ := set $container $field $value }}{{ end -}}
- groupName: {{ .component }}
  replicas: {{ .min }}
  minReplicas: {{ .min }}
  maxReplicas: {{ .max }}
  {{- $start := .start | default dict }}
  {{- /* A shell, KubeRay and Ray's autoscaler all read this, and agree only on single quotes. */}}
  {{- with .offers }}{{ $_ := set $start "resources" (toJson . | squote) }}{{ end }}
  rayStartParams: {{ toJson $start }}
  template:
    {{- include "dayloom.pod" (set . "container" $container) | nindent 4 }}
{{- end }}
