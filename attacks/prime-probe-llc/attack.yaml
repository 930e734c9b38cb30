# SPDX-License-Identifier: MIT
format: 1
name: prime-probe-llc
summary: Finds a victim's set in the LLC from another core, and recovers keys from its activity
through: caches
victim: square-multiply
build:
  sources: [attacker.c, sets.c, eviction.c, scan.c, groups.c, blind.c, exponent.c, nibbles.c]
  cflags: []
needs: [llc, l1i]
arches: [x86_64]
dedicated: true
# A twin's first two CPUs are threads of one core.
cpus: 3
classes: 2
channels: 1
params:
  scope:
    cross-core: {}
    cross-vm: {needs: [kvm], trial_seconds: {modelled: 0.02}}
  search:
    huge: {implied: true}
    blind: {needs: [flush], trial_seconds: {measured: 0.002, modelled: 0.03}}
# With the eviction sets and the scan before the trials, and the key recovery after them.
trial_seconds: {measured: 0.001, modelled: 0.005}
