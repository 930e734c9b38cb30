format: 1
name: catalyst
summary: The security evaluation of the CATalyst paper, beside plain way partitioning.

leakage:
  - attacks: [prime-probe-llc]
    defenses: [catalyst, cat-partition]
    machines: [haswell-ep, intel]
  - attacks: [prime-probe-llc]
    defenses: ["catalyst:unused"]
    machines: [haswell-ep, intel]
  - attacks: [prime-probe-llc]
    victims: [aes-tables]
    defenses: [catalyst, "catalyst:unused", cat-partition]
    machines: [haswell-ep, intel]
    tier: full
  - attacks: [prime-probe-llc]
    victims: [gnupg-modexp, tommath-modexp]
    defenses: [catalyst, "catalyst:unused"]
    machines: [haswell-ep, intel]
    tier: full

claims:
  - id: catalyst-undefended
    statement: Undefended, a scan of the LLC finds the set of the square routine, whose activity shows the exponent.
    source: CATalyst, section 5, figures 8 and 9a
    hardware: &hardware a Xeon E5-2618L v3, with GnuPG 1.4.13 in a Xen guest
    published: one set stands out
    attack: prime-probe-llc
    defense: none
    params: {scope: cross-core}
    verdict: leak
  - id: catalyst-square-multiply
    statement: With the square and multiply routines on secure pages, no set shows their activity.
    source: CATalyst, section 5, figure 9b
    hardware: *hardware
    published: no set stands out
    attack: prime-probe-llc
    defense: catalyst
    params: {scope: cross-core}
    verdict: no-leak
