#!/bin/sh -ex
# SPDX-License-Identifier: MIT
# The installer: it copies the running system to the first disk, and makes that bootable.
export PATH=/usr/sbin:/usr/bin DM_DISABLE_UDEV=1
OPTIONS=$* # for the kernel of the installed system
export OPTIONS
. /usr/local/lib/lab/layout.sh
mount -t tmpfs tmpfs /tmp
make_file_systems
cp -ax /. /mnt
for folder in dev proc sys; do mount --bind /$folder /mnt/$folder; done
mount -t tmpfs tmpfs /mnt/run
# Those of udev's links by which loaders' tools decide to name a disk by its UUID.
mkdir -p /dev/disk/by-uuid
for part in /dev/vda?; do ln -sf "$part" "/dev/disk/by-uuid/$(blkid -s UUID -o value "$part")"; done
chroot /mnt sh -exc '. /usr/local/lib/lab/layout.sh; install_loader'
umount -R /mnt
echo 'lab guest: installed'
reboot -ff
