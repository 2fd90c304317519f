# KubeRay's own Service selects every worker, so this one selects the gateways.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "dayloom.name" . }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "dayloom.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: grpc, port: {{ .Values.service.port }}, targetPort: grpc}
---
# Apart, so that a load balancer exposes neither port.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "dayloom.name" . }}-status
  labels:
    {{- include "dayloom.labels" . | nindent 4 }}
    app.kubernetes.io/component: status
spec:
  clusterIP: None
  selector:
    {{- include "dayloom.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: health, port: 50052, targetPort: health}
    - {name: metrics, port: 9090, targetPort: gateway-metrics}
