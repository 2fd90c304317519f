# Set in every pod. The Ray variables match dayloom/runtime/ray_session.py.
RAY_USAGE_STATS_ENABLED: "0"
RAY_SERVE_THROUGHPUT_OPTIMIZED: "1"
RAY_SERVE_ENABLE_DIRECT_INGRESS: "0"
RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH: "1073741824"
# Otherwise a replica or a trial that was given no GPU would see, and use, those of its node.
RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO: "1"
HOME: /home/dayloom
# The root file system is read-only. An image with compiled kernels does not use this.
NUMBA_CACHE_DIR: /tmp/numba
# Ray keeps a replica's output in files; this is the container's own standard error.
DAYLOOM_LOG_FILE: /proc/1/fd/2
# Clients reconnect this often, so they leave a pod that is stopping and find one that is new.
DAYLOOM_MAX_CONNECTION_AGE_SECONDS: "15"
