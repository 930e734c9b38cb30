format: 1
name: prefence
summary: The evaluation of the PreFence paper, on an Intel core and a Cortex-A72.

leakage:
  - attacks: [shin]
    params: {scope: [same-process, cross-process]}
    defenses: [prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
  - attacks: [shin]
    params: {scope: [smt-sibling]}
    defenses: [prefence]
    machines: [comet-lake, intel]
  # The only row that needs the context-switch hook: elsewhere the victim's own prctl suffices.
  - attacks: [shin]
    victims: [gf2m-switched]
    defenses: [prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
  - attacks: [sms]
    defenses: [prefence]
    machines: [cortex-a72, arm-rpi4]
  - attacks: [stride-training]
    defenses: [prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
  - attacks: [shin]
    params: {scope: [same-process, cross-process]}
    defenses: [prefence, "prefence:process", "prefence:unused"]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
    kernel: alone
    tier: full
  - attacks: [flush-reload, prime-probe-l1]
    defenses: [prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
    tier: full

overhead:
  - workloads: [lighttpd]
    defenses: &configurations [prefetch-off, "prefence:unused", "prefence:process", prefence]
    machines: [comet-lake, intel, arm-rpi4]
  - workloads: [context-switch]
    defenses: ["prefence:unused", prefence]
    machines: [comet-lake, intel]
  - workloads: [mark-section]
    defenses: [prefence]
    machines: [comet-lake, intel]
  - workloads: [gf2m-square]
    defenses: [prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
  - workloads: [aes-encrypt]
    defenses: [prefence]
    machines: [cortex-a72, arm-rpi4]
  - workloads: [lighttpd]
    defenses: *configurations
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
    kernel: alone
    tier: full
  - workloads: [context-switch]
    defenses: ["prefence:unused", prefence]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
    kernel: alone
    tier: full

claims:
  - id: prefence-no-training
    statement: A stride prefetcher does not learn while it is off.
    source: PreFence, section 6.2 and figure 4
    hardware: &both Core i7-10510U and Raspberry Pi 4
    published: no prefetches
    attack: stride-training
    defense: prefence
    params: {scope: same-process}
    verdict: no-leak
    not_comparable:
      modelled: the model is written to behave so
  - id: prefence-shin
    statement: PreFence stops the stride prefetcher's leak from table-driven squaring.
    source: PreFence, section 6.3 and figure 5
    hardware: *both
    published: no leakage
    attack: shin
    defense: prefence
    params: {scope: same-process}
    verdict: no-leak
  - id: prefence-sms-undefended
    statement: Undefended, the SMS prefetcher gives away most of 64 AES key bits.
    source: PreFence, section 6.4 and figure 6
    hardware: &pi Raspberry Pi 4
    published: 58.8 of 64 bits
    attack: sms
    defense: none
    figure: 58.8
    not_comparable: &privileged
      modelled: the paper read the cache through a privileged interface, and we probe by timing
      measured: the paper read the cache through a privileged interface, and we probe by timing
  - id: prefence-sms-defended
    statement: With PreFence, key recovery is no better than guessing.
    source: PreFence, section 6.4 and figure 6
    hardware: *pi
    published: 31.8 of 64 bits
    attack: sms
    defense: prefence
    verdict: no-leak
  - id: prefence-unused-switch
    statement: An unused patch adds no more than 2% to a context switch.
    source: PreFence, appendix B.1 and figure 9
    hardware: &intel Core i7-10510U
    published: "1.02"
    machines: [comet-lake, intel]
    workload: context-switch
    metric: unmarked
    defense: prefence:unused
    params: {kernel: alone}
    figure: 1.02
    at_most: true
  - id: prefence-marked-switch
    statement: A switch that changes the prefetchers' state costs about 10% more.
    source: PreFence, appendix B.1 and figure 9
    hardware: *intel
    published: "1.10"
    machines: [comet-lake, intel]
    workload: context-switch
    metric: marked
    defense: prefence
    figure: 1.1
    not_comparable:
      modelled: the figure follows from the assumed cost of a register access
  - id: prefence-tls-only
    statement: Protecting only lighttpd's TLS code costs about 6% against no protection.
    source: &uploads PreFence, section 6.6 and figure 8
    hardware: *intel
    published: 1.056, from gains of 15.8% and 20.3% over no prefetching
    machines: [comet-lake, intel]
    workload: lighttpd
    defense: prefence
    figure: 1.056
    not_comparable: &small
      modelled: the cost changes with the size of an upload, and a twin's end at 1 MiB
  - id: prefence-tls-only-arm
    statement: On Arm, protecting only lighttpd's TLS code costs about 4%.
    source: *uploads
    hardware: *pi
    published: 1.039, from gains of 7.2% and 10.7% over no prefetching
    machines: &arm [cortex-a72, arm-rpi4]
    workload: lighttpd
    defense: prefence
    params: {kernel: alone}
    figure: 1.039
    not_comparable: *small
  - id: prefence-process-arm
    statement: On Arm, protecting all of lighttpd costs about 9%.
    source: *uploads
    hardware: *pi
    published: 1.085, from gains of 3.1% and 10.7% over no prefetching
    machines: *arm
    workload: lighttpd
    defense: prefence:process
    params: {kernel: alone}
    figure: 1.085
    not_comparable: *small
  - id: prefence-off-arm
    statement: On Arm, uploads take 12% longer with the prefetchers off for good.
    source: *uploads
    hardware: *pi
    published: 1.120, from a gain of 10.7% over no prefetching
    machines: *arm
    workload: lighttpd
    defense: prefetch-off
    params: {kernel: alone}
    figure: 1.12
    not_comparable: *small
