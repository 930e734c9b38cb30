# SPDX-License-Identifier: MIT
# What Debian's installer makes of "use entire disk and set up LVM".
make_file_systems() {
    printf 'label: gpt\n,64MiB,U\n,488MiB,L\n,,V\n' | sfdisk -q /dev/vda
    modprobe dm_mod
    vgcreate lab /dev/vda3
    lvcreate -y -Zn -Wn -l 100%FREE -n root lab
    mkfs.ext4 -q -E lazy_itable_init=0 /dev/mapper/lab-root
    mkfs.ext2 -q -L boot /dev/vda2
    mkfs.vfat -n ESP /dev/vda1
    mount /dev/mapper/lab-root /mnt
    mount --mkdir /dev/vda2 /mnt/boot
    mount --mkdir /dev/vda1 /mnt/boot/efi
}

install_loader() {
    cat > /etc/fstab <<END
/dev/mapper/lab-root / ext4 errors=remount-ro 0 1
LABEL=boot /boot ext2 defaults 0 2
LABEL=ESP /boot/efi vfat umask=0077 0 1
END
    printf 'GRUB_TIMEOUT=0\nGRUB_TERMINAL=console\nGRUB_CMDLINE_LINUX="%s"\n' "$OPTIONS" \
        > /etc/default/grub.d/lab.cfg
    grub-install --target=x86_64-efi --no-nvram --force-extra-removable
    update-grub
}
