format: 1
name: flush-naive
summary: Empties the L1 data cache whenever a CPU changes to another process.
stops:
  evict-reload-l1: &apart {scope: [cross-process, cross-vm]}
  prime-probe-l1: *apart
needs: [l1d]
kernel: {patches: patches, config: flush-naive.config, shared: true}
boot: [flush_naive=switch]
check: grep -q '^switch ' /sys/kernel/flush_naive
variants:
  # At every entry to the kernel and every exit, so that system calls are covered too.
  entry:
    boot: [flush_naive=entry]
    check: grep -q '^entry ' /sys/kernel/flush_naive
    stops:
      prime-probe-l1: {scope: [same-process], victim: [kernel-lookup, kernel-spread, kernel-update]}
  # What a CPU without a flush of its own has to do.
  displace:
    boot: ["flush_naive=switch,displace"]
    check: grep -qx 'switch displacement' /sys/kernel/flush_naive
