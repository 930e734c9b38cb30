# SPDX-License-Identifier: MIT
# Kernels lie on the EFI system partition, and shim starts Debian's signed systemd-boot.
make_file_systems() {
    printf 'label: gpt\n,512MiB,U\n,,L\n' | sfdisk -q /dev/vda
    mkfs.ext4 -q -E lazy_itable_init=0 -L root /dev/vda2
    mkfs.vfat -F 32 -n ESP /dev/vda1
    mount /dev/vda2 /mnt
    mount --mkdir /dev/vda1 /mnt/boot/efi
}

install_loader() {
    cat > /etc/fstab <<END
LABEL=root / ext4 errors=remount-ro 0 1
LABEL=ESP /boot/efi vfat umask=0077 0 1
END
    echo "root=LABEL=root ro quiet $OPTIONS" > /etc/kernel/cmdline
    export SYSTEMD_RELAX_ESP_CHECKS=1
    bootctl install --no-variables
    release=$(ls /usr/lib/modules)
    kernel-install add "$release" "/boot/vmlinuz-$release" "/boot/initrd.img-$release"
    cp /usr/lib/shim/shimx64.efi.signed /boot/efi/EFI/BOOT/BOOTX64.EFI
    cp /usr/lib/systemd/boot/efi/systemd-bootx64.efi.signed /boot/efi/EFI/BOOT/grubx64.efi
}
