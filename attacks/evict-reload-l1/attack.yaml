# SPDX-License-Identifier: MIT
format: 1
name: evict-reload-l1
summary: Pushes a line shared with the victim out of the L1 data cache alone, and times its reload
through: caches
victim: single-lookup
build:
  sources: [attacker.c]
  checkout: {path: ../prime-probe-l1, sources: [colours.c], include: [.]}
  cflags: []
needs: [l1d]
classes: 2
channels: 1
params:
  scope:
    same-process: {}
    cross-process: {}
    cross-vm: {needs: [kvm], arches: [x86_64], dedicated: true, trial_seconds: {modelled: 0.01}}
trial_seconds: {measured: 0.00001, modelled: 0.0003}
