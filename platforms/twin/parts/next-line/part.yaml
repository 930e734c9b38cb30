# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: next-line
summary: A load just above the one before it fetches the following line into L1
kind: prefetcher
