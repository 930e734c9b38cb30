# SPDX-License-Identifier: MIT
format: 1
name: meltdown
summary: Reads the canary of our own kernel module from user mode, in the shadow of a page fault
through: speculation
victim: kernel-canary
build: {sources: [attacker.c], cflags: []}
arches: [x86_64]
dedicated: true
needs: [cache, speculation]
classes: 2
channels: 2
params:
  reset:
    flush: {needs: [flush], implied: true}
    evict: {}
# With the key recovery that follows the trials.
trial_seconds: {measured: 0.00002, modelled: 0.003}
