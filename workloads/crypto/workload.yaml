# SPDX-License-Identifier: MIT
format: 1
name: crypto
summary: Time, memory and code size of libsodium's Ed25519, SHA-512 and ChaCha20 and Mbed TLS's Base64.
# Linked dynamically, so that the C library does not hide a change in code size.
guest_packages: [libc6]
programs:
  ed25519:
    sources: [ed25519.c, buffers.c, footprint.c, main.c]
    dynamic: true
    # What libsodium's configure finds on 64-bit Linux, less assembly and vector instructions.
    # Dropping unused functions also drops their calls into the rest of the library.
    cflags: &libsodium
      - -DCONFIGURED=1
      - -DHAVE_EXPLICIT_BZERO
      - -DHAVE_TI_MODE
      - -DNATIVE_LITTLE_ENDIAN
      - -DSODIUM_STATIC
      - -fno-strict-aliasing
      - -fno-strict-overflow
      - -ffunction-sections
      - -fdata-sections
      - -Wl,--gc-sections
      - -Wno-unknown-pragmas
      - -Wno-unused-function
      - -Wno-unused-parameter
      - -Wno-unused-variable
    debian:
      libsodium:
        include: &headers [src/libsodium/include/sodium]
        sources:
          - src/libsodium/crypto_core/ed25519/ref10/ed25519_ref10.c
          - src/libsodium/crypto_hash/sha512/cp/hash_sha512_cp.c
          - src/libsodium/crypto_sign/ed25519/ref10/keypair.c
          - src/libsodium/crypto_sign/ed25519/ref10/sign.c
          - src/libsodium/sodium/utils.c
  sha512:
    sources: [sha512.c, buffers.c, footprint.c, main.c]
    dynamic: true
    cflags: *libsodium
    debian:
      libsodium:
        include: *headers
        sources:
          - src/libsodium/crypto_hash/sha512/cp/hash_sha512_cp.c
          - src/libsodium/sodium/utils.c
  chacha20:
    sources: [chacha20.c, buffers.c, footprint.c, main.c]
    dynamic: true
    cflags: *libsodium
    debian: &chacha20
      libsodium:
        include: *headers
        sources:
          - src/libsodium/crypto_stream/chacha20/ref/chacha20_ref.c
          - src/libsodium/crypto_stream/chacha20/stream_chacha20.c
          - src/libsodium/sodium/core.c
          - src/libsodium/sodium/utils.c
  chacha20-decrypt:
    sources: [chacha20_decrypt.c, buffers.c, footprint.c, main.c]
    dynamic: true
    cflags: *libsodium
    debian: *chacha20
  # Not `base64`, which BusyBox's shell would take for its own.
  base64-decode:
    sources: [base64.c, buffers.c, footprint.c, main.c]
    dynamic: true
    cflags: &mbedtls
      - -DMBEDTLS_CONFIG_FILE="only_base64.h"
      - -ffunction-sections
      - -fdata-sections
      - -Wl,--gc-sections
    debian: &base64
      mbedtls:
        include: [include, library]
        sources: [library/base64.c, library/constant_time.c]
  base64-encode:
    sources: [base64_encode.c, buffers.c, footprint.c, main.c]
    dynamic: true
    cflags: *mbedtls
    debian: *base64
sizes:
  measured: {LARGE: 4194304}
  modelled: {LARGE: 262144}
benchmarks:
  time:
    run: |
      ed25519 time 64
      for program in sha512 chacha20 base64-decode; do $program time 1024; done
    seconds: {measured: 0.7, modelled: 4}
  # Apart, so that no primitive counts twice in the mean.
  reverse:
    run: for program in chacha20-decrypt base64-encode; do $program time 1024; done
    averaged: false
    seconds: {measured: 0.35, modelled: 2}
  footprint:
    run: for program in ed25519 sha512 chacha20 base64-decode; do $program footprint $LARGE; done
    averaged: false
    seconds: {measured: 0.2, modelled: 5}
