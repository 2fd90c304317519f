image:
  # Build it from docker/cpu.Dockerfile and push it where your nodes can pull it.
  repository: dayloom
  # Empty means the chart's appVersion.
  tag: ""
  # Built from docker/gpu.Dockerfile. Empty means the tag above with "-gpu".
  gpuTag: ""
  # Built with `--target small`, for ray.enabled=false. Empty means the tag above with "-small".
  smallTag: ""
  pullPolicy: IfNotPresent
  # Names of image pull Secrets.
  pullSecrets: []

ray:
  # false runs every plugin inside each gateway, as a plain Deployment that needs no operator.
  # groups.server then sizes it, and a plugin's replicas and cores do not apply.
  enabled: true

# The version of Ray in the image.
rayVersion: 2.61.0

keys:
  # A Secret whose keys.json came from `dayloom keys create`. Empty makes one with a first key.
  secretName: ""

tls:
  # A kubernetes.io/tls Secret. Empty makes a self-signed one for the Service's name.
  secretName: ""
  # For mutual TLS: a Secret whose ca.crt signs the partners' certificates.
  clientCaSecretName: ""
  # State that a proxy or mesh in front ends TLS, so that the gateways speak plaintext.
  endsAtProxy: false

journal:
  # A Secret whose `url` names the journal's PostgreSQL database, and whose `secret` is the
  # journal's secret. Empty means that the server stores no events.
  secretName: ""

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# What each plugin gets unless it says otherwise below.
pluginDefaults:
  enabled: true
  # The model's version in models.location. Empty means the bundled model, or the rules.
  # On Ray, changing it swaps the model in place, with no restart.
  version: ""
  minReplicas: 1
  maxReplicas: 8
  # Cores and GPUs that each replica reserves. A GPU needs groups.gpu.enabled.
  cpus: 0.5
  gpus: 0

# An outside plugin that is in the image needs only an entry here.
plugins:
  usage: {}
  segmentation: {}
  routines: {}
  labeler: {}
  next-task: {}
  next-app: {}
  # Sensitive: read docs/privacy.md first.
  stress: {enabled: false}
  # Needs a trained model, and an image with PyTorch.
  time-killing: {enabled: false}
  # Sensitive, and needs a trained model and an image with PyTorch.
  demographics: {enabled: false}

models:
  # Where `dayloom models export` put them: an object store's URL, or a path under /data.
  location: ""

data:
  # A PersistentVolumeClaim that every pod mounts at /data. It must be ReadWriteMany.
  claimName: ""

# More settings from docs/configuration.md, as variables, such as DAYLOOM_LLM_URL.
env: {}
# Secrets whose entries become variables: object store credentials, DAYLOOM_LLM_KEY.
envFromSecrets: []

# Each group also takes nodeSelector, tolerations and affinity.
groups:
  # The only group without Ray. Adding pods under load needs the cluster's metrics-server.
  server:
    minReplicas: 2
    maxReplicas: 8
    resources:
      requests: {cpu: 250m, memory: 320Mi}
      limits: {memory: 1Gi}
  head:
    resources:
      requests: {cpu: 500m, memory: 3Gi}
      limits: {memory: 3Gi}
  # Ray's autoscaler, a second container in the head's pod. It takes only resources.
  autoscaler:
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: 500m, memory: 512Mi}
  # One gateway runs in each pod of this group.
  gateway:
    replicas: 2
    resources:
      requests: {cpu: 1, memory: 2Gi}
      limits: {memory: 2Gi}
  # Ray adds pods here as plugins add replicas.
  plugins:
    minReplicas: 2
    maxReplicas: 8
    resources:
      requests: {cpu: 2, memory: 4Gi}
      limits: {cpu: 2, memory: 4Gi}
  gpu:
    enabled: false
    minReplicas: 0
    maxReplicas: 2
    resources:
      requests: {cpu: 2, memory: 8Gi}
      limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 1}

# How many gateways, and how many plugin pods, a node drain may take at once.
maxUnavailable: 1

networkPolicy:
  enabled: true
  # The KubeRay operator's namespace. It alone may reach Ray's dashboard.
  operatorNamespace: kuberay-system
  # Peers that may call the gateways and read their metrics. Empty means anyone.
  callers: []
  scrapers: []

monitoring:
  # Made only where the Prometheus operator's CRDs are installed.
  serviceMonitor: true
  # files/alerts.yaml as a PrometheusRule, on the same condition.
  alerts: true
  # Labels by which your Prometheus picks both.
  labels: {}
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: true

drift:
  # An object store's URL, or a path under /data. Empty means that nothing is sampled.
  location: ""
  retentionDays: 30
  # When to write reports, into reports/ there.
  schedule: "30 5 * * *"
  # "model" compares with the training data; "earlier" with the two weeks before.
  reference: earlier
  # HOST:PORT of a Prometheus Pushgateway, for alerts.
  pushgateway: ""
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}

# A RayJob with a cluster of its own. It exports the best model to models.location.
tuning:
  enabled: false
  plugin: segmentation
  # Training files or folders under /data.
  data: []
  trials: 40
  # 0 tunes on CPU workers. auto means 1 for time-killing and demographics, and 0 for the rest.
  # The other built-in plugins train on CPUs, and never get a GPU.
  gpusPerTrial: auto
  workers: 2

test:
  # With your own keys: a Secret whose `key` may call usage. Empty checks health alone.
  keySecretName: ""
