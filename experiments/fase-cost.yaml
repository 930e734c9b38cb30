format: 1
name: fase-cost
summary: What flushing L1D costs context switches and programs, and how much of that FASe saves.

# As in the paper, lat_ctx meets a flush at each switch, and programs one at each entry and exit.
overhead:
  - workloads: [lat-ctx]
    defenses: [flush-naive, fase-llsf]
    machines: [rocket]
  - workloads: [embedded]
    defenses: ["flush-naive:entry", "fase-llsf:entry"]
    machines: [rocket]
  - workloads: [aes-stream]
    defenses: ["flush-naive:entry", "fase-llsf:entry"]
    machines: [rocket]
  - workloads: [aes-stream]
    defenses: ["fase-clsf:entry"]
    baseline: &marked fase-clsf:unused
    machines: [rocket]
  - workloads: [lat-ctx]
    defenses: [flush-naive]
    machines: &others [comet-lake, haswell-ep, cortex-a72, intel, arm-rpi4]
    tier: full
  - workloads: [embedded, aes-stream]
    defenses: ["flush-naive:entry"]
    machines: *others
    tier: full

claims:
  - id: fase-switch-order
    statement: A context switch costs more with LLSF than undefended, and less than with a full flush.
    source: &table-1 FASe, section 5.1 and table 1
    hardware: &linux Rocket core on a ZCU102 FPGA board, Linux 4.20
    published: that order at all 48 points
    workload: lat-ctx
    defense: fase-llsf
    saving_over: flush-naive
    between: [0, 1]
  - id: fase-switch-saving
    statement: LLSF saves 42% of what a full flush adds to a context switch.
    source: *table-1
    hardware: *linux
    published: 42% on average; the geometric means of table 1 give 40%, from 1.289 against 1.483
    workload: lat-ctx
    defense: fase-llsf
    saving_over: flush-naive
    figure: 0.42
    not_comparable:
      quick: the quick tier runs only a corner of the grid, where table 1 gives 29%
  - id: fase-switch-0-kb
    statement: Between two processes with no data, LLSF saves 28%.
    source: *table-1
    hardware: *linux
    published: 28%, from 40.5 µs undefended, 122.5 with LLSF and 154.5 with a full flush
    workload: lat-ctx
    metric: lat_ctx 0k
    params: {processes: 2}
    defense: fase-llsf
    saving_over: flush-naive
    figure: 0.28
  - id: fase-switch-16-kb
    statement: Between two processes of 16 KB, LLSF saves 38%.
    source: *table-1
    hardware: *linux
    published: 38%, from 140.5 µs undefended, 212.5 with LLSF and 256.0 with a full flush
    workload: lat-ctx
    metric: lat_ctx 16k
    params: {processes: 2}
    defense: fase-llsf
    saving_over: flush-naive
    figure: 0.38
  - id: fase-programs-saving
    statement: With a flush at each kernel entry and exit, LLSF saves 36% of what programs lose.
    source: FASe, section 5.2 and figure 8
    hardware: &proxy Rocket core on a ZCU102 FPGA board, the RISC-V proxy kernel
    published: 36% on average over MiBench, with a geometric mean of 33%
    workload: embedded
    defense: fase-llsf:entry
    saving_over: flush-naive:entry
    figure: 0.36
    not_comparable:
      modelled: the paper ran MiBench, and these are other programs
  - id: fase-aes-naive
    statement: A full flush at each kernel entry and exit costs file encryption about 15%.
    source: &figure-9 FASe, section 5.2 and figure 9
    hardware: *proxy
    published: about 15%, for MiBench's rijndael
    machines: [rocket, rtl]
    workload: aes-stream
    defense: flush-naive:entry
    figure: 1.15
  - id: fase-aes-llsf
    statement: With LLSF it costs about 10%.
    source: *figure-9
    hardware: *proxy
    published: about 10%
    workload: aes-stream
    defense: fase-llsf:entry
    figure: 1.1
  - id: fase-aes-clsf-loop
    statement: With CLSF over the key schedule and the encryption loop, it costs about 1%.
    source: *figure-9
    hardware: *proxy
    published: about 1% (CLSF1)
    workload: aes-stream
    metric: loop
    defense: fase-clsf:entry
    baseline: *marked
    figure: 1.01
  - id: fase-aes-clsf-function
    statement: With CLSF over the whole function around that loop, it costs slightly more.
    source: *figure-9
    hardware: *proxy
    published: about 1% (CLSF2)
    workload: aes-stream
    metric: function
    defense: fase-clsf:entry
    baseline: *marked
    figure: 1.01
