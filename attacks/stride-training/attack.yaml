# SPDX-License-Identifier: MIT
format: 1
name: stride-training
summary: Looks for prefetches from a stride that was trained while protected and triggered after
through: prefetchers
victim: stride-walk
build: {sources: [attacker.c], cflags: []}
needs: [flush, stride-prefetcher]
classes: 2
channels: 32
params:
  scope:
    same-process: {}
    cross-process: {}
# The time-out follows from this, and a defense that traps flushes meets 1,024 a trial.
trial_seconds: {measured: 0.00005, modelled: 0.004}
