# Small requests, so that two Ray clusters fit one node. KubeRay's own containers add to them:
# 500m for a head, and 200m for a worker.
data: {claimName: data}
models: {location: /data/models}
pluginDefaults: {cpus: 0.25}
plugins:
  routines: {enabled: false}
  labeler: {enabled: false}
  next-task: {enabled: false}
  next-app: {enabled: false}
groups:
  server:
    resources: {requests: {cpu: 100m}}
  head:
    resources: {requests: {cpu: 50m, memory: 1Gi}}
  gateway:
    resources: {requests: {cpu: 30m, memory: 512Mi}}
  plugins:
    minReplicas: 1
    resources: {requests: {cpu: 50m, memory: 1Gi}}
drift:
  resources: {requests: {cpu: 50m, memory: 512Mi}}
