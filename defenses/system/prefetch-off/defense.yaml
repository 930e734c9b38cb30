format: 1
name: prefetch-off
summary: Turns every hardware prefetcher off, on all CPUs and for all programs.
stops: [shin, sms, stride-training]
arches: [x86_64, aarch64]
needs: [prefetch-control]
programs:
  prefetchctl: {sources: [prefetchctl.c]}
modules: {aarch64: module}
settings:
  - name: register-driver
    save: '[ -e /dev/cpu/0/msr ] || [ -d /sys/module/cpuactlr ] && echo loaded || echo absent'
    apply: |
      module=/usr/local/lib/modules/cpuactlr.ko
      [ -e /dev/cpu/0/msr ] || [ -d /sys/module/cpuactlr ] ||
          if [ -e $module ]; then insmod $module; else chroot /host /sbin/modprobe msr; fi || exit 77
    verify: prefetchctl save
    restore: '[ $SAVED = loaded ] || rmmod cpuactlr 2> /dev/null || rmmod msr 2> /dev/null || :'
  - name: prefetchers
    save: prefetchctl save
    apply: prefetchctl off
    verify: prefetchctl is-off
    restore: prefetchctl restore $SAVED
