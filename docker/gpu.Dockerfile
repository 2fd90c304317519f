# docker build -f docker/gpu.Dockerfile --build-arg BASE=dayloom:0.1.0 -t dayloom:0.1.0-gpu .
# The wheels bring their own CUDA libraries; the node supplies the driver.
ARG BASE=dayloom:0.1.0
FROM ${BASE}
USER root
# xgboost-cpu and xgboost install the same module, so the first must go.
RUN --mount=target=/src,rw cd /src \
    && pip install --no-cache-dir -c constraints.txt '.[torch]' \
    && pip uninstall --yes xgboost-cpu \
    && pip install --no-cache-dir -c constraints.txt xgboost
USER 1000
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
