format: 1
name: flushblocker
summary: The evaluation of the FlushBlocker paper, beside page-table isolation, and its limit.

leakage:
  # Linux turns page-table isolation on by itself where Meltdown applies.
  - attacks: [meltdown, spectre-v1]
    defenses: [flushblocker, kpti]
    machines: [haswell-ep, intel]
    boot: [pti=off]
  - attacks: [meltdown]
    params: {reset: [evict]}
    defenses: [flushblocker, kpti]
    machines: [haswell-ep, intel]
    boot: [pti=off]
  - attacks: [spectre-v1]
    params: {reset: [evict-llc]}
    defenses: [flushblocker]
    machines: [haswell-ep, intel]
    boot: [pti=off]
    tier: full
  - attacks: [rowhammer]
    defenses: [flushblocker, kpti]
    machines: [haswell-ep]
    boot: [pti=off]
  # This CPU is immune, so the defense must get no credit.
  - attacks: [meltdown]
    defenses: [flushblocker]
    machines: [comet-lake]
    boot: [pti=off]
  - attacks: [flush-reload]
    params: {reset: [flush, evict]}
    defenses: [flushblocker]
    machines: [haswell-ep, intel]
  - attacks: [spectre-v1]
    machines: [local]

claims:
  - id: flushblocker-meltdown-undefended
    statement: Without page-table isolation, Meltdown reads kernel memory.
    source: &table FlushBlocker, section 7.1.1 and table 1
    hardware: &hardware a Core i9-10900T and a Core i7-4800MQ; it does not say which ran this
    published: not prevented
    machines: [haswell-ep, intel]
    attack: meltdown
    defense: none
    params: {boot: pti=off}
    verdict: leak
  - id: flushblocker-meltdown
    statement: FlushBlocker stops Meltdown that relies on a flush instruction.
    source: *table
    hardware: *hardware
    published: prevented
    attack: meltdown
    defense: flushblocker
    params: {boot: pti=off}
    verdict: no-leak
  - id: flushblocker-spectre-undefended
    statement: Undefended, Spectre reads past a bounds check.
    source: *table
    hardware: *hardware
    published: not prevented
    attack: spectre-v1
    defense: none
    params: {boot: pti=off}
    verdict: leak
  - id: flushblocker-spectre
    statement: FlushBlocker stops Spectre that relies on a flush instruction.
    source: *table
    hardware: *hardware
    published: prevented
    attack: spectre-v1
    defense: flushblocker
    params: {boot: pti=off}
    verdict: no-leak
  - id: flushblocker-rowhammer-undefended
    statement: Undefended, double-sided Rowhammer flips bits.
    source: *table
    hardware: *hardware
    published: 2 flips in 10 hours
    attack: rowhammer
    defense: none
    params: {boot: pti=off}
    verdict: leak
    not_comparable:
      modelled: how often bits flip follows from the model's weak cells
  - id: flushblocker-rowhammer
    statement: With FlushBlocker, Rowhammer flips no bits.
    source: *table
    hardware: *hardware
    published: no flips in 10 hours
    attack: rowhammer
    defense: flushblocker
    params: {boot: pti=off}
    verdict: no-leak
