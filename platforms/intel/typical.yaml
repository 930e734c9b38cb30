# The made-up survey that a dry run plans from when no host answers: a desktop with Debian 13.
arch: x86_64
machine_id: typical
boot_id: typical
release: 6.12-amd64
cmdline: ro quiet
config: "CONFIG_X86_64=y\n"
modules: [kvm_intel]
programs: [flock, setsid, unshare, chroot, tar, mkinitramfs]
tools_found: []
free_megabytes: {}
cpu_name: Intel Core i7-10700
cpu_description: Intel Core i7-10700
cpu_vendor: GenuineIntel
cpu_family: 6
cpu_model: 0xA5
cpu_flags: [constant_tsc, flush_l1d, vmx]
virtual: false
topology:
  cores: [[0, 8], [1, 9], [2, 10], [3, 11], [4, 12], [5, 13], [6, 14], [7, 15]]
  removable: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
cat: {}
mitigations: {}
clocksource: tsc
arm_pmu: false
cycle_counter_control: false
msr_driver: true
msr_writes: true
lockdown: none
board: ""
board_revision: null
loader: grub
loader_folder: /boot/grub
grub: {one_shot: true, custom: true, unwritable: ""}
efi_writable: true
secure_boot: false
initramfs_tool: mkinitramfs
uses_initramfs: true
watchdogs: []
laptop: {}
governors: [performance, powersave]
turbo_control: true
interrupt_control: true
irqbalance: false
throttle_counters: true
pi_firmware_driver: false
