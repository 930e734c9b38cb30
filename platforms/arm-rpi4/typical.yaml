# The made-up survey that a dry run plans from when no host answers: a Pi 4 with Raspberry Pi OS.
arch: aarch64
machine_id: typical
boot_id: typical
release: 6.12-rpt-rpi-v8
cmdline: rootwait
config: "CONFIG_ARM64=y\n"
modules: []
programs: [flock, setsid, unshare, chroot, tar, mkinitramfs]
tools_found: []
free_megabytes: {}
cpu_name: Cortex-A72
cpu_description: Cortex-A72
cpu_vendor: Arm
cpu_family: 0
cpu_model: 0xD08
cpu_flags: []
virtual: false
topology:
  cores: [[0], [1], [2], [3]]
cat: {}
mitigations: {}
clocksource: arch_sys_counter
arm_pmu: true
cycle_counter_control: true
msr_driver: false
msr_writes: false
lockdown: none
board: Raspberry Pi 4 Model B
board_revision: null
loader: tryboot
loader_folder: /boot/firmware
grub: null
efi_writable: false
secure_boot: false
initramfs_tool: mkinitramfs
uses_initramfs: true
watchdogs: []
laptop: {}
governors: [ondemand, performance]
turbo_control: false
interrupt_control: true
irqbalance: false
throttle_counters: true
pi_firmware_driver: true
