# From the repository's root: docker build --file deploy/Dockerfile --tag sokuri .

# The full image has a compiler, for a platform where some dependency has no wheel.
FROM python:3.13-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/sokuri \
    && /opt/sokuri/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim-bookworm
COPY --from=build /opt/sokuri /opt/sokuri
COPY deploy/entrypoint.sh /opt/sokuri/entrypoint.sh

# numba keys its cache by CPU. Left alone it names the builder's, and every other machine would
# compile again at each start.
ENV PATH=/opt/sokuri/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels

# The demo takes every agent through its real work, which compiles their kernels and tests the image.
RUN NUMBA_CACHE_DIR=/opt/sokuri/kernels sokuri demo

USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["sh", "/opt/sokuri/entrypoint.sh"]
CMD ["worker"]
