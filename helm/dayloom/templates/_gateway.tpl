{{/* What a gateway is given, with Ray or without. */}}

{{- define "dayloom.settings" -}}
host: 0.0.0.0
port: 50051
health_port: 50052
metrics_port: 9090
plugins: {{ include "dayloom.plugins" . | fromYaml | keys | sortAlpha | toJson }}
keys_file: /etc/dayloom/keys/keys.json
{{- if .Values.tls.endsAtProxy }}
tls_ends_at_proxy: true
{{- else }}
tls_certificate: /etc/dayloom/tls/tls.crt
tls_private_key: /etc/dayloom/tls/tls.key
{{- end }}
{{- if .Values.tls.clientCaSecretName }}
tls_client_ca: /etc/dayloom/client-ca/ca.crt
{{- end }}
{{- with .Values.models.location }}
model_source: {{ . | quote }}
{{- end }}
{{- with .Values.drift.location }}
drift_location: {{ . | quote }}
drift_retention_days: {{ $.Values.drift.retentionDays }}
{{- end }}
{{- end }}

{{- define "dayloom.gatewaySecrets" -}}
keys: {{ include "dayloom.keysSecret" . | quote }}
{{- if not .Values.tls.endsAtProxy }}
tls: {{ include "dayloom.tlsSecret" . | quote }}
{{- end }}
{{- with .Values.tls.clientCaSecretName }}
client-ca: {{ . | quote }}
{{- end }}
{{- end }}

{{- define "dayloom.gatewayContainer" -}}
ports:
  - {name: grpc, containerPort: 50051}
  - {name: health, containerPort: 50052}
  - {name: gateway-metrics, containerPort: 9090}
readinessProbe:
  grpc: {port: 50052}
  periodSeconds: 2
  # A busy gateway must not be taken for a stopping one, which answers at once.
  timeoutSeconds: 5
  failureThreshold: 2
{{ include "dayloom.linger" . }}
{{- with (.Values.journal).secretName }}
env:
  - {name: DAYLOOM_JOURNAL, valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: url}}}
  - {name: DAYLOOM_JOURNAL_SECRET, valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: secret}}}
{{- end }}
{{- end }}

{{/*
A deleted pod serves on until the Service has dropped it, and its connections have reached the age
in files/environment.yaml. By then every client has moved to another pod.
*/}}
{{- define "dayloom.linger" -}}
lifecycle:
  preStop: {exec: {command: [sleep, "25"]}}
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
