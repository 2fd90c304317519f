{{- $groups := .Values.groups }}
{{- $fewest := dict "gateway" $groups.gateway.replicas "plugins" $groups.plugins.minReplicas }}
{{- if not (include "dayloom.onRay" .) }}{{ $fewest = dict "gateway" $groups.server.minReplicas }}{{ end }}
{{- range $component, $pods := $fewest }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "dayloom.name" $ }}-{{ $component }}
  labels: {{- include "dayloom.labels" $ | nindent 4 }}
spec:
  # A RayCluster has no scale subresource, so a budget can only count pods that must stay.
  minAvailable: {{ max 0 (sub $pods $.Values.maxUnavailable) }}
  selector:
    matchLabels:
      {{- include "dayloom.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
{{- end }}
