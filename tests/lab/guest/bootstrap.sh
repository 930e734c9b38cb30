# SPDX-License-Identifier: MIT
# Installs the packages into a tree, as root of a user namespace of its own.
umask 022
mkdir -p tree/{usr/{bin,sbin,lib,lib64},mnt,dev,proc,run/in,run/out}
ln -s usr/{bin,sbin,lib} tree/
[ "$ARCH" != amd64 ] || ln -s usr/lib64 tree/
for deb in /run/in/packages/first/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner -C tree
done

if [ "$ARCH" != "$(dpkg --print-architecture)" ]; then
    # Private to this namespace, which takes Linux 6.7.
    mkdir formats
    mount -t binfmt_misc none formats
    grep -h '^:' "/usr/share/qemu/binfmt.d/qemu-$MACHINE.conf" > formats/register
fi
# First, so that the tree is seen there without the other mounts.
mount --bind tree tree/mnt
for folder in dev proc run/in run/out; do mount --rbind "/$folder" "tree/$folder"; done
# Only one user id is mapped, so fakeroot has to remember the owners.
FAKEROOTDONTTRYCHOWN=1 chroot tree fakeroot-sysv sh -eux /run/in/configure.sh
