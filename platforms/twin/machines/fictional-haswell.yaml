# SPDX-License-Identifier: GPL-2.0-only
# Times are in cycles. docs/reference.md explains each parameter.
# Its name stands beside each of its figures, and so says that no such CPU exists.
format: 1
name: fictional-haswell
summary: No real CPU. The caches and CAT of haswell-ep with AMD's virtualisation, the only kind that QEMU emulates
arch: x86_64
mechanisms:
  [cache, l1i, l1d, llc, cat, flush, stride-prefetcher, prefetch-control, l1d-flush,
   out-of-order, tlb, kvm]
threads_per_core: 1

cpu:
  # KVM takes this extension only from this vendor.
  qemu: Haswell-v2,+clflushopt,+clwb,-erms,+svm,+npt,vendor=AuthenticAMD,xlevel=0x8000001e
  brand: Haswell with SVM (a model of no real CPU)
  family: 6
  model: 63
  stepping: 2
  mhz: 2300
  arch_capabilities: 0
  cat_classes: 4

core:
  width: 4
  window: 192
  misses: 10
  mispredict: 16
  call: 2
  decoded: 1536
  decoders: 4
  alus: 4
  shifters: 2
  multipliers: 1
  vectors: 2
  loads: 2
  stores: 1
  branches: 2
  jumps: 1
  latency: {move: 0, multiply: 3, divide: 29, vector: 1, floating: 5, floating_divide: 20,
            crossing: 1, forward: 6, renamed: 5, address: 3, indexed: 0, blocked: 10}
  drain: {fence: 4, memory_fence: 33, atomic: 19, pause: 9, serialize: 100, system_call: 70,
          trap: 1050, privileged: 20, page_table: 100, invalidate: 230, debug_register: 100}
tlb: {first: 64, entries: 1024, ways: 8, latency: 7, walk: 10}

l1i: {size_kib: 32, ways: 8}
l1d: {size_kib: 32, ways: 8, latency: 4, replacement: {part: plru, empty_first: 0}}
l2: {size_kib: 256, ways: 8, latency: 12, replacement: {part: plru, empty_first: 0}}
# The real LLC also switches to a second policy, which resists thrashing.
llc: {size_kib: 20480, ways: 20, latency: 36, replacement: qlru, inclusion: inclusive}
slice_hash: {bit0: 0x1b5f575440, bit1: 0x2eb5faa880, bit2: 0x3cccc93100}
cat: {classes: 4, min_ways: 2}
# A load takes 36 cycles and 57 ns.
memory: {size_mib: 2048, latency: 167, snoop: 30, writeback: 4, megabytes_a_second: 12800}
flush: {latency: 100, cached: 12, clwb_evicts: true, l1d: 1000, all: 500000}

prefetch:
  shared_control: true
  next_line: true
  adjacent: true
  stride: {entries: 24, pc_bits: 8, trigger: 3, max_bytes: 2048}
  stream: {entries: 32, trigger: 3, window: 16, degree: 2, distance: 20}

cost: {register_access: 100, counter_read: 22}
noise: {counter: 4, memory: 30, spike: 600, spike_period: 500}

sources:
  7-cpu.com on the Core i7-4770, which has the same core (quoted at second hand):
    - l1d.size_kib
    - l1d.ways
    - l1d.latency
    - l2.size_kib
    - l2.latency
    - llc.latency
    - memory.latency
  nanoBench (Abel and Reineke, 2020) on a desktop Haswell (quoted at second hand):
    - l1d.replacement
    - l2.replacement
    - llc.replacement
  The CATalyst paper:
    - llc.inclusion
    - llc.size_kib
    - llc.ways
  Maurice et al. (2015), Intel's function for 8 slices (quoted at second hand, from public code):
    - slice_hash
  Linux's probe for CAT on Haswell servers:
    - cat
  Intel's optimisation manual, not specific to this CPU (quoted at second hand):
    - prefetch.next_line
    - prefetch.adjacent
    - prefetch.stride.pc_bits
    - prefetch.stride.max_bytes
    - prefetch.stream.entries
    - prefetch.stream.degree
    - prefetch.stream.distance
  InstLatX64's tables for the Xeon E5-2630 v3 and its kin, which have the same core:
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
    - memory.megabytes_a_second
    - threads_per_core
    - cpu
    - l1i
    - l2.ways
    - memory.size_mib
    - memory.snoop
    - memory.writeback
    - flush
    - prefetch.shared_control
    - prefetch.stride.entries
    - prefetch.stride.trigger
    - prefetch.stream.trigger
    - prefetch.stream.window
    - cost.counter_read
    - noise
