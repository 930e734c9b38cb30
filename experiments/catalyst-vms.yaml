format: 1
name: catalyst-vms
summary: CATalyst between virtual machines, as its paper designed it, and its cost inside one.

leakage:
  - attacks: [prime-probe-llc]
    params: &between {scope: [cross-vm]}
    defenses: [catalyst, "catalyst:unused", cat-partition]
    machines: &machines [fictional-haswell, intel]
    tier: full
  - attacks: [prime-probe-llc]
    params: *between
    victims: &libraries [square-multiply]
    defenses: [catalyst, "catalyst:unused"]
    machines: *machines
    tier: full
  - attacks: [prime-probe-l1, evict-reload-l1, flush-reload]
    params: *between
    defenses: [flush-naive]
    machines: *machines
    tier: full

overhead:
  - workloads: [aes-file]
    scope: guest
    defenses: [catalyst]
    machines: *machines
    tier: full
  - workloads: [modexp]
    scope: guest
    victims: *libraries
    defenses: [catalyst]
    machines: *machines
    tier: full
  - workloads: [guest-launch]
    defenses: [catalyst]
    machines: *machines
    tier: full
