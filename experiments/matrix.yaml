format: 1
name: matrix
summary: Every defense against every form of every attack, and the kernel defenses stacked.

leakage:
  - attacks: ["*"]
    every_form: true
    defenses: ["*", &common flush-naive+prefence]
    machines: [local, comet-lake, cortex-a72, rocket, arm-rpi4]
    tier: full
  # Without pti=off, Linux would defend the control on a CPU that is open to Meltdown.
  - attacks: ["*"]
    every_form: true
    defenses:
      - "*"
      # Only one defense can follow a victim's marks, so here PreFence covers the whole process.
      - &secure-pages "catalyst+flush-naive+kpti+prefence:process"
      - &no-flushes flush-naive+flushblocker+kpti+prefence
      - &all-series "catalyst+flush-naive+flushblocker+prefence:process"
    machines: [haswell-ep, intel]
    boot: [pti=off]
    tier: full

# Costs for what the papers' own studies leave without one.
overhead:
  - workloads: [context-switch]
    defenses: [*common]
    machines: [comet-lake, cortex-a72, arm-rpi4]
    tier: full
  - workloads: [context-switch, modexp]
    defenses: [*secure-pages, *no-flushes, *all-series]
    machines: [haswell-ep, intel]
    boot: [pti=off]
    tier: full
  - workloads: [modexp, random-read]
    defenses: [cat-partition]
    machines: [haswell-ep, intel]
    tier: full
