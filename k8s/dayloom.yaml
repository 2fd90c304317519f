# Generated from helm/dayloom by scripts/render-manifests. See docs/operations.md.
---
# Source: dayloom/templates/networkpolicy.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dayloom
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: dayloom
      app.kubernetes.io/instance: "dayloom"
  policyTypes: [Ingress, Egress]
  ingress:
    # Ray's own ports are open to this release alone.
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/part-of: dayloom
              app.kubernetes.io/instance: "dayloom"
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: "kuberay-system"
      ports: [{port: 8265}]
    - from: []
      ports: [{port: 50051}, {port: 50052}]
    - from: []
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

---
# Source: dayloom/templates/disruption.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dayloom-gateway
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
spec:
  # A RayCluster has no scale subresource, so a budget can only count pods that must stay.
  minAvailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/part-of: dayloom
      app.kubernetes.io/instance: "dayloom"
      app.kubernetes.io/component: gateway
---
# Source: dayloom/templates/disruption.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dayloom-plugins
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
spec:
  # A RayCluster has no scale subresource, so a budget can only count pods that must stay.
  minAvailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/part-of: dayloom
      app.kubernetes.io/instance: "dayloom"
      app.kubernetes.io/component: plugins

---
# Source: dayloom/templates/monitoring.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: dayloom-dashboard
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
    grafana_dashboard: "1"
data:
  dayloom.json: "{\"panels\":[{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"reqps\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":0,\"y\":0},\"id\":1,\"targets\":[{\"expr\":\"sum by (plugin) (rate(dayloom_calls_total[5m]))\",\"legendFormat\":\"{{plugin}}\",\"refId\":\"A\"}],\"title\":\"Calls a second by plugin\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"reqps\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":12,\"y\":0},\"id\":2,\"targets\":[{\"expr\":\"sum by (plugin, code) (rate(dayloom_calls_total{code!=\\\"OK\\\"}[5m]))\",\"legendFormat\":\"{{plugin}} {{code}}\",\"refId\":\"A\"}],\"title\":\"Failed calls a second\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"s\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":0,\"y\":8},\"id\":3,\"targets\":[{\"expr\":\"histogram_quantile(0.99, sum by (le, method) (rate(dayloom_stage_seconds_bucket{stage=\\\"total\\\"}[5m])))\",\"legendFormat\":\"{{method}}\",\"refId\":\"A\"}],\"title\":\"p99 of whole calls\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"s\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":12,\"y\":8},\"id\":4,\"targets\":[{\"expr\":\"histogram_quantile(0.5, sum by (le, plugin, stage) (rate(dayloom_stage_seconds_bucket{stage!=\\\"total\\\"}[5m])))\",\"legendFormat\":\"{{plugin}} {{stage}}\",\"refId\":\"A\"}],\"title\":\"p50 by stage\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"reqps\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":0,\"y\":16},\"id\":5,\"targets\":[{\"expr\":\"sum by (plugin, model_version) (rate(dayloom_calls_total{code=\\\"OK\\\"}[5m]))\",\"legendFormat\":\"{{plugin}} {{model_version}}\",\"refId\":\"A\"}],\"title\":\"Calls a second by model version\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"reqps\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":12,\"y\":16},\"id\":6,\"targets\":[{\"expr\":\"sum by (key) (rate(dayloom_calls_total[5m]))\",\"legendFormat\":\"{{key}}\",\"refId\":\"A\"}],\"title\":\"Calls a second by key\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"short\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":0,\"y\":24},\"id\":7,\"targets\":[{\"expr\":\"sum by (plugin) (dayloom_waiting_calls)\",\"legendFormat\":\"{{plugin}}\",\"refId\":\"A\"}],\"title\":\"Waiting calls\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"short\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":12,\"y\":24},\"id\":8,\"targets\":[{\"expr\":\"sum by (plugin) (rate(dayloom_batch_calls_sum[5m])) / sum by (plugin) (rate(dayloom_batch_calls_count[5m]))\",\"legendFormat\":\"{{plugin}}\",\"refId\":\"A\"}],\"title\":\"Mean batch size\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"bool\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":0,\"y\":32},\"id\":9,\"targets\":[{\"expr\":\"min by (plugin) (dayloom_plugin_healthy)\",\"legendFormat\":\"{{plugin}}\",\"refId\":\"A\"}],\"title\":\"Healthy plugins\",\"type\":\"timeseries\"},{\"datasource\":{\"type\":\"prometheus\",\"uid\":\"${source}\"},\"fieldConfig\":{\"defaults\":{\"unit\":\"bool\"}},\"gridPos\":{\"h\":8,\"w\":12,\"x\":12,\"y\":32},\"id\":10,\"targets\":[{\"expr\":\"max by (plugin, kind) (dayloom_drift_alarm)\",\"legendFormat\":\"{{plugin}} {{kind}}\",\"refId\":\"A\"}],\"title\":\"Drift alarms\",\"type\":\"timeseries\"}],\"schemaVersion\":39,\"templating\":{\"list\":[{\"name\":\"source\",\"query\":\"prometheus\",\"type\":\"datasource\"}]},\"time\":{\"from\":\"now-6h\",\"to\":\"now\"},\"title\":\"Dayloom\",\"uid\":\"dayloom\"}"

---
# Source: dayloom/templates/rayservice.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: dayloom-ray
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
data:
  config: "{}"

---
# Source: dayloom/templates/services.yaml
# KubeRay's own Service selects every worker, so this one selects the gateways.
apiVersion: v1
kind: Service
metadata:
  name: dayloom
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
  annotations:
    {}
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/component: gateway
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
---
# Source: dayloom/templates/services.yaml
# Apart, so that a load balancer exposes neither port.
apiVersion: v1
kind: Service
metadata:
  name: dayloom-status
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/component: status
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/component: gateway
  ports:
    - {name: health, port: 50052, targetPort: health}
    - {name: metrics, port: 9090, targetPort: gateway-metrics}

---
# Source: dayloom/templates/rayservice.yaml
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: dayloom
  labels:
    app.kubernetes.io/part-of: dayloom
    app.kubernetes.io/instance: "dayloom"
    app.kubernetes.io/managed-by: Helm
spec:
  excludeHeadPodFromServeSvc: true
  # Both clusters' gateways are in the Service by then, and the old pods linger once deleted.
  rayClusterDeletionDelaySeconds: 15
  serveConfigV2: |
    proxy_location: Disabled
    applications:
      - name: dayloom
        import_path: dayloom.serving.ray_app:build
        route_prefix: null
        args:
          host: 0.0.0.0
          port: 50051
          health_port: 50052
          metrics_port: 9090
          plugins: ["labeler","next-app","next-task","routines","segmentation","usage"]
          keys_file: /etc/dayloom/keys/keys.json
          tls_certificate: /etc/dayloom/tls/tls.crt
          tls_private_key: /etc/dayloom/tls/tls.key
          workers: 1
        deployments:
          - name: gateway
            num_replicas: 2
            ray_actor_options: {num_cpus: 0, resources: {gateway: 1}}
          - name: labeler
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
          - name: next-app
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
          - name: next-task
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
          - name: routines
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
          - name: segmentation
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
          - name: usage
            user_config: {version: ""}
            # A restart starts the new replicas before it stops the old.
            max_surge_percent: 100
            autoscaling_config:
              min_replicas: 1
              max_replicas: 8
              # The gateway sends a replica more than two batches only when it has a backlog.
              target_ongoing_requests: 3
              upscale_delay_s: 5
              look_back_period_s: 15
              downscale_delay_s: 300
            ray_actor_options: {num_cpus: 0.5, num_gpus: 0}
  rayClusterConfig:
    enableInTreeAutoscaling: true
    autoscalerOptions:
      # Ray runs this version anyway. KubeRay must know that it does.
      version: v2
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      resources:
        limits:
          cpu: 500m
          memory: 512Mi
        requests:
          cpu: 500m
          memory: 512Mi
      env:
        - {name: HOME, value: /tmp/ray}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0", dashboard-host: 0.0.0.0, disable-usage-stats: "true"}
      template:
        metadata:
          annotations:
            checksum/groups: e29ed6d4e26b5d172870c53b2c45baa1de99d4f27cee198b0913e42384b55cc6
          labels:
            app.kubernetes.io/part-of: dayloom
            app.kubernetes.io/instance: "dayloom"
            app.kubernetes.io/component: head
        spec:
          restartPolicy: Never
          # Only the head talks to Kubernetes, for Ray's autoscaler.
          automountServiceAccountToken: true
          # Kubernetes would set DAYLOOM_PORT to a URL, for a Service of that name.
          enableServiceLinks: false
          terminationGracePeriodSeconds: 60
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: dayloom
              image: "dayloom:0.1.0"
              imagePullPolicy: IfNotPresent
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              resources:
                limits:
                  memory: 3Gi
                requests:
                  cpu: 500m
                  memory: 3Gi
              lifecycle:
                preStop:
                  exec:
                    command:
                    - sleep
                    - "25"
              livenessProbe:
                failureThreshold: 12
                httpGet:
                  path: /api/healthz
                  port: 52365
                initialDelaySeconds: 30
                timeoutSeconds: 5
              ports:
              - containerPort: 6379
                name: gcs-server
              - containerPort: 8265
                name: dashboard
              - containerPort: 8000
                name: serve
              readinessProbe:
                failureThreshold: 10
                httpGet:
                  path: /api/healthz
                  port: 52365
                periodSeconds: 3
                timeoutSeconds: 5
              env:
                - {name: "DAYLOOM_LOG_FILE", value: "/proc/1/fd/2"}
                - {name: "DAYLOOM_MAX_CONNECTION_AGE_SECONDS", value: "15"}
                - {name: "HOME", value: "/home/dayloom"}
                - {name: "NUMBA_CACHE_DIR", value: "/tmp/numba"}
                - {name: "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", value: "1"}
                - {name: "RAY_SERVE_ENABLE_DIRECT_INGRESS", value: "0"}
                - {name: "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH", value: "1073741824"}
                - {name: "RAY_SERVE_THROUGHPUT_OPTIMIZED", value: "1"}
                - {name: "RAY_USAGE_STATS_ENABLED", value: "0"}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
                - {name: home, mountPath: /home/dayloom}
                # With this file present, Ray's dashboard does not ask metadata addresses who hosts it.
                - {name: bootstrap, mountPath: /home/dayloom/ray_bootstrap_config.yaml, subPath: config}
          volumes:
            - {name: tmp, emptyDir: {}}
            - {name: home, emptyDir: {}}
            - {name: bootstrap, configMap: {name: dayloom-ray}}
    workerGroupSpecs:
      - groupName: gateway
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {"num-cpus":"0","resources":"'{\"gateway\":1}'"}
        template:
          metadata:
            labels:
              app.kubernetes.io/part-of: dayloom
              app.kubernetes.io/instance: "dayloom"
              app.kubernetes.io/component: gateway
          spec:
            restartPolicy: Never
            topologySpreadConstraints:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/component: gateway
                  app.kubernetes.io/instance: dayloom
                  app.kubernetes.io/part-of: dayloom
              maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
            # Only the head talks to Kubernetes, for Ray's autoscaler.
            automountServiceAccountToken: false
            # Kubernetes would set DAYLOOM_PORT to a URL, for a Service of that name.
            enableServiceLinks: false
            terminationGracePeriodSeconds: 60
            securityContext:
              runAsNonRoot: true
              runAsUser: 1000
              runAsGroup: 1000
              fsGroup: 1000
              seccompProfile: {type: RuntimeDefault}
            containers:
              - name: dayloom
                image: "dayloom:0.1.0"
                imagePullPolicy: IfNotPresent
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: {drop: [ALL]}
                resources:
                  limits:
                    memory: 2Gi
                  requests:
                    cpu: "1"
                    memory: 2Gi
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - sleep
                      - "25"
                livenessProbe:
                  failureThreshold: 12
                  httpGet:
                    path: /api/healthz
                    port: 52365
                  initialDelaySeconds: 30
                  timeoutSeconds: 5
                ports:
                - containerPort: 50051
                  name: grpc
                - containerPort: 50052
                  name: health
                - containerPort: 9090
                  name: gateway-metrics
                readinessProbe:
                  failureThreshold: 2
                  grpc:
                    port: 50052
                  periodSeconds: 2
                  timeoutSeconds: 5
                env:
                  - {name: "DAYLOOM_LOG_FILE", value: "/proc/1/fd/2"}
                  - {name: "DAYLOOM_MAX_CONNECTION_AGE_SECONDS", value: "15"}
                  - {name: "HOME", value: "/home/dayloom"}
                  - {name: "NUMBA_CACHE_DIR", value: "/tmp/numba"}
                  - {name: "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", value: "1"}
                  - {name: "RAY_SERVE_ENABLE_DIRECT_INGRESS", value: "0"}
                  - {name: "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH", value: "1073741824"}
                  - {name: "RAY_SERVE_THROUGHPUT_OPTIMIZED", value: "1"}
                  - {name: "RAY_USAGE_STATS_ENABLED", value: "0"}
                volumeMounts:
                  - {name: tmp, mountPath: /tmp}
                  - {name: home, mountPath: /home/dayloom}
                  # With this file present, Ray's dashboard does not ask metadata addresses who hosts it.
                  - {name: bootstrap, mountPath: /home/dayloom/ray_bootstrap_config.yaml, subPath: config}
                  - {name: keys, mountPath: /etc/dayloom/keys, readOnly: true}
                  - {name: tls, mountPath: /etc/dayloom/tls, readOnly: true}
            volumes:
              - {name: tmp, emptyDir: {}}
              - {name: home, emptyDir: {}}
              - {name: bootstrap, configMap: {name: dayloom-ray}}
              - {name: keys, secret: {secretName: "dayloom-keys"}}
              - {name: tls, secret: {secretName: "dayloom-tls"}}
      - groupName: plugins
        replicas: 2
        minReplicas: 2
        maxReplicas: 8
        rayStartParams: {}
        template:
          metadata:
            labels:
              app.kubernetes.io/part-of: dayloom
              app.kubernetes.io/instance: "dayloom"
              app.kubernetes.io/component: plugins
          spec:
            restartPolicy: Never
            # Only the head talks to Kubernetes, for Ray's autoscaler.
            automountServiceAccountToken: false
            # Kubernetes would set DAYLOOM_PORT to a URL, for a Service of that name.
            enableServiceLinks: false
            terminationGracePeriodSeconds: 60
            securityContext:
              runAsNonRoot: true
              runAsUser: 1000
              runAsGroup: 1000
              fsGroup: 1000
              seccompProfile: {type: RuntimeDefault}
            containers:
              - name: dayloom
                image: "dayloom:0.1.0"
                imagePullPolicy: IfNotPresent
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: {drop: [ALL]}
                resources:
                  limits:
                    cpu: "2"
                    memory: 4Gi
                  requests:
                    cpu: "2"
                    memory: 4Gi
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - sleep
                      - "25"
                livenessProbe:
                  failureThreshold: 12
                  httpGet:
                    path: /api/healthz
                    port: 52365
                  initialDelaySeconds: 30
                  timeoutSeconds: 5
                readinessProbe:
                  failureThreshold: 10
                  httpGet:
                    path: /api/healthz
                    port: 52365
                  periodSeconds: 3
                  timeoutSeconds: 5
                env:
                  - {name: "DAYLOOM_LOG_FILE", value: "/proc/1/fd/2"}
                  - {name: "DAYLOOM_MAX_CONNECTION_AGE_SECONDS", value: "15"}
                  - {name: "HOME", value: "/home/dayloom"}
                  - {name: "NUMBA_CACHE_DIR", value: "/tmp/numba"}
                  - {name: "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", value: "1"}
                  - {name: "RAY_SERVE_ENABLE_DIRECT_INGRESS", value: "0"}
                  - {name: "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH", value: "1073741824"}
                  - {name: "RAY_SERVE_THROUGHPUT_OPTIMIZED", value: "1"}
                  - {name: "RAY_USAGE_STATS_ENABLED", value: "0"}
                volumeMounts:
                  - {name: tmp, mountPath: /tmp}
                  - {name: home, mountPath: /home/dayloom}
                  # With this file present, Ray's dashboard does not ask metadata addresses who hosts it.
                  - {name: bootstrap, mountPath: /home/dayloom/ray_bootstrap_config.yaml, subPath: config}
            volumes:
              - {name: tmp, emptyDir: {}}
              - {name: home, emptyDir: {}}
              - {name: bootstrap, configMap: {name: dayloom-ray}}
