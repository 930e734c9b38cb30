# SPDX-License-Identifier: MIT
format: 1
name: rowhammer
summary: Opens two DRAM rows of its own buffer in turn, and counts the bits that flip in that buffer
through: DRAM
build: {sources: [attacker.c, banks.c, buffer.c], cflags: []}
dedicated: true
hazard: can flip bits outside its own buffer, which can crash the machine and destroy data on its disks
needs: [cache, flush, dram]
events:
  name: bit flips
  trials: {measured: 8192, modelled: 8}
trial_seconds: {measured: 0.15, modelled: 8}
