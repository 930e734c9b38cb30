# SPDX-License-Identifier: MIT
format: 1
name: prime-probe-l1
summary: Fills the L1 data cache, and times its sets at each of 64 page offsets after the victim ran
through: caches
victim: table-lookup
build: {sources: [attacker.c, colours.c], cflags: []}
needs: [l1d]
classes: 2
channels: 64
params:
  scope:
    same-process: {}
    cross-process: {}
    smt-sibling: {needs: [smt], cpus: 2}
    cross-vm: {needs: [kvm], arches: [x86_64], dedicated: true, trial_seconds: {modelled: 0.01}}
trial_seconds: {measured: 0.00001, modelled: 0.0005}
