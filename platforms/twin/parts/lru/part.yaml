# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: lru
summary: Fills an empty way, or else replaces the line that was used least recently
kind: replacement
