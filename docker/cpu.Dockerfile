# docker build -f docker/cpu.Dockerfile -t dayloom:0.1.0 .
# For the neural plugins on CPUs, add --build-arg PROJECT='.[torch]'.
# Without Ray, training and drift reports, for a chart with ray.enabled=false:
# docker build -f docker/cpu.Dockerfile --target small -t dayloom:0.1.0-small .

# The project without its code, so that a change to the code installs no library again.
FROM python:3.11-slim AS manifest
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN mkdir -p plugins services/dayloom/events/store_apps \
    && touch README.md LICENSE services/dayloom/events/store_apps/NOTICE

FROM python:3.11-slim AS libraries
COPY --from=manifest /src /src
# Bytecode, tests, stubs, unused parts of Arrow and debugging symbols would add about 300 MB.
# The last import checks that the stripped libraries still load.
RUN export PYTHONDONTWRITEBYTECODE=1 \
    && pip install --no-cache-dir --no-compile -c /src/constraints.txt '/src[storage,llm,journal]' \
    && pip uninstall --yes dayloom \
    && cd /usr/local/lib/python3.11/site-packages \
    && find numba numpy pyarrow scipy sklearn -type d -name tests -prune -exec rm -r {} + \
    && find numpy pyarrow scipy sklearn -regex '.*\.\(a\|h\|pxd\|pxi\|pyi\|pyx\)' -delete \
    && rm -r pyarrow/*flight* pyarrow/libarrow_python.so pyarrow/libarrow_python.so.*.0.0 \
    && apt-get update -qq && apt-get install -qq --no-install-recommends binutils \
    && find _polars_runtime* fastexcel llvmlite numba pyarrow scipy sqlalchemy uvloop xgboost zstandard \
        -name '*.so*' -size +200k -exec strip {} + \
    && apt-get purge -qq --autoremove binutils && apt-get clean && rm -r /var/lib/apt/lists/* \
    && python -c 'import fastexcel, numba, polars, pyarrow.dataset, pyarrow._s3fs, scipy.cluster, \
        scipy.signal, scipy.stats, sklearn.ensemble, sqlalchemy, uvloop, xgboost, zstandard' \
    && useradd --create-home --uid 1000 dayloom
# Numba uses a kernel only on the processor that it was compiled for, so name one that every node
# has. Polars needs this level too. On ARM, add --build-arg PROCESSOR=generic.
ARG PROCESSOR=x86-64-v3
ENV NUMBA_CPU_NAME=${PROCESSOR} NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_LOCATOR_CLASSES=dayloom.runtime.built_kernels.BuiltKernels
WORKDIR /home/dayloom
EXPOSE 50051
CMD ["start-dayloom"]

FROM libraries AS all-libraries
ARG PROJECT=.
RUN cd /src \
    && pip install --no-cache-dir --no-compile -c constraints.txt '.[train,ray,drift]' "$PROJECT" \
    && pip uninstall --yes dayloom \
    && python -m compileall -qq -j0 -x '/(examples|rllib|tests|openai|faker)/' /usr/local/lib/python3.11

FROM libraries AS code
COPY . /code
RUN pip install --no-cache-dir --no-deps --prefix /built /code \
    && export PYTHONPATH=/built/lib/python3.11/site-packages \
    && python /code/docker/compile_kernels.py \
    && python /code/docker/keep_bytecode.py /built \
    && install /code/docker/start-dayloom /built/bin/

FROM libraries AS small
COPY --from=code /built /usr/local
USER 1000

FROM all-libraries AS full
COPY --from=code /built /usr/local
USER 1000
