# SPDX-License-Identifier: MIT
# A kernel with nothing in it but the fragments.
. /run/in/tree.sh

cat kernel/configs/tiny*.config /run/in/config/* > ../wanted.config
# Linux 6.12 gets CONFIG_SYSCTL from this, which newer ones lack, so no fragment can require it.
echo CONFIG_PROC_SYSCTL=y >> ../wanted.config
# Its KVM always has this, and newer ones ask.
echo CONFIG_KVM_IOAPIC=y >> ../wanted.config
KCONFIG_ALLCONFIG=../wanted.config make -s allnoconfig 2>&1 | { grep -v override || :; }
require_fragments
make -s -j"$JOBS" "$(basename "$IMAGE")"
build_only_module
cp "$IMAGE" /run/out/image
cp .config /run/out/config
cp System.map /run/out/
