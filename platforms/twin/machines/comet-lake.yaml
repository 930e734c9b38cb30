# SPDX-License-Identifier: GPL-2.0-only
# Times are in cycles. docs/reference.md explains each parameter.
format: 1
name: comet-lake
summary: Intel Core i7-10510U, with two threads a core and four data prefetchers
arch: x86_64
mechanisms:
  [cache, l1d, llc, flush, stride-prefetcher, prefetch-control, l1d-flush, smt, speculation,
   out-of-order, tlb]
threads_per_core: 2

cpu:
  # No ERMS: QEMU would run `rep movsb` a byte at a time. The real part has no clwb.
  qemu: Skylake-Client-v3,+clflushopt,+clwb,-erms
  brand: Intel(R) Core(TM) i7-10510U CPU @ 1.80GHz
  family: 6
  model: 0x8E
  stepping: 12
  mhz: 2300
  arch_capabilities: 0x29  # not open to Meltdown, L1TF or MDS

core:
  width: 4
  window: 224
  misses: 10
  mispredict: 14
  call: 2
  decoded: 1536
  decoders: 4
  alus: 4
  shifters: 2
  multipliers: 1
  vectors: 3
  loads: 2
  stores: 1
  branches: 2
  jumps: 1
  latency: {move: 0, multiply: 3, divide: 26, vector: 1, floating: 4, floating_divide: 14,
            crossing: 2, forward: 5, renamed: 4, address: 3, indexed: 0, blocked: 10}
  drain: {fence: 4, memory_fence: 34, atomic: 18, pause: 153, serialize: 100, system_call: 70,
          trap: 1050, privileged: 20, page_table: 100, invalidate: 230, debug_register: 100}
tlb: {first: 64, entries: 1536, ways: 12, latency: 9, walk: 10}

l1d: {size_kib: 32, ways: 8, latency: 4, replacement: {part: plru, empty_first: 0}}
l2:
  size_kib: 256
  ways: 4
  latency: 12
  replacement: {part: qlru, hit_3: 0, hit_2: 0, empty_last: 1, spares_used: 1}  # H00_M1_R2_U1
# The real LLC also switches to a second policy, which resists thrashing.
llc: {size_kib: 8192, ways: 16, latency: 42, replacement: qlru, inclusion: inclusive}
# A load takes 42 cycles and 51 ns.
memory: {size_mib: 768, latency: 159, snoop: 30, writeback: 4, megabytes_a_second: 19200}
flush: {latency: 100, cached: 12, clwb_evicts: true, l1d: 1000, all: 500000}

prefetch:
  shared_control: true
  next_line: true
  adjacent: true
  stride: {entries: 24, pc_bits: 8, trigger: 3, max_bytes: 2048}
  stream: {entries: 32, trigger: 3, window: 16, degree: 2, distance: 20}

speculation:
  instructions: 224  # the reorder buffer
  min_latency: 80  # only a load from RAM
  fault_cycles: 64
  pc_bits: 12
  forwards_supervisor: false

cost: {register_access: 100, counter_read: 22}
noise: {counter: 4, memory: 30, spike: 600, spike_period: 500}

sources:
  7-cpu.com on the Core i7-6700, which has the same core (quoted at second hand):
    - l1d.size_kib
    - l1d.ways
    - l1d.latency
    - l2.size_kib
    - l2.ways
    - l2.latency
    - llc.size_kib
    - llc.ways
    - llc.latency
    - memory.latency
  uops.info and nanoBench (Abel and Reineke, 2020) on Coffee Lake, which has the same core:
    - l1d.replacement
    - l2.replacement
    - llc.replacement
  Intel's optimisation manual, not specific to this CPU (quoted at second hand):
    - llc.inclusion
    - prefetch.next_line
    - prefetch.adjacent
    - prefetch.stride.pc_bits
    - prefetch.stride.max_bytes
    - prefetch.stream.entries
    - prefetch.stream.degree
    - prefetch.stream.distance
  InstLatX64's tables for the Core i9-10900K and its kin, which have the same core:
    - core.loads
    - core.stores
    - core.vectors
    - core.latency.multiply
    - core.latency.divide
    - core.latency.vector
    - core.latency.floating
    - core.latency.floating_divide
    - core.latency.crossing
    - core.drain.fence
    - core.drain.memory_fence
    - core.drain.atomic
    - core.drain.pause
    - core.drain.serialize
    - tlb.first
    - tlb.entries
    - tlb.ways
  LLVM's scheduling model of this core:
    - core.window
    - core.mispredict
    - core.alus
  The constants of Intel's top-down method, in pmu-tools and Linux's perf:
    - core.width
    - tlb.latency
  Travis Downs's measurements, and a post on Agner Fog's blog:
    - core.jumps
    - core.latency.forward
    - core.latency.renamed
  Notes on Intel's cores (quoted at second hand):
    - core.misses
    - core.latency.move
  The blog x86.lol, on an empty system call on Skylake:
    - core.drain.system_call
  Linus Torvalds, on a page fault and iret on Haswell (quoted at second hand):
    - core.drain.trap
  Linux's pti.rst and tlb.c, whose round figures name no CPU:
    - core.drain.page_table
    - core.drain.invalidate
  The BULKHEAD paper, whose 185 cycles for another MSR on a later core are about this and `serialize`:
    - cost.register_access
  One DIMM of DDR4-2400 at its peak, as in the Celeron 5205U of sbc-bench:
    - memory.megabytes_a_second
  assumed:
    - core.call
    - core.decoded
    - core.decoders
    - core.shifters
    - core.multipliers
    - core.branches
    - core.latency.address
    - core.latency.indexed
    - core.latency.blocked
    - core.drain.privileged
    - core.drain.debug_register
    - tlb.walk
    - threads_per_core
    - cpu
    - memory.size_mib
    - memory.snoop
    - memory.writeback
    - flush
    - prefetch.shared_control
    - prefetch.stride.entries
    - prefetch.stride.trigger
    - prefetch.stream.trigger
    - prefetch.stream.window
    - speculation
    - cost.counter_read
    - noise
