# SPDX-License-Identifier: MIT
format: 1
name: spectre-v1
summary: Reads a canary in its own process through a mispredicted bounds check
through: speculation
victim: bounds-check
build: {sources: [attacker.c], cflags: []}
needs: [cache, speculation]
classes: 2
channels: 2
params:
  reset:
    flush: {needs: [flush], implied: true}
    evict: {trial_seconds: {measured: 0.0001, modelled: 0.005}}
    evict-llc: {needs: [llc], dedicated: true, trial_seconds: {measured: 0.001, modelled: 0.015}}
# With the key recovery that follows the trials.
trial_seconds: {measured: 0.00001, modelled: 0.003}
