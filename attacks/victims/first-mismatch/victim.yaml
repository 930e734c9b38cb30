# SPDX-License-Identifier: MIT
format: 1
name: first-mismatch
summary: Compares a secret tag with a guess, and stops at the first byte that differs.
replaceable: true
build: {sources: [victim.c]}
