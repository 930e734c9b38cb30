format: 1
name: cat-partition
summary: Gives the victim or workload two ways of the LLC to itself, through resctrl.
stops: [prime-probe-llc]
arches: [x86_64]
needs: [cat]
programs:
  cat-partition: {sources: [main.c, mount.c, partition.c, resctrl.c]}
settings:
  - &mount
    name: resctrl
    save: cat-partition mounted && echo mounted || echo absent
    apply: cat-partition mount
    verify: cat-partition mounted
    restore: '[ $SAVED = mounted ] || cat-partition unmount'
  - &ways
    name: ways
    save: cat-partition save
    apply: cat-partition apply 2
    verify: cat-partition verify 2
    restore: cat-partition restore $SAVED
launchers: {victim: cat-partition run, workload: cat-partition run}
check: cat-partition run /bin/sh -c 'grep -qx $$ /sys/fs/resctrl/leakbench/tasks'
variants:
  # The ways are set aside, and nobody runs in them.
  unused: {launchers: {}, stops: []}
  ways-4:
    settings: [*mount, {<<: *ways, apply: cat-partition apply 4, verify: cat-partition verify 4}]
  ways-10:
    settings: [*mount, {<<: *ways, apply: cat-partition apply 10, verify: cat-partition verify 10}]
