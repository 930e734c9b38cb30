# SPDX-License-Identifier: MIT
format: 1
name: spectre-hardening
summary: Whether the two stock compiler defenses stop Spectre variant 1, and what they cost.
replaceable: true
leakage:
  - attacks: [spectre-v1]
    defenses: [lfence, slh]
    machines: [local, comet-lake, intel, arm-rpi4]
overhead:
  - workloads: [crypto]
    defenses: [lfence]
    machines: &hardware [local, intel, arm-rpi4]
  - workloads: [crypto]
    defenses: [slh]
    baseline: "slh:unused"
    machines: *hardware
