# SPDX-License-Identifier: MIT
format: 1
name: zebrafix
summary: Stores a fresh counter beside every 8 bytes that protected code writes, so no block repeats.
# Sections 3.1 and 7.2 of the paper: silent stores only where whole blocks are compared.
stops: {ciphertext: {}, silent-store: {width: ["16"]}}
arches: [x86_64, aarch64]
toolchain:
  packages: [clang-19, libstdc++-14-dev, lld-19, llvm-19-dev, make]
  sources: [Makefile, explain-link, export, include, pass, runtime, zebrafix-cc, zebrafix-ld]
  build: make OUT="$OUT" -j"$JOBS" && rm -r "$OUT/objects"
  seconds: 60
cc: "{toolchain}/zebrafix-cc --target={target} --zebrafix-mode=counter"
protect: {include: include}
declines: "zebrafix:"
variants:
  # The same compiler, without the pass or the flags that only it needs.
  unused:
    cc: "{toolchain}/zebrafix-cc --target={target} --zebrafix-mode=off"
    stops: []
