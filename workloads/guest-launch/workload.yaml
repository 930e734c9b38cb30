# SPDX-License-Identifier: MIT
format: 1
name: guest-launch
summary: Starting a KVM guest that does nothing, until its monitor has exited.
needs: [cache, kvm]
arches: [x86_64]
dedicated: true
files: [run.sh]
launches_itself: true
benchmarks:
  launch-and-exit:
    run: . /usr/local/share/guest-launch/run.sh
    seconds: {measured: 2, modelled: 40}
