format: 1
name: catalyst-vms
summary: CATalyst between virtual machines, as its paper designed it, and its cost inside one.

leakage:
  - attacks: [prime-probe-llc]
    params: &between {scope: [cross-vm]}
    defenses: [catalyst, "catalyst:unused", cat-partition]
    machines: &machines [fictional-haswell, intel]
    tier: full
  - attacks: [prime-probe-llc]
    params: *between
    victims: &libraries [gnupg-modexp, tommath-modexp]
    defenses: [catalyst, "catalyst:unused"]
    machines: *machines
    tier: full
  - attacks: [prime-probe-l1, evict-reload-l1, flush-reload]
    params: *between
    defenses: [flush-naive]
    machines: *machines
    tier: full

overhead:
  - workloads: [aes-file]
    scope: guest
    defenses: [catalyst]
    machines: *machines
    tier: full
  - workloads: [modexp]
    scope: guest
    victims: *libraries
    defenses: [catalyst]
    machines: *machines
    tier: full
  - workloads: [guest-launch]
    defenses: [catalyst]
    machines: *machines
    tier: full

claims:
  - id: catalyst-vm-undefended
    statement: Undefended, another VM finds the set of GnuPG's square routine.
    source: CATalyst, section 5, figures 8 and 9a
    hardware: &hardware a Xeon E5-2618L v3, with Linux 3.14 guests on Xen 4.5
    published: one set stands out, with GnuPG 1.4.13
    attack: prime-probe-llc
    defense: none
    params: &gnupg {scope: cross-vm, victim: gnupg-modexp}
    verdict: leak
  - id: catalyst-vm-gnupg
    statement: With GnuPG's routines on secure pages, another VM finds no set that shows their activity.
    source: CATalyst, section 5, figure 9b
    hardware: *hardware
    published: no set stands out, with GnuPG 1.4.13
    attack: prime-probe-llc
    defense: catalyst
    params: *gnupg
    verdict: no-leak
  - id: catalyst-vm-aes-5-kb
    statement: In a guest, mapping AES's tables for every 5 KB buffer costs 17.5%.
    source: &table-6 CATalyst, section 6.2.1 and table 6
    hardware: *hardware
    published: 17.54%, from 81.04 to 95.26 ms, with OpenSSL 0.9.8a
    workload: aes-file
    metric: encrypt
    defense: catalyst
    params: {scope: guest, buffer_kib: 5}
    figure: 1.1754
  - id: catalyst-vm-aes-50-kb
    statement: In a guest, with 50 KB buffers it costs 2.6%.
    source: *table-6
    hardware: *hardware
    published: 2.56%, from 79.91 to 81.96 ms
    workload: aes-file
    metric: encrypt
    defense: catalyst
    params: {scope: guest, buffer_kib: 50}
    figure: 1.0256
  - id: catalyst-vm-aes-500-kb
    statement: In a guest, with 500 KB buffers the cost is negligible.
    source: *table-6
    hardware: *hardware
    published: 0.16%, from 79.83 to 79.96 ms
    workload: aes-file
    metric: encrypt
    defense: catalyst
    params: {scope: guest, buffer_kib: 500}
    figure: 1.0016
  - id: catalyst-vm-aes-5-mb
    statement: In a guest, with one 5 MB buffer the cost is negligible.
    source: *table-6
    hardware: *hardware
    published: -0.05%, from 82.87 to 82.83 ms
    workload: aes-file
    metric: encrypt
    defense: catalyst
    params: {scope: guest, buffer_kib: 5000}
    figure: 0.9995
  - id: catalyst-vm-square-multiply
    statement: In a guest, protecting GnuPG's square-and-multiply costs under 0.5%.
    source: &table-7 CATalyst, section 6.2.2 and table 7
    hardware: *hardware
    published: 0.25%, from 15.36 to 15.40 ms, for ElGamal decryption in GnuPG 1.4.13
    workload: modexp
    metric: call
    defense: catalyst
    params: {scope: guest, victim: gnupg-modexp}
    figure: 1.0025
  - id: catalyst-vm-sliding-window
    statement: In a guest, protecting a sliding-window exponentiation costs under 0.5%.
    source: *table-7
    hardware: *hardware
    published: 0.44%, from 12.77 to 12.83 ms, for ElGamal decryption in GnuPG 1.4.18
    workload: modexp
    metric: call
    defense: catalyst
    params: {scope: guest, victim: tommath-modexp}
    figure: 1.0044
