format: 1
name: cpu-suite
summary: What turning prefetchers off costs ordinary programs, and what an unused PreFence does.

overhead:
  - workloads: [cpu-suite]
    defenses: &configurations [prefetch-off, "prefence:unused", "prefence:process"]
    machines: [comet-lake, cortex-a72, intel, arm-rpi4]
    kernel: alone
    tier: full
  - workloads: [cpu-suite]
    defenses: *configurations
    machines: [intel, arm-rpi4]
  - workloads: [cpu-suite]
    machines: [local]
    tier: full

claims:
  - id: prefence-suite-unused
    statement: An unused patch changes the time of most programs by about 1%.
    source: &source PreFence, section 6.5 and figure 7
    hardware: Core i7-10510U and Raspberry Pi 4
    published: about 1% on most of SPEC CPU 2017 Integer Rate
    workload: cpu-suite
    defense: prefence:unused
    params: {kernel: alone}
    figure: 1.0
    not_comparable: &other-programs
      modelled: the paper ran SPEC CPU 2017, and this is a suite of other programs
      measured: the paper ran SPEC CPU 2017, and this is a suite of other programs
  - id: prefence-suite-off-intel
    statement: Prefetching makes a program up to 43% faster, and many no faster.
    source: *source
    hardware: Core i7-10510U
    published: 43% at most, on SPEC CPU 2017's benchmark 505
    machines: [comet-lake, intel]
    workload: cpu-suite
    defense: prefetch-off
    params: {kernel: alone}
    # The wider reading: 43% less time with prefetching is a ratio of 1.75 without it.
    figure: 1.75
    at_most: true
    not_comparable: *other-programs
  - id: prefence-suite-off-arm
    statement: Prefetching makes a program up to 37% faster, and one 5% slower.
    source: *source
    hardware: Raspberry Pi 4
    published: 37% at most, on SPEC CPU 2017's benchmark 502
    machines: [cortex-a72, arm-rpi4]
    workload: cpu-suite
    defense: prefetch-off
    params: {kernel: alone}
    figure: 1.59
    at_most: true
    not_comparable: *other-programs
