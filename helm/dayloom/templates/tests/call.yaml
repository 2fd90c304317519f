{{- $name := include "dayloom.name" . }}
{{- $key := .Values.test.keySecretName | default (ternary "" (printf "%s-first-key" $name) (ne .Values.keys.secretName "")) }}
{{- $container := dict "command" (list "python" "-m" "dayloom.serving.probe" (printf "%s-status:50052" $name)) }}
{{- $secrets := dict }}
{{- /* A whole call needs a key, and a certificate that is known to name the Service. */}}
{{- if and $key (not .Values.tls.secretName) (not .Values.tls.clientCaSecretName) (hasKey (include "dayloom.plugins" . | fromYaml) "usage") }}
{{- $tls := ternary "--no-tls" "--ca /etc/dayloom/tls/ca.crt" .Values.tls.endsAtProxy }}
{{- if not .Values.tls.endsAtProxy }}{{ $_ := set $secrets "tls" (include "dayloom.tlsSecret" .) }}{{ end }}
{{- $script := printf "dayloom simulate -o /tmp/log.csv && dayloom usage /tmp/log.csv --by day --server %s:%v %s" $name .Values.service.port $tls }}
{{- $container = dict "command" (list "sh" "-c" $script) "env" (list (dict "name" "DAYLOOM_KEY" "valueFrom" (dict "secretKeyRef" (dict "name" $key "key" "key")))) }}
{{- end }}
{{- $onRay := eq (include "dayloom.onRay" .) "true" }}
{{- $pod := include "dayloom.pod" (dict "root" . "component" "test" "small" (not $onRay) "group" (ternary .Values.drift .Values.groups.server $onRay) "spec" (dict "restartPolicy" "Never") "container" $container "secrets" $secrets) | fromYaml }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-test
  labels: {{- toYaml $pod.metadata.labels | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec: {{- toYaml $pod.spec | nindent 2 }}
