# SPDX-License-Identifier: MIT
# What Debian's installer makes of "use entire disk".
make_file_systems() {
    printf 'label: gpt\n,64MiB,U\n,,L\n' | sfdisk -q /dev/vda
    mkfs.ext4 -q -E lazy_itable_init=0 -L root /dev/vda2
    mkfs.vfat -n ESP /dev/vda1
    mount /dev/vda2 /mnt
    mount --mkdir /dev/vda1 /mnt/boot/efi
}

install_loader() {
    cat > /etc/fstab <<END
LABEL=root / ext4 errors=remount-ro 0 1
LABEL=ESP /boot/efi vfat umask=0077 0 1
END
    printf 'GRUB_TIMEOUT=0\nGRUB_TERMINAL=console\nGRUB_CMDLINE_LINUX="%s"\n' "$OPTIONS" \
        > /etc/default/grub.d/lab.cfg
    grub-install --target=arm64-efi --no-nvram --removable
    update-grub
}
