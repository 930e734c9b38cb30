# SPDX-License-Identifier: MIT
# The container is the Debian root, so it needs no bwrap and no added privileges. See docs/running.md.
FROM debian:13

RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates gcc git libc6-dev openssh-client python3-venv && \
    apt-get clean

COPY requirements.lock /usr/src/leakbench/requirements.lock
RUN python3 -m venv /opt/leakbench && \
    /opt/leakbench/bin/pip install --quiet --no-cache-dir --require-hashes --no-deps --use-pep517 \
        -r /usr/src/leakbench/requirements.lock

COPY . /usr/src/leakbench
RUN /opt/leakbench/bin/pip install --quiet --no-cache-dir --no-deps --no-build-isolation \
        /usr/src/leakbench

# leakbench changes the system that it runs on only where it finds this file.
RUN touch /etc/leakbench-container && \
    useradd --uid 61000 --no-create-home --home-dir /tmp leakbench-test

ENV LEAKBENCH_SANDBOX=none
ENV LEAKBENCH_CACHE=/var/cache/leakbench
ENV PATH=/opt/leakbench/bin:/usr/sbin:/usr/bin
WORKDIR /project
ENTRYPOINT ["leakbench"]
