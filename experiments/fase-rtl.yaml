format: 1
name: fase-rtl
summary: The FASe paper's experiments on Rocket's own RTL, under a supervisor like its proxy kernel.

# Prime+Probe under a flush takes the simulator many minutes a row, so there are few such rows.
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
    defenses: [fase-llsf:entry]
    machines: *rtl
    tier: full
  - attacks: [prime-probe-l1]
    params: &processes {scope: [cross-process]}
    defenses: [flush-naive, fase-llsf]
    machines: *rtl
    tier: full
  - attacks: [evict-reload-l1]
    params: *processes
    defenses: &switch [flush-naive, fase-llsf, fase-clsf]
    machines: *rtl
    tier: full
  - attacks: [flush-latency]
    defenses: *switch
    machines: *rtl
    tier: full

overhead:
  - workloads: [embedded]
    defenses: [flush-naive:entry, fase-llsf:entry]
    machines: *rtl
  - workloads: [aes-stream]
    defenses: [flush-naive:entry, fase-llsf:entry]
    machines: *rtl
  - workloads: [aes-stream]
    defenses: [fase-clsf:entry]
    baseline: fase-clsf:unused
    machines: *rtl
  - workloads: [context-switch]
    defenses: [flush-naive, fase-llsf]
    machines: *rtl
