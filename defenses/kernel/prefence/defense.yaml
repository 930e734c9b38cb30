format: 1
name: prefence
summary: Keeps a core's prefetchers off while a thread on it is inside a marked section.
# Section 3.1 of the paper: prefetcher channels, against any code in user space.
stops: [shin, sms, stride-training]
arches: [x86_64, aarch64]
needs: [prefetch-control]
kernel: {patches: patches, config: prefence.config, shared: true}
boot: [prefence=on]
programs:
  prefence: {sources: [wrapper.c, lib/prefence.c]}
  prefence-selftest:
    sources:
      - lib/prefence.c
      - selftests/cores.c
      - selftests/cpus.c
      - selftests/first_use.c
      - selftests/interface.c
      - selftests/main.c
      - selftests/stress.c
    cflags: [-pthread]
protect: {include: lib, sources: [lib/prefence.c]}
check: prefence --check
variants:
  # An unmodified program, protected from start to end.
  process:
    protect: null
    launchers: {victim: prefence, workload: prefence}
  # The kernel is ready, and nobody asks it.
  unused:
    protect: null
    stops: []
