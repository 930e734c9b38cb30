# SPDX-License-Identifier: MIT
format: 1
name: flush-latency
summary: Times the switches to and from the victim, where a flush takes longer for each dirty line
through: caches
replaceable: true
victim: dirty-lines
build: {sources: [attacker.c]}
needs: [l1d]
classes: 2
channels: 2
params:
  scope:
    cross-process: {}
trial_seconds: {measured: 0.00002, modelled: 0.001}
