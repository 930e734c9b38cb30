format: 1
name: "@NAME@"
summary: Compiles victims and workloads so that each function clears the registers that it used.
# Keep the fields that your defense needs. The manual's page on manifests has the rest.
cc: "{cc} -fzero-call-used-regs=used"
# kernel:
#   patches: patches          # a folder of *.patch files beside this one
#   config: fragment.config
#   source: ~/linux           # a tree or a tarball; Debian's 6.12 by default
# boot: [my_defense=on]
# launchers: {victim: my-wrapper, workload: my-wrapper}
# check: grep -q my_defense=on /proc/cmdline    # fails unless the defense is in force
