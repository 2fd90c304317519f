{{- if and .Values.monitoring.serviceMonitor (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "dayloom.name" . }}
  labels:
    {{- include "dayloom.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "dayloom.selector" . | nindent 6 }}
      app.kubernetes.io/component: status
  endpoints:
    - port: metrics
{{- end }}
{{- if and .Values.monitoring.alerts (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "dayloom.name" . }}
  labels:
    {{- include "dayloom.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "dayloom.name" . }}-dashboard
  labels:
    {{- include "dayloom.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  dayloom.json: {{ .Files.Get "files/dashboard.json" | fromJson | toJson | quote }}
{{- end }}
