format: 1
name: keyed-llc
summary: A keyed index against a search that needs the plain one, and a search that does not.

leakage:
  - attacks: [prime-probe-llc]
    defenses: [keyed-llc]
    machines: [haswell-ep]
  - attacks: [prime-probe-llc]
    params: {search: [huge, blind]}
    defenses: &forms [keyed-llc, "keyed-llc:fixed", "keyed-llc:skewed"]
    machines: [haswell-ep]
    tier: full

overhead:
  - workloads: [modexp, random-read]
    defenses: *forms
    machines: [haswell-ep]
    tier: full
