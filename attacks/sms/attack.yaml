# SPDX-License-Identifier: MIT
format: 1
name: sms
summary: Reads the pattern of AES table lookups back out of the SMS prefetcher, and recovers keys
through: prefetchers
victim: mbedtls-aes
build: {sources: [attacker.c, alias.c, profile.c, replay.c, solve.c], cflags: []}
needs: [flush, sms-prefetcher]
profiles: true
classes: 2
channels: 4
# With the key recovery that follows the trials.
trial_seconds: {measured: 0.0005, modelled: 0.005}
