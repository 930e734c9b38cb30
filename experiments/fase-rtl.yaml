format: 1
name: fase-rtl
summary: The FASe paper's experiments on Rocket's own RTL, under a supervisor like its proxy kernel.

leakage:
  - attacks: [prime-probe-l1]
    victims: [kernel-lookup]
    defenses: [flush-naive:entry, fase-llsf:entry, fase-clsf:entry, fase-clsf:entry-unmarked]
    machines: &rtl [rtl]
  - attacks: [prime-probe-l1]
    victims: [kernel-spread]
    defenses: [flush-naive:entry, fase-llsf:entry]
    machines: *rtl
    tier: full
  - attacks: [prime-probe-l1]
    victims: [kernel-update]
    defenses: &entry [flush-naive:entry, fase-llsf:entry, fase-clsf:entry]
    machines: *rtl
    tier: full
  - attacks: [prime-probe-l1, evict-reload-l1, flush-latency]
    params: {scope: [cross-process]}
    defenses: [flush-naive, fase-llsf, fase-clsf]
    machines: *rtl
    tier: full

overhead:
  - workloads: [embedded]
    defenses: [flush-naive:entry, fase-llsf:entry]
    machines: *rtl
  - workloads: [aes-stream]
    defenses: *entry
    machines: *rtl
  - workloads: [context-switch]
    defenses: [flush-naive, fase-llsf]
    machines: *rtl
