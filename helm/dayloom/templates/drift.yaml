{{- with .Values.drift.location }}
{{- $drift := $.Values.drift }}
{{- $plugins := include "dayloom.plugins" $ | fromYaml }}
{{- /* A URL's options stay after its path. */}}
{{- $options := regexFind "[?].*" . }}
{{- $reports := printf "%s/reports%s" (trimSuffix $options . | trimSuffix "/") $options }}
{{- $command := list "dayloom" "drift" "--location" . "--reference" $drift.reference "--output" $reports }}
{{- with $drift.pushgateway }}{{ $command = concat $command (list "--pushgateway" .) }}{{ end }}
{{- range $name, $plugin := $plugins }}
{{- with $plugin.version }}{{ $command = concat $command (list "--model" (printf "%s:%s" $name .)) }}{{ end }}
{{- end }}
{{- $env := list (dict "name" "DAYLOOM_PLUGINS" "value" (keys $plugins | sortAlpha | join ",")) (dict "name" "DAYLOOM_MODEL_SOURCE" "value" $.Values.models.location) }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "dayloom.name" $ }}-drift
  labels: {{- include "dayloom.labels" $ | nindent 4 }}
spec:
  schedule: {{ $drift.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Finding drift fails the Job, which alerts can see. Running it again would not help.
      backoffLimit: 0
      template:
        {{- include "dayloom.pod" (dict "root" $ "component" "drift" "group" $drift "spec" (dict "restartPolicy" "Never") "container" (dict "command" $command "env" $env)) | nindent 8 }}
{{- end }}
