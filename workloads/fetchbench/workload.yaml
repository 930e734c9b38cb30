format: 1
name: fetchbench
summary: Which prefetchers your build of FetchBench identifies.
tool: fetchbench
dedicated: true
compared: false
files: [msr.sh, run.sh]
programs:
  with-cycle-counter: {sources: [with-cycle-counter.c]}
settings:
  # Distributions do not load it. A build of FetchBench that leaves the prefetchers alone needs none.
  - name: register-driver
    save: '[ -e /dev/cpu/0/msr ] && echo loaded || echo absent'
    apply: |
      [ -e /dev/cpu/0/msr ] || ! grep -q GenuineIntel /proc/cpuinfo || chroot /host /sbin/modprobe msr || :
    verify: "true"
    restore: '[ $SAVED = loaded ] || [ ! -e /dev/cpu/0/msr ] || rmmod msr'
  # On Intel, FetchBench ends with every prefetcher on, whatever it found.
  - name: prefetch-control-register
    save: |
      ! grep -q GenuineIntel /proc/cpuinfo || sh /usr/local/share/fetchbench/msr.sh save /dev/cpu
    apply: "true"
    verify: "true"
    restore: sh /usr/local/share/fetchbench/msr.sh restore /dev/cpu $SAVED
benchmarks:
  adjacent:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" adjacent
    output: fetchbench
    seconds: &seconds {measured: 60, modelled: 300}
  stride:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" stride
    output: fetchbench
    seconds: *seconds
  stream:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" stream
    output: fetchbench
    seconds: *seconds
  sms:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" sms
    output: fetchbench
    seconds: *seconds
  dcreplay:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" dcreplay
    output: fetchbench
    seconds: *seconds
  # FetchBench leaves these two for a person to judge from plots, so they end as unsupported.
  parr:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" parr
    output: fetchbench
  pchase:
    run: sh "$ROOT/usr/local/share/fetchbench/run.sh" pchase
    output: fetchbench
