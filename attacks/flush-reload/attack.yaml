# SPDX-License-Identifier: MIT
format: 1
name: flush-reload
summary: Flushes a line shared with the victim, or evicts it with plain loads, and times its reload
through: caches
victim: table-lookup
build: {sources: [attacker.c], cflags: []}
needs: [cache]
classes: 2
channels: 1
params:
  scope:
    same-process: {}
    cross-process: {}
    smt-sibling: {needs: [smt], cpus: 2}
    # The shared line stands for a page that the host has deduplicated.
    cross-vm: {needs: [kvm], arches: [x86_64], dedicated: true, cpus: 3}
  reset:
    flush: {needs: [flush], implied: true}
    evict: {}
trial_seconds: {measured: 0.00001, modelled: 0.001}
