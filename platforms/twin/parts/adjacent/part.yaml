# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: adjacent
summary: An L2 miss also fetches the other half of its 128 bytes
kind: prefetcher
