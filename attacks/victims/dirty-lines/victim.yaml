# SPDX-License-Identifier: MIT
format: 1
name: dirty-lines
summary: Reads the same lines for each secret, and writes to one of them or to all.
replaceable: true
build: {sources: [victim.c]}
