# Dayloom's pods meet the restricted Pod Security Standard, so hold the namespace to it.
apiVersion: v1
kind: Namespace
metadata:
  name: dayloom
  labels:
    pod-security.kubernetes.io/enforce: restricted
