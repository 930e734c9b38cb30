# SPDX-License-Identifier: MIT
format: 1
name: keyed-llc
summary: The LLC picks sets with a keyed function, and changes the key all the time, after CEASER.
replaceable: true
stops: [prime-probe-llc]
needs: [llc]
machine: {llc: {index: keyed}}
variants:
  # One key for good. That hides which lines conflict only until they have been searched for.
  fixed:
    machine: {llc: {index: {part: keyed, period: 0}}}
    stops: []
  # After ScatterCache: each way has a function of its own, and any of them is replaced.
  skewed:
    machine: {llc: {index: {part: keyed, period: 0, skews: 64}, replacement: random}}
