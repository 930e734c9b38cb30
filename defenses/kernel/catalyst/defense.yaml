format: 1
name: catalyst
summary: Moves marked code and data onto pages that are pinned in reserved ways of the LLC.
# Section 3.3 of the paper: attacks on the LLC from another core.
stops: [prime-probe-llc]
arches: [x86_64]
needs: [cat]
kernel: {patches: patches, config: catalyst.config, shared: true}
boot: [catalyst=on]
programs:
  catalyst-selftest:
    sources:
      - lib/catalyst.c
      - selftests/guests.c
      - selftests/lifetimes.c
      - selftests/main.c
      - selftests/mappings.c
      - selftests/pinning.c
      - selftests/process.c
      - selftests/timing.c
      - selftests/vmm.c
    cflags: [-pthread]
protect: {include: lib, sources: [lib/catalyst.c, lib/protect.c]}
check: |
  status=$(cat /sys/class/misc/catalyst/status) || exit
  [ "$status" = on ] || { echo "CATalyst is off, because $status" >&2; exit 77; }
variants:
  # The ways are reserved, and nobody maps a page.
  unused: {protect: null, stops: []}
  ways-4: {boot: [catalyst=on, catalyst.ways=4]}
  ways-6: {boot: [catalyst=on, catalyst.ways=6]}
  ways-8: {boot: [catalyst=on, catalyst.ways=8]}
  ways-10: {boot: [catalyst=on, catalyst.ways=10]}
  ways-12: {boot: [catalyst=on, catalyst.ways=12]}
