{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "dayloom.name" . }}
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "dayloom.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    # Ray's own ports are open to this release alone.
    - from:
        - podSelector:
            matchLabels: {{- include "dayloom.selector" . | nindent 14 }}
    {{- if or (include "dayloom.onRay" .) .Values.tuning.enabled }}
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Values.networkPolicy.operatorNamespace | quote }}
      ports: [{port: 8265}]
    {{- end }}
    - from: {{ toJson .Values.networkPolicy.callers }}
      ports: [{port: 50051}, {port: 50052}]
    - from: {{ toJson .Values.networkPolicy.scrapers }}
      ports: [{port: 9090}]
  egress:
    # This lets out the journal's database and the object stores, in the cluster or beyond it.
    - to:
        - namespaceSelector: {}
        # Everywhere but the clouds' metadata addresses.
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [169.254.0.0/16, 100.100.100.200/32, 168.63.129.16/32]
        - ipBlock:
            cidr: "::/0"
            except: ["fd00:ec2::254/128", "fd20:ce::254/128", "fe80::/10"]
    # A node-local DNS cache has a link-local address.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- if and (include "dayloom.onRay" .) (.Capabilities.APIVersions.Has "cilium.io/v2") }}
---
# On Cilium, address blocks do not cover the cluster's own nodes, where the API server may run.
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: {{ include "dayloom.name" . }}-autoscaler
  labels: {{- include "dayloom.labels" . | nindent 4 }}
spec:
  endpointSelector:
    matchLabels:
      {{- include "dayloom.selector" . | nindent 6 }}
      app.kubernetes.io/component: head
  egress:
    - toEntities: [kube-apiserver]
{{- end }}
{{- end }}
