# SPDX-License-Identifier: MIT
format: 1
name: kernel-spread
summary: A kernel module reads a table in the even L1 sets or in the odd ones, by the secret
attacks: [prime-probe-l1]
build: {sources: [victim.c], cflags: []}
modules: {x86_64: module, aarch64: module, riscv64: module}
settings:
  - name: spread-module
    save: '[ -e /proc/leakbench_spread ] && echo loaded || echo absent'
    apply: '[ -e /proc/leakbench_spread ] || insmod /usr/local/lib/modules/leakbench_spread.ko'
    verify: '[ -e /proc/leakbench_spread ]'
    restore: '[ $SAVED = loaded ] || [ ! -e /proc/leakbench_spread ] || rmmod leakbench_spread'
