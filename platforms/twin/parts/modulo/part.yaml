# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: modulo
summary: The low bits of a line's number are its set
kind: index
