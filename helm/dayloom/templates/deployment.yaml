{{- if not (include "dayloom.onRay" .) }}
{{- $name := include "dayloom.name" . }}
{{- $server := .Values.groups.server }}
{{- $models := list }}
{{- range $plugin, $own := include "dayloom.plugins" . | fromYaml }}
{{- with $own.version }}{{ $models = append $models (printf "%s:%s" $plugin .) }}{{ end }}
{{- end }}
{{- $settings := include "dayloom.settings" . | fromYaml }}
{{- /* A pod is sized for one process. The autoscaler adds pods instead. */}}
{{- if not (hasKey .Values.env "DAYLOOM_WORKERS") }}{{ $_ := set $settings "workers" 1 }}{{ end }}
{{- with $models }}{{ $_ := set $settings "models" . }}{{ end }}
{{- $container := include "dayloom.gatewayContainer" . | fromYaml }}
{{- $env := $container.env | default list }}
{{- range $setting, $value := $settings }}
{{- $env = append $env (dict "name" (printf "DAYLOOM_%s" (upper $setting)) "value" (join "," $value)) }}
{{- end }}
{{- $_ := set $container "env" $env }}
{{- $_ := set $container "command" (list "dayloom" "serve") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  # An old pod stops only once a new one is ready, so one that cannot load a model harms nothing.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "dayloom.selector" . | nindent 6 }}
      app.kubernetes.io/component: gateway
  template:
    {{- include "dayloom.pod" (dict "root" . "component" "gateway" "small" true "group" $server "container" $container "secrets" (include "dayloom.gatewaySecrets" . | fromYaml) "spec" (include "dayloom.spread" . | fromYaml)) | nindent 4 }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $server.minReplicas }}
  maxReplicas: {{ $server.maxReplicas }}
  metrics:
    # A server uses about one core at most, whatever its pod requests.
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 600m}}
{{- end }}
