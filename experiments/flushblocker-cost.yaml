format: 1
name: flushblocker-cost
summary: What FlushBlocker costs process creation, servers and ordinary programs, beside KPTI.

overhead:
  - workloads: [processes]
    defenses: [flushblocker]
    machines: &machines [haswell-ep, intel]
  - workloads: [apache]
    defenses: [flushblocker]
    machines: *machines
  - workloads: [redis, lighttpd, pbkdf2, first-run]
    defenses: [flushblocker]
    machines: *machines
    tier: full
  - workloads: [processes, apache, redis, cpu-suite]
    defenses: [flushblocker]
    machines: *machines
    kernel: alone
    tier: full
  - workloads: [spec, unixbench]
    defenses: [flushblocker]
    machines: [intel]
    kernel: alone
    tier: full
  - workloads: [processes, apache, redis]
    defenses: [kpti]
    machines: *machines
    boot: [pti=off]
    tier: full

# The paper's "decrease of 557.21%" can only be the baseline's rate over the defense's, less one,
# and its other three are read the same way.
claims:
  - id: flushblocker-exec
    statement: Scanning each new program makes exec 6.6 times slower.
    source: &source FlushBlocker, section 7.2.1 and figure 4
    hardware: &hardware Core i9-10900T, Linux 5.7.15
    published: 557.21% on UnixBench's Execl Throughput
    workload: processes
    metric: exec
    defense: flushblocker
    figure: 6.5721
  - id: flushblocker-fork
    statement: Creating a process is about a quarter slower.
    source: *source
    hardware: *hardware
    published: 25.96% on UnixBench's Process Creation
    workload: processes
    metric: fork
    defense: flushblocker
    figure: 1.2596
  - id: flushblocker-shell-1
    statement: A shell script takes nearly twice as long.
    source: *source
    hardware: *hardware
    published: 87.38% on UnixBench's Shell Scripts (1 concurrent)
    workload: processes
    metric: shell-1
    defense: flushblocker
    figure: 1.8738
  - id: flushblocker-shell-8
    statement: Eight shell scripts at once take about 70% longer.
    source: *source
    hardware: *hardware
    published: 69.10% on UnixBench's Shell Scripts (8 concurrent)
    workload: processes
    metric: shell-8
    defense: flushblocker
    figure: 1.691
  - id: flushblocker-unixbench-execl
    statement: Scanning each new program makes UnixBench's execl 6.6 times slower.
    source: *source
    hardware: *hardware
    published: 557.21% on Execl Throughput
    workload: unixbench
    metric: Execl Throughput
    defense: flushblocker
    params: {kernel: alone, copies: 1}
    figure: 6.5721
  - id: flushblocker-unixbench
    statement: UnixBench's index falls by about 32%.
    source: *source
    hardware: *hardware
    published: 31.73% less than the vanilla kernel's index
    workload: unixbench
    defense: flushblocker
    params: {kernel: alone}
    # By its words. Its four slowed tests of twelve would give 1.31.
    figure: 1.465
  - id: flushblocker-apache
    statement: Apache is no slower.
    source: FlushBlocker, section 7.2.1 and figure 6
    hardware: &networked Core i9-10900T, with the client on another machine, over 1 Gbit/s
    published: no difference seen, with httpd 2.4.46
    workload: apache
    defense: flushblocker
    figure: 1.0
  - id: flushblocker-redis
    statement: Redis is no slower.
    source: FlushBlocker, section 7.2.1 and figure 7
    hardware: *networked
    published: no difference seen, with Redis 6.2.3
    workload: redis
    defense: flushblocker
    figure: 1.0
  - id: flushblocker-spec
    statement: SPEC CPU 2017 is no slower.
    source: &spec FlushBlocker, section 7.2.1 and figure 5
    hardware: *hardware
    published: no overhead on intrate
    workload: spec
    defense: flushblocker
    params: {kernel: alone}
    figure: 1.0
  - id: flushblocker-suite
    statement: Long-running programs are no slower.
    source: *spec
    hardware: *hardware
    published: no overhead on SPEC CPU 2017 intrate
    workload: cpu-suite
    defense: flushblocker
    params: {kernel: alone}
    figure: 1.0
    not_comparable:
      modelled: the paper ran SPEC CPU 2017, and this is a suite of other programs
      measured: the paper ran SPEC CPU 2017, and this is a suite of other programs
