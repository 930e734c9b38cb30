# SPDX-License-Identifier: MIT
format: 1
name: zebrafix
summary: Whether ZebraFix hides stored values from models of three memory-centric channels.
leakage:
  - attacks: [ciphertext, silent-store, dmp]
    victims: [ct-swap]
    defenses: &both [zebrafix, zebrafix-dmp]
    machines: &hardware [local, intel, arm-rpi4]
  - attacks: [ciphertext]
    victims: [ladder]
    defenses: *both
    machines: *hardware
  - attacks: [silent-store, dmp]
    victims: [ladder]
    defenses: *both
    machines: *hardware
  # A CPU that compares less than a block.
  - attacks: [silent-store]
    params: {width: [8]}
    defenses: *both
    machines: *hardware
  # The change of compiler alone must get no credit.
  - attacks: [ciphertext, silent-store, dmp]
    victims: [ct-swap, ladder]
    defenses: ["zebrafix:unused"]
    machines: *hardware
    tier: full
  - attacks: [ciphertext]
    victims: [ladder]
    defenses: *both
    machines: [cortex-a72]
    tier: full
claims:
  - id: zebrafix-ciphertext
    statement: Interleaving stops the ciphertext side channel.
    source: ZebraFix, section 6.2
    hardware: none; a Pin tool traced the writes of Ed25519, SHA-512 and Base64
    published: no leaky writes in the functions known to be vulnerable
    attack: ciphertext
    defense: zebrafix
    params: {victim: ladder}
    verdict: no-leak
  - id: zebrafix-silent-store
    statement: Interleaving stops the leak through silent stores, if whole blocks are compared.
    source: ZebraFix, section 7.2
    hardware: &argued none; the paper argues this and does not measure it
    published: protected
    attack: silent-store
    defense: zebrafix
    params: {width: "16"}
    verdict: no-leak
  - id: zebrafix-silent-store-narrow
    statement: It does not if the CPU silences smaller pieces of a store.
    source: ZebraFix, section 7.2
    hardware: *argued
    published: not protected
    attack: silent-store
    defense: zebrafix
    params: {width: "8"}
    verdict: leak
  - id: zebrafix-dmp-open
    statement: With 8 bytes of data in a block, a prefetcher still follows secret-dependent pointers.
    source: ZebraFix, section 8
    hardware: *argued
    published: not protected
    attack: dmp
    defense: zebrafix
    verdict: leak
