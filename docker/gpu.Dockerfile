# docker build -f docker/gpu.Dockerfile --build-arg BASE=dayloom:0.1.0 -t dayloom:0.1.0-gpu .
# PyTorch's wheels bring their own CUDA libraries; the node supplies the driver.
ARG BASE=dayloom:0.1.0
FROM ${BASE}
USER root
# pip keeps the installed Dayloom, with its compiled kernels, and adds what this extra lacks.
RUN pip install --no-cache-dir -c /src/constraints.txt 'dayloom[torch]'
USER 1000
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
