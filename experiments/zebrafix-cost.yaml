# SPDX-License-Identifier: MIT
format: 1
name: zebrafix-cost
summary: What ZebraFix costs four cryptographic primitives in time, memory and code size.
overhead:
  # The same compiler as its users would otherwise run it. The paper's baseline keeps the pass's flags.
  - workloads: [crypto]
    defenses: [zebrafix, zebrafix-dmp]
    baseline: "zebrafix:unused"
    machines: &hardware [local, intel, arm-rpi4]
  # What someone pays who moves from plain gcc -O2.
  - workloads: [crypto]
    defenses: [zebrafix]
    machines: *hardware
  - workloads: [crypto]
    defenses: ["zebrafix:unused", zebrafix-dmp]
    machines: *hardware
    tier: full

claims:
  - &claim
    id: zebrafix-ed25519-time
    statement: Interleaving makes Ed25519 signing take 1.3 times as long.
    source: ZebraFix, table 2
    hardware: Intel Xeon (Sapphire Rapids)
    workload: crypto
    defense: zebrafix
    baseline: "zebrafix:unused"
    published: 1.3x
    metric: ed25519
    figure: 1.3
  - <<: *claim
    id: zebrafix-sha512-time
    statement: Interleaving makes SHA-512 take 1.1 times as long.
    source: ZebraFix, table 2
    published: 1.1x
    metric: sha512
    figure: 1.1
  - <<: *claim
    id: zebrafix-base64-decode-time
    statement: Interleaving makes Base64 decoding take 1.2 times as long.
    source: ZebraFix, table 2
    published: 1.2x
    metric: base64-decode
    figure: 1.2
  - <<: *claim
    id: zebrafix-chacha20-time
    statement: Interleaving makes ChaCha20 encryption take 2.1 times as long.
    source: ZebraFix, section 7.2
    published: 2.1x
    metric: chacha20
    figure: 2.1
  - <<: *claim
    id: zebrafix-base64-encode-time
    statement: Interleaving costs Base64 encoding about as much as decoding.
    source: ZebraFix, section 6.2
    published: similar to decoding's 1.2x
    metric: base64-encode
    figure: 1.2
  - <<: *claim
    id: zebrafix-chacha20-decrypt-time
    statement: Interleaving costs ChaCha20 decryption about as much as encryption.
    source: ZebraFix, section 7.2
    published: similar to encryption's 2.1x
    metric: chacha20-decrypt
    figure: 2.1
  - <<: *claim
    id: zebrafix-ed25519-memory
    statement: Interleaving makes Ed25519 signing use 3.8 times the memory.
    source: ZebraFix, table 1
    published: 3.77x (2,744 to 10,336 KB), on an input of unstated size
    metric: ed25519-memory
    figure: 3.77
    exact: true
  - <<: *claim
    id: zebrafix-sha512-memory
    statement: Interleaving makes SHA-512 use 10.6 times the memory.
    source: ZebraFix, table 1
    published: 10.64x (5,600 to 59,568 KB), on an input of unstated size
    metric: sha512-memory
    figure: 10.64
    exact: true
  - <<: *claim
    id: zebrafix-base64-decode-memory
    statement: Interleaving makes Base64 decoding use 2.3 times the memory.
    source: ZebraFix, table 1
    published: 2.26x (1,544 to 3,488 KB), on an input of unstated size
    metric: base64-decode-memory
    figure: 2.26
    exact: true
  - <<: *claim
    id: zebrafix-chacha20-memory
    statement: Interleaving makes ChaCha20 encryption use 3.3 times the memory.
    source: ZebraFix, table 1
    published: 3.27x (2,288 to 7,488 KB), on an input of unstated size
    metric: chacha20-memory
    figure: 3.27
    exact: true
  - <<: *claim
    id: zebrafix-ed25519-code
    statement: Interleaving Ed25519 signing makes the code 1.7 times as large.
    source: ZebraFix, table 1
    published: 1.75x (250 to 437 MB), for the whole library
    metric: ed25519-code
    figure: 1.75
    exact: true
  - <<: *claim
    id: zebrafix-sha512-code
    statement: Interleaving SHA-512 makes the code 1.8 times as large.
    source: ZebraFix, table 1
    published: 1.82x (250 to 454 MB), for the whole library
    metric: sha512-code
    figure: 1.82
    exact: true
  - <<: *claim
    id: zebrafix-base64-decode-code
    statement: Interleaving Base64 decoding makes the code 1.3 times as large.
    source: ZebraFix, table 1
    published: 1.31x (218 to 286 MB), for the whole library
    metric: base64-decode-code
    figure: 1.31
    exact: true
  - <<: *claim
    id: zebrafix-chacha20-code
    statement: Interleaving ChaCha20 encryption makes the code 1.6 times as large.
    source: ZebraFix, table 1
    published: 1.56x (250 to 389 MB), for the whole library
    metric: chacha20-code
    figure: 1.56
    exact: true
  # The paper's averages are arithmetic. Each takes the rows of its table that give its figure.
  - &average
    id: zebrafix-average-time
    statement: Interleaving makes Ed25519, SHA-512 and Base64 take 1.2 times as long on average.
    source: ZebraFix, section 6.2
    hardware: Intel Xeon (Sapphire Rapids)
    workload: crypto
    defense: zebrafix
    baseline: "zebrafix:unused"
    published: 1.2x
    mean_of: [ed25519, sha512, base64-decode]
    figure: 1.2
  # Table 1 averages 4.98 over all four, and 5.56 without ChaCha20.
  - <<: *average
    id: zebrafix-average-memory
    statement: Interleaving makes the four primitives use five times the memory on average.
    source: ZebraFix, section 6.1
    published: 5x, on inputs of unstated size
    mean_of: [ed25519-memory, sha512-memory, chacha20-memory, base64-decode-memory]
    figure: 5
    exact: true
  # Table 1 averages 1.63 without ChaCha20, and 1.61 over all four.
  - <<: *average
    id: zebrafix-average-code
    statement: Interleaving makes the code of Ed25519, SHA-512 and Base64 63% larger on average.
    source: ZebraFix, section 6.1
    published: about 63% more, for the whole library
    mean_of: [ed25519-code, sha512-code, base64-decode-code]
    figure: 1.63
    exact: true
