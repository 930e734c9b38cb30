# SPDX-License-Identifier: MIT
# Sizes for Mastik's buffers. Tests set $SYSROOT to a folder that stands in for /proc and /sys.
pool=${SYSROOT:-}/sys/kernel/mm/hugepages/hugepages-2048kB

llc_kib=$(cat "${SYSROOT:-}/sys/devices/system/cpu/cpu0/cache/index3/size" 2>/dev/null) || llc_kib=0
llc_kib=${llc_kib%K}
# A buffer is twice the LLC, and at least 10 MiB. A demo maps two, and more when a set runs short
# of lines: allow four, and 64 MiB for the program and its libraries.
buffer_kib=$((llc_kib > 5120 ? 2 * llc_kib : 10240))
pages=$((4 * ((buffer_kib + 2047) / 2048) + 32))
