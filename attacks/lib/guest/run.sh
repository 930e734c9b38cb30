#!/bin/sh
# SPDX-License-Identifier: MIT
# leakbench-guest [OPTION...] SCRIPT: runs a script in a KVM guest with one CPU, and passes on its
# output and exit status. The guest sees this /usr, and cannot write to it.
#   --mailbox     the script's standard input is the same memory as ours
#   --unchecked   does not first check that the guest's defenses are on
#   --undefended  boots it without them, as an attacker who owns the guest would
set -eu
ours=/usr/local/share/guest
mailbox= check=$(cat $ours/check) defenses=$(cat $ours/boot)
while [ $# -gt 1 ]; do
    case $1 in
    --mailbox)
        mailbox="-object memory-backend-file,id=mailbox,mem-path=/proc/self/fd/0,share=on"
        mailbox="$mailbox,size=$(stat -Lc %s /proc/self/fd/0) -device ivshmem-plain,memdev=mailbox,addr=10" ;;
    --unchecked) check= ;;
    --undefended) check= defenses= ;;
    *) echo "leakbench-guest has no option $1" >&2; exit 2 ;;
    esac
    shift
done
[ -w /dev/kvm ] || { echo "there is no /dev/kvm; turn virtualisation on in the firmware" >&2; exit 77; }

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cd "$root"
mkdir dev proc sys tmp usr
ln -s usr/bin usr/sbin usr/lib usr/lib64 .
cp -r /etc /usr/bin/busybox $ours/init .
{ export -p; printf 'cd /tmp\n%s\n%s\n' "$check" "$1"; } > script

# The clock is the host's own counter, so that a guest's times compare with the host's.
boot="console=ttyS0 quiet nokaslr tsc=reliable clocksource=tsc no_timer_check oops=panic panic=-1"
boot="$boot reboot=t root=root rw rootfstype=9p rootflags=trans=virtio init=/init $defenses"
qemu-system-x86_64 -nodefaults -no-user-config -no-reboot -display none -serial file:console \
    -accel kvm -machine pc,acpi=off,smm=off -cpu host,host-cache-info=on,topoext=on,-svm,-vmx \
    -m 256 -kernel $ours/image -append "$boot" $mailbox \
    -virtfs local,path=.,mount_tag=root,security_model=none \
    -virtfs local,path=/usr,mount_tag=usr,security_model=none,readonly=on 2> vmm ||
    { cat vmm >&2; exit 1; }

if [ ! -s status ] || grep -qE 'WARNING:|BUG:' console; then
    cat console >&2
    echo "the guest's kernel failed: $(grep -m1 -E 'WARNING:|BUG:|panic' console)" >&2
    exit 1
fi
cat stdout
cat stderr >&2
exit "$(cat status)"
