# Set in every pod. The Ray variables match dayloom/runtime/ray_session.py.
RAY_USAGE_STATS_ENABLED: "0"
RAY_SERVE_THROUGHPUT_OPTIMIZED: "1"
RAY_SERVE_ENABLE_DIRECT_INGRESS: "0"
RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH: "1073741824"
HOME: /home/dayloom
# The root file system is read-only.
NUMBA_CACHE_DIR: /tmp/numba
# Ray keeps a replica's output in files; this is the container's own standard error.
DAYLOOM_LOG_FILE: /proc/1/fd/2
