{{- range list "gateway" "plugins" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "dayloom.name" $ }}-{{ . }}
  labels: {{- include "dayloom.labels" $ | nindent 4 }}
spec:
  # A RayCluster has no scale subresource, so a budget can only count pods that must stay.
  minAvailable: {{ max 0 (sub (ternary $.Values.groups.gateway.replicas $.Values.groups.plugins.minReplicas (eq . "gateway")) $.Values.maxUnavailable) }}
  selector:
    matchLabels:
      {{- include "dayloom.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ . }}
{{- end }}
