# SPDX-License-Identifier: MIT
format: 1
name: shin
summary: Times the line after the victim's table, which only a stride prefetcher loads
through: prefetchers
victim: gf2m-square
build: {sources: [attacker.c], cflags: []}
needs: [stride-prefetcher]
classes: 2
channels: 1
params:
  scope:
    same-process: {}
    cross-process: {}
    smt-sibling: {needs: [smt], cpus: 2}
  reset:
    flush: {needs: [flush], implied: true}
    evict: {trial_seconds: {measured: 0.00005, modelled: 0.002}}
trial_seconds: {measured: 0.000005, modelled: 0.0002}
