#!/busybox sh
# SPDX-License-Identifier: MIT
# A guest's first process. Its root is a folder of the host's, which takes the results.
/busybox mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
mount -t 9p -o ro,trans=virtio,cache=loose usr /usr
# Linux turns these off where it has so little memory.
echo madvise > /sys/kernel/mm/transparent_hugepage/enabled

exec < /dev/null
shared=/sys/bus/pci/devices/0000:00:10.0
if [ -e $shared ]; then
    # Through the device's own file, this memory would be uncached.
    exec 0<> /dev/mem
    dd bs=4096 skip=$(($(awk 'NR == 3 { print $1 }' $shared/resource) / 4096)) count=0 2> /dev/null
fi
sh /script > /tmp/.stdout 2> /tmp/.stderr
status=$?
cp /tmp/.stdout /stdout && cp /tmp/.stderr /stderr && echo $status > /status
reboot -f
