format: 1
name: fase
summary: The security evaluation of the FASe paper, and two harder tests of its selective flush.

leakage:
  # The paper's figure 10: the victim is a function in the kernel.
  - attacks: [prime-probe-l1]
    victims: [kernel-lookup]
    defenses: [flush-naive:entry, fase-llsf:entry, fase-clsf:entry, fase-clsf:entry-unmarked]
    machines: [rocket]
  - attacks: [prime-probe-l1]
    params: &processes {scope: [cross-process]}
    defenses: [flush-naive, fase-llsf, fase-clsf, fase-clsf:unmarked]
    machines: [rocket]
    tier: full
  # The same in every set, among them those where the kernel keeps a dirty line.
  - attacks: [prime-probe-l1]
    victims: [kernel-spread]
    defenses: [flush-naive:entry, fase-llsf:entry]
    machines: [rocket]
    tier: full
  # The lines that a selective flush leaves: dirty ones, and shared ones.
  - attacks: [prime-probe-l1]
    victims: [kernel-update]
    defenses: [flush-naive:entry, fase-llsf:entry, fase-clsf:entry]
    machines: [rocket]
  - attacks: [evict-reload-l1]
    params: *processes
    defenses: &all [flush-naive, fase-llsf, fase-clsf, fase-llsf:entry, fase-clsf:entry]
    machines: [rocket]
  - attacks: [prime-probe-l1]
    victims: [table-update]
    params: *processes
    defenses: *all
    machines: [rocket]
    tier: full
  - attacks: [prime-probe-l1]
    params: *processes
    defenses: [flush-naive]
    machines: &others [comet-lake, cortex-a72, intel, arm-rpi4]
  - attacks: [prime-probe-l1]
    victims: [kernel-lookup]
    defenses: [flush-naive:entry]
    machines: *others
    tier: full

claims:
  - id: fase-undefended
    statement: Undefended, Prime+Probe shows the L1 sets that a function in the kernel used.
    source: FASe, section 5.4, figure 10a
    hardware: &hardware a Rocket core on a ZCU102 FPGA under riscv-pk, with 100 samples
    published: the victim's pattern can be seen
    machines: &rocket [rocket, rtl]
    attack: prime-probe-l1
    defense: none
    params: &call {scope: same-process, victim: kernel-lookup}
    verdict: leak
  - id: fase-naive
    statement: A flush of the whole L1 data cache hides those sets.
    source: FASe, section 5.4, figure 10b
    hardware: *hardware
    published: &hidden misses in all sets
    machines: *rocket
    attack: prime-probe-l1
    defense: flush-naive:entry
    params: *call
    verdict: no-leak
  - id: fase-llsf
    statement: The line-level selective flush hides them too.
    source: FASe, section 5.4, figure 10c
    hardware: *hardware
    published: *hidden
    attack: prime-probe-l1
    defense: fase-llsf:entry
    params: *call
    verdict: no-leak
  - id: fase-clsf
    statement: So does the cache-level selective flush, if the victim's function is marked.
    source: FASe, section 5.4
    hardware: *hardware
    published: equivalent to LLSF
    attack: prime-probe-l1
    defense: fase-clsf:entry
    params: *call
    verdict: no-leak
  - id: fase-clsf-unmarked
    statement: The cache-level selective flush does not protect code that is left unmarked.
    source: FASe, section 3
    hardware: &argued none; the paper argues this and does not measure it
    published: a channel remains in the parts that are not instrumented
    attack: prime-probe-l1
    defense: fase-clsf:entry-unmarked
    params: *call
    verdict: leak
  - id: fase-llsf-isolates
    statement: The line-level selective flush isolates the victim in time, as a whole flush does.
    source: FASe, section 3
    hardware: *argued
    published: temporally isolated
    attack: prime-probe-l1
    defense: fase-llsf:entry
    params: {scope: same-process, victim: kernel-update}
    verdict: no-leak
