format: 1
name: baseline
summary: Three known leaks and two workloads, undefended and with prefetching turned off.
leakage:
  - attacks: [flush-reload, prime-probe-l1, shin]
    defenses: [prefetch-off]
    machines: [local, comet-lake, cortex-a72, intel, arm-rpi4]
overhead:
  - workloads: [lmbench, stream-read]
    defenses: [prefetch-off]
    machines: [local, comet-lake, intel, arm-rpi4]
  - workloads: [lmbench, stream-read]
    defenses: [prefetch-off]
    machines: [cortex-a72]
