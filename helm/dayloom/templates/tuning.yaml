{{- if .Values.tuning.enabled }}
{{- $tuning := .Values.tuning }}
{{- $gpus := $tuning.gpusPerTrial }}
{{- if eq (toString $gpus) "auto" }}{{ $gpus = ternary 1 0 (has $tuning.plugin (list "time-killing" "demographics")) }}{{ end }}
{{- /* These train on CPUs, so a GPU would be held and never used. */}}
{{- if has $tuning.plugin (list "segmentation" "routines" "next-task" "next-app" "stress") }}{{ $gpus = 0 }}{{ end }}
{{- $words := concat (list "dayloom" "tune" $tuning.plugin) $tuning.data (list "--trials" $tuning.trials "--gpus-per-trial" $gpus "--ray-address" "auto" "--storage" "/data/tuning" "--export" .Values.models.location) }}
{{- $quoted := list }}
{{- range $words }}{{ $quoted = append $quoted (toString . | replace "'" `'"'"'` | squote) }}{{ end }}
{{- $gpu := gt (float64 $gpus) 0.0 }}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  # A finished job does not run again, so other settings make another job.
  name: {{ include "dayloom.name" . }}-tune-{{ toJson $tuning | sha256sum | trunc 6 }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  entrypoint: {{ join " " $quoted | quote }}
  # The driver loads the plugin's trainer, so it runs on a worker, whose image the trials use too.
  entrypointResources: '{"driver": 1}'
  # The operator submits it, so there is no extra pod to secure.
  submissionMode: HTTPMode
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    {{- include "dayloom.head" (dict "root" . "component" "tuning-head") | nindent 4 }}
    workerGroupSpecs:
      {{- include "dayloom.workers" (dict "root" . "component" "tuning" "gpu" $gpu "group" (ternary .Values.groups.gpu .Values.groups.plugins $gpu) "min" $tuning.workers "max" $tuning.workers "offers" (dict "driver" 1)) | nindent 6 }}
{{- end }}
