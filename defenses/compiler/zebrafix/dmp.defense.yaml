# SPDX-License-Identifier: MIT
format: 1
name: zebrafix-dmp
summary: ZebraFix with 4 bytes of data in each word, so that no protected word looks like a pointer.
# Sections 3.1, 7.2 and 8 of the paper.
stops: {ciphertext: {}, dmp: {}, silent-store: {width: ["16"]}}
arches: [x86_64, aarch64]
toolchain:
  packages: [clang-19, libstdc++-14-dev, lld-19, llvm-19-dev, make]
  sources: [Makefile, explain-link, export, include, pass, runtime, zebrafix-cc, zebrafix-ld]
  build: make OUT="$OUT" -j"$JOBS" && rm -r "$OUT/objects"
  seconds: 60
cc: "{toolchain}/zebrafix-cc --target={target} --zebrafix-mode=dmp"
protect: {include: include}
declines: "zebrafix:"
