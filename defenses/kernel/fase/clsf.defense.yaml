format: 1
name: fase-clsf
summary: Flushes as fase-llsf does, but only after a marked critical section has used the cache.
# The paper's threat model: contention in the L1 data cache, with a spy on the same core.
stops: {prime-probe-l1: {scope: [cross-process]}}
arches: [riscv64]
needs: [fase]
kernel: {patches: patches, config: fase.config, shared: true}
boot: [fase=clsf]
programs:
  fase-check: {sources: [check.c]}
  fase-selftest: {sources: [selftest.c]}
protect: {include: lib}
check: fase-check clsf
variants:
  entry: &entry
    boot: ["fase=clsf,entry"]
    check: fase-check clsf,entry
    stops:
      prime-probe-l1: {scope: [same-process], victim: [kernel-lookup, kernel-spread, kernel-update]}
  # The marks, and no flush. They move the code behind them, which on a real core changes its speed.
  unused: {boot: [], check: null, stops: []}
  # The programmer forgot the marks.
  unmarked: {protect: null, stops: []}
  entry-unmarked: {<<: *entry, protect: null, stops: []}
