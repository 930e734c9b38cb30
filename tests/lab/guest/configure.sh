# SPDX-License-Identifier: MIT
# Runs in the new tree. It leaves `system`, a file system that installs itself when booted.
export DEBIAN_FRONTEND=noninteractive HOME=/root
unset SOURCE_DATE_EPOCH
mkdir -p /var/lib/dpkg
touch /var/lib/dpkg/status
ln -sf mawk /usr/bin/awk
printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
cd /run/in/packages
quick='--force-unsafe-io --force-depends --path-exclude=/usr/share/doc/* --path-exclude=/usr/share/locale/*'
dpkg $quick --install first/base-passwd_*.deb
dpkg $quick --install first/*.deb
# The kernel comes last, so that its initramfs is made once.
dpkg $quick --unpack $(ls then/*.deb | grep -v /linux-image-)
dpkg $quick --configure --pending
dpkg $quick --install then/linux-image-*.deb
cp -r upgrade/. /srv
rm /usr/sbin/policy-rc.d /etc/ssh/ssh_host_*

cp -r /run/in/common/. /run/in/own/. /
useradd --create-home --password '*' tester
useradd --create-home --password '*' admin
echo lab > /etc/hostname
echo '127.0.0.1 localhost lab' > /etc/hosts
systemctl enable systemd-networkd.service lab-keys.service lab-up.service

cp /boot/vmlinuz-* /run/out/vmlinuz
cp /boot/initrd.img-* /run/out/initrd
cp /boot/config-* /run/out/config
mke2fs -q -t ext4 -L installer -d /mnt /run/out/system 2G
