# SPDX-License-Identifier: MIT
format: 1
name: first-run
summary: Starting a program whose files have never been executed, and starting it again.
needs: [cache]
guest_packages: [coreutils, diffutils]
files: [run.sh, timing.sh]
launches_itself: true
sizes:
  measured: {COPIES: 100}
  modelled: {COPIES: 16}
benchmarks:
  start:
    run: . /usr/local/share/first-run/run.sh
    seconds: {measured: 1, modelled: 3}
