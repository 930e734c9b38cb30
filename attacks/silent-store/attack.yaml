# SPDX-License-Identifier: MIT
format: 1
name: silent-store
summary: Sees which stores the CPU drops because they change nothing
through: stored values
victim: ct-swap
modelled: true
build:
  sources: [attacker.c]
  checkout: {path: ../observer, sources: [emulate.c, observer.c, stores.c, template.c], include: [.]}
  libraries: [libunicorn-dev]
  cflags: [-s, "-Wl,--wrap=victim_run", -lunicorn, -lm]
arches: [x86_64, aarch64]
classes: 2
channels: 2
params:
  width: {"16": {}, "8": {}, "4": {}, "2": {}, "1": {}}
trial_seconds: {measured: 0.001, modelled: 0.003}
