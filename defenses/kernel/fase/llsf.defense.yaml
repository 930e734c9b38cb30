format: 1
name: fase-llsf
summary: Between processes, flushes the L1 data cache but for the lines that the outgoing one used.
# The paper's threat model: contention in the L1 data cache, with a spy on the same core.
stops: {prime-probe-l1: {scope: [cross-process]}}
arches: [riscv64]
needs: [fase]
kernel: {patches: patches, config: fase.config, shared: true}
boot: [fase=llsf]
programs: {fase-check: {sources: [check.c]}}
check: fase-check llsf
variants:
  # At every entry to the kernel and every exit, so that system calls are covered too.
  entry:
    boot: ["fase=llsf,entry"]
    check: fase-check llsf,entry
    stops:
      prime-probe-l1: {scope: [same-process], victim: [kernel-lookup, kernel-spread, kernel-update]}
