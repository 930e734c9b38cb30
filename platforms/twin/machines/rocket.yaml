# SPDX-License-Identifier: GPL-2.0-only
# Times are in cycles. docs/reference.md explains each parameter.
format: 1
name: rocket
summary: RISC-V Rocket core on an FPGA, with FASe's selective flush
arch: riscv64
mechanisms: [cache, l1d, l1d-flush, fase]
threads_per_core: 1

cpu:
  qemu: sifive-u54  # RV64GC with Sv39
  mhz: 100
  counter_mhz: 1

# There is no `llc`, so a miss goes to memory.
l1d: {size_kib: 32, ways: 8, latency: 2, replacement: random}
memory:
  size_mib: 768
  latency: 39
  writeback: 40  # the refill waits until the release is acknowledged

fase:
  visit: 4
  writeback: 36

cost: {register_access: 4, counter_read: 2}
noise: {counter: 1, memory: 6, spike: 35, spike_period: 200}

sources:
  The FASe paper, section 5:
    - l1d.size_kib
    - l1d.ways
  Probes on Rocket's RTL, with the memory that the platform rtl assumes:
    - l1d.latency
    - memory.latency
    - memory.writeback
    - fase
    - cost
  Rocket Chip's default in DCacheParams, which the FASe paper is assumed to keep:
    - l1d.replacement
  assumed:
    - threads_per_core
    - cpu
    - memory.size_mib
    - noise
