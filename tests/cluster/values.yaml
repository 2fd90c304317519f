# Small requests, so that two Ray clusters fit two cores. KubeRay raises each worker's to 200m.
data: {claimName: data}
models: {location: /data/models}
pluginDefaults: {cpus: 0.25, maxReplicas: 2}
plugins:
  routines: {enabled: false}
  labeler: {enabled: false}
  next-task: {enabled: false}
  next-app: {enabled: false}
groups:
  server:
    maxReplicas: 3
    resources: {requests: {cpu: 200m}}
  head:
    resources: {requests: {cpu: 100m, memory: 1Gi}}
  autoscaler:
    resources: {requests: {cpu: 10m, memory: 256Mi}}
  gateway:
    resources: {requests: {cpu: 200m, memory: 512Mi}}
  plugins:
    minReplicas: 1
    maxReplicas: 2
    resources: {requests: {cpu: 200m, memory: 1Gi}}
drift:
  resources: {requests: {cpu: 100m, memory: 512Mi}}
tuning: {trials: 2, workers: 1}
