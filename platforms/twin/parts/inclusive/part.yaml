# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: inclusive
summary: A line that leaves the LLC leaves every core's caches
kind: inclusion
