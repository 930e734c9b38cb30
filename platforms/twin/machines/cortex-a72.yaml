# SPDX-License-Identifier: GPL-2.0-only
# Times are in cycles. docs/reference.md explains each parameter.
format: 1
name: cortex-a72
summary: Raspberry Pi 4 (Arm Cortex-A72), with stride and SMS prefetchers
arch: aarch64
mechanisms:
  [cache, l1d, llc, flush, stride-prefetcher, sms-prefetcher, prefetch-control, out-of-order, tlb]
threads_per_core: 1

cpu:
  qemu: cortex-a72
  mhz: 1500
  counter_mhz: 54
  midr: 0x410FD083
  ctr: 0x8444C004
  clidr: 0x0A200023
  isar0: 0x10000  # CRC32 only: the Pi has no AES or SHA instructions
  l1i: {size_kib: 48, ways: 3}

core:
  width: 3
  window: 128
  misses: 6
  mispredict: 17
  call: 4
  decoded: 12288
  decoders: 1
  alus: 2
  shifters: 2
  multipliers: 1
  vectors: 2
  loads: 1
  stores: 1
  branches: 1
  jumps: 1
  latency: {move: 1, multiply: 3, divide: 19, vector: 3, floating: 4, floating_divide: 17,
            crossing: 4, forward: 7, renamed: 7, address: 2, indexed: 1, blocked: 0}
  drain: {fence: 14, memory_fence: 10, atomic: 10, pause: 0, serialize: 0, system_call: 0,
          trap: 60, privileged: 0, page_table: 20, invalidate: 20, debug_register: 0}
tlb: {first: 32, entries: 1024, ways: 4, latency: 7, walk: 5}

l1d: {size_kib: 32, ways: 2, latency: 4}
# The shared L2. Firmware can also set it to replace at random.
llc: {size_kib: 1024, ways: 16, latency: 21, replacement: plru, inclusion: inclusive}
# A load takes 150 ns.
memory: {size_mib: 768, latency: 225, snoop: 30, writeback: 4, megabytes_a_second: 8290}
flush: {latency: 100, cached: 12, clwb_evicts: false}

prefetch:
  shared_control: false
  next_line: false
  adjacent: false
  stride: {entries: 24, pc_bits: 12, trigger: 3, max_bytes: 2048}
  sms: {entries: 16, generations: 32, pc_bits: 12, region_bytes: 1024}
parts: {store-stream: {distance: 16}}

cost: {register_access: 100, counter_read: 22}
noise: {counter: 4, memory: 30, spike: 600, spike_period: 500}

sources:
  Linux's device tree for the BCM2711:
    - cpu.l1i
    - l1d.size_kib
    - l1d.ways
    - llc.size_kib
    - llc.ways
  Arm's technical reference manual for the Cortex-A72, on its memory system:
    - llc.inclusion
    - core.misses
    - tlb.entries
    - tlb.ways
  /proc/cpuinfo of a Raspberry Pi 4:
    - cpu.counter_mhz
    - cpu.midr
    - cpu.isar0
  The PreFence paper, section 6.4:
    - prefetch.sms.region_bytes
  Chips and Cheese, on the Cortex-A72 of a Graviton:
    - core.width
    - core.window
    - core.alus
    - core.latency.forward
    - core.latency.renamed
    - llc.latency
    - tlb.latency
  insn_bench_aarch64, on the Cortex-A72 of an LX2160A:
    - l1d.latency
    - core.loads
    - core.stores
    - core.vectors
    - core.latency.move
    - core.latency.vector
    - core.latency.floating
    - core.latency.crossing
    - core.latency.indexed
  LLVM's scheduling model of the Cortex-A57:
    - core.latency.multiply
    - core.latency.divide
    - core.latency.floating_divide
  7-cpu.com on the Cortex-A57, and Wikipedia (quoted at second hand):
    - core.mispredict
    - tlb.first
    - tlb.walk
  STREAM's copy on a Pi 4 (sci-pi.org.uk), 5,527 MB/s, with the third of the lines that it does not count:
    - memory.megabytes_a_second
  assumed:
    - core.call
    - core.decoded
    - core.decoders
    - core.shifters
    - core.multipliers
    - core.branches
    - core.jumps
    - core.latency.address
    - core.latency.blocked
    - core.drain
    - parts  # Arm's manual has the prefetcher for stores, and no numbers for it
    - threads_per_core
    - cpu.qemu
    - cpu.mhz
    - cpu.ctr
    - cpu.clidr
    - llc.replacement
    - memory.size_mib
    - memory.latency
    - memory.snoop
    - memory.writeback
    - flush
    - prefetch.shared_control
    - prefetch.next_line
    - prefetch.adjacent
    - prefetch.stride
    - prefetch.sms.entries
    - prefetch.sms.generations
    - prefetch.sms.pc_bits  # FetchBench's attack aligns 12, which shows no limit of the hardware
    - cost
    - noise
