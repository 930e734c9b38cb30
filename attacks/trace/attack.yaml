# SPDX-License-Identifier: MIT
format: 1
name: trace
summary: Compares the victim's addresses and branches across secrets, and names where they differ
through: the code's path
replaceable: true
victim: first-mismatch
any_victim: true
modelled: true
traces: 256
build:
  sources: [attacker.c, compare.c, flow.c, record.c]
  checkout: {path: ../observer, sources: [load.c, run.c, stores.c], include: [.]}
  libraries: [libunicorn-dev]
  cflags: [-s]
trial_seconds: {measured: 0.1, modelled: 0.1}
