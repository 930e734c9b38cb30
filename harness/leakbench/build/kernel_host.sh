# SPDX-License-Identifier: MIT
# A kernel for one host: its own config, less the modules that it has not loaded.
. /run/in/tree.sh
export LOCALVERSION=

cp /run/in/host.config .config
# A distribution's keys are not in its source, and debug information only costs time.
scripts/config --set-str LOCALVERSION "-$SUFFIX" --disable LOCALVERSION_AUTO \
    --set-str SYSTEM_TRUSTED_KEYS '' --set-str SYSTEM_REVOCATION_KEYS '' \
    --set-str MODULE_SIG_KEY certs/signing_key.pem --enable MODULE_SIG_ALL \
    --set-str INITRAMFS_SOURCE '' --set-str EXTRA_FIRMWARE '' --disable WERROR \
    --enable DEBUG_INFO_NONE --disable DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT \
    --disable DEBUG_INFO_DWARF4 --disable DEBUG_INFO_DWARF5 --disable DEBUG_INFO_BTF
# Not in a fragment, which would demand them: some processors have no hard lockup detector.
scripts/config --enable SOFTLOCKUP_DETECTOR --enable HARDLOCKUP_DETECTOR
make -s olddefconfig
make -s LSMOD=/run/in/host.modules localmodconfig < /dev/null > /dev/null
scripts/kconfig/merge_config.sh -m .config /run/in/config/* > /dev/null
make -s olddefconfig
require_fragments

make -s -j"$JOBS" "$(basename "$IMAGE")" modules
build_only_module
release=$(make -s kernelrelease)
make -s INSTALL_MOD_PATH=/tmp/installed INSTALL_MOD_STRIP=1 modules_install
rm -f "/tmp/installed/lib/modules/$release/build" "/tmp/installed/lib/modules/$release/source"
mv "/tmp/installed/lib/modules/$release" /run/out/modules
echo "$release" > /run/out/release
install -D -m 644 "$IMAGE" /run/out/boot/image
cp .config /run/out/boot/config

if [ -e /run/in/key ]; then
    sbsign --key /run/in/key --cert /run/in/certificate --output /run/out/boot/image "$IMAGE"
fi
if [ -n "${DEVICE_TREES:-}" ]; then
    make -s -j"$JOBS" dtbs
    cp arch/arm64/boot/dts/broadcom/bcm2711-*.dtb /run/out/boot/
    # The firmware looks for overlays here only if it finds their README.
    install -D -m 644 -t /run/out/boot/overlays arch/arm64/boot/dts/overlays/{README,*.dtb*}
fi
