# SPDX-License-Identifier: MIT
format: 1
name: timing
summary: Times the victim's whole call
through: the code's path
replaceable: true
victim: first-mismatch
any_victim: true
build: {sources: [attacker.c]}
classes: 2
trial_seconds: {measured: 0.0001, modelled: 0.001}
