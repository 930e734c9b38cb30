format: 1
name: lmbench
summary: Debian's lmbench, unmodified, for context switch, system call, process and memory latency.
needs: [cache]
guest_packages: [lmbench]
# With these set, lmbench skips a calibration that takes longer than its benchmarks.
env: {TIMING_O: 0, LOOP_O: 0}
# ENOUGH is the length of one timed interval in microseconds, and MEGABYTES the largest array.
sizes:
  measured: {ENOUGH: 5000, INTERVALS: 5, MEGABYTES: 32}
  modelled: {ENOUGH: 500, INTERVALS: 1, MEGABYTES: 16}
# Debian puts the programs in another folder on each architecture.
benchmarks:
  lat_ctx:
    run: $(find /usr/lib/lmbench -name lat_ctx) -N $INTERVALS -s 0 2 8
    output: lmbench
    seconds: {measured: 0.4, modelled: 1}
  lat_syscall:
    run: |
      for call in null read; do $(find /usr/lib/lmbench -name lat_syscall) -N $INTERVALS $call; done
    output: lmbench
    seconds: {measured: 0.2, modelled: 0.5}
  lat_proc:
    run: |
      mkdir -p /var/tmp/lmbench
      cp $(find /usr/lib/lmbench -name hello) /var/tmp/lmbench/
      for what in fork exec; do $(find /usr/lib/lmbench -name lat_proc) -N $INTERVALS $what; done
    output: lmbench
    seconds: {measured: 0.3, modelled: 1}
  lat_mem_rd:
    run: $(find /usr/lib/lmbench -name lat_mem_rd) -N 1 $MEGABYTES 128
    output: lmbench
    # It ignores ENOUGH and times 0.1 s at every size, which takes the twin seconds.
    tier: {modelled: full}
    seconds: {measured: 8, modelled: 100}
