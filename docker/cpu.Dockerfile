# docker build -f docker/cpu.Dockerfile -t dayloom:0.1.0 .
# For the neural plugins on CPUs, add --build-arg PROJECT='.[torch]'.
FROM python:3.11-slim
ARG PROJECT=.
RUN --mount=target=/src,rw cd /src \
    && pip install --no-cache-dir -c constraints.txt '.[train,ray,drift,llm]' "$PROJECT" \
    && useradd --create-home --uid 1000 dayloom
USER 1000
WORKDIR /home/dayloom
ENV NUMBA_CACHE_DIR=/tmp/numba
EXPOSE 50051
CMD ["dayloom", "serve", "--host", "0.0.0.0"]
