format: 1
name: flushblocker
summary: Traps the cache flush instructions of user programs, and skips them.
# Section 3 of the paper: attacks that use a flush instruction.
stops:
  # Not an attacker in a guest, who has a kernel of their own.
  flush-reload: {reset: [flush], scope: [same-process, cross-process, smt-sibling]}
  meltdown: &flushing {reset: [flush]}
  rowhammer: {}
  shin: *flushing
  spectre-v1: *flushing
  stride-training: {}
arches: [x86_64]
kernel: {patches: patches, config: flushblocker.config, shared: true}
boot: [flushblocker=on]
programs:
  flushblocker-selftest:
    sources:
      - selftests/behaviours.c
      - selftests/contexts.c
      - selftests/effect.c
      - selftests/main.c
      - selftests/placements.c
      - selftests/policies.c
      - selftests/process.c
      - selftests/rewrites.c
      - selftests/speed.c
    # An inlined memcmp would put the bytes of a flush into the tests' own text.
    cflags: [-pthread, -fno-builtin]
check: >-
  cd /proc/flushblocker && test "$(cat tolerance)" = 0 && test -z "$(cat trusted_uids)"
variants:
  # Steps instead of trusting breakpoints, and refuses code that can change unseen.
  strict:
    boot: [flushblocker=strict]
