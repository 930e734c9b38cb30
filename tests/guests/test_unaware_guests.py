# SPDX-License-Identifier: MIT
"""Guests that know nothing of CATalyst, and that we did not write, on a host that has it on."""

import hashlib

import pytest

import debug_kernel
import outside
from leakbench.build import debian, guests
from leakbench.build import kernel as linux
from leakbench.build.recipe import Recipe
from leakbench.hosts.health import KernelWatch

pytestmark = [pytest.mark.guests, pytest.mark.full]
# set_memory_region_test outlasts its time limit under KASAN, with CATalyst off too.
KVM_TESTS = (
    "demand_paging_test -b 4M",
    "kvm_page_table_test -b 4M",
    "x86_64/cpuid_test",
    "x86_64/fix_hypercall_test",
    "x86_64/kvm_pv_test",
    "x86_64/sync_regs_test",
    "x86_64/userspace_io_test",
)
BOOT_DEBIAN = """mkdir -p /tmp/root && cd /tmp/root && cp /usr/bin/busybox . && cat > init <<'END'
#!/busybox sh
/busybox uname -v
/busybox seq 20000 | /busybox sha256sum
/busybox reboot -f
END
chmod +x init && find . | cpio -o -H newc > ../initramfs
qemu-system-x86_64 -nodefaults -no-reboot -display none -serial stdio -accel kvm -m 256 \
    -cpu host,-svm -kernel /boot/vmlinuz-* -initrd ../initramfs \
    -append 'console=ttyS0 quiet no_timer_check panic=-1 reboot=t' < /dev/null"""


def booted(defense, folder, trees):
    machine = debug_kernel.CATALOG.machines["fictional-haswell"]
    image = debug_kernel.debug("haswell-ep")
    trees = [*guests.trees(image, []), *trees]
    return debug_kernel.booted(machine, image, defense, folder / "console", trees=trees, cpus=2)


def kvm_selftests():
    programs = " ".join(f"/run/work/built/{each.split()[0]}" for each in KVM_TESTS)
    script = f"""tar -xf /usr/src/{linux.SOURCE_PACKAGE}.tar.xz --strip-components=1 --wildcards \\
    --no-wildcards-match-slash '*/Makefile' '*/scripts' '*/tools' '*/include' '*/usr' '*/arch/x86'
make -s -j$JOBS headers
mkdir -p built /run/out{outside.FOLDER}
make -s -j$JOBS -C tools/testing/selftests/kvm OUTPUT=/run/work/built {programs}
cd built && strip {programs}
find . -type f -executable | xargs cp --parents -t /run/out{outside.FOLDER}
"""
    packages = (linux.SOURCE_PACKAGE, "gcc", "libc6-dev", "make", "rsync", "xz-utils")
    return Recipe("kvm-selftests", script, {}, packages, parallel=True)


def debians_kernel():
    script = f"""{debian.private_apt("amd64", "deb")}
apt-get download $(apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ {{ print $2 }}')
for deb in *.deb; do dpkg-deb -x "$deb" tree; done
install -D -t /run/out/boot tree/boot/vmlinuz-*
"""
    return Recipe("debians-kernel", script, network=True)


def test_debians_kernel_boots_and_computes(tmp_path):
    with booted("catalyst", tmp_path, [debians_kernel()]) as host:
        pinning = host.run("catalyst-selftest 'code moves'", timeout=600, measure=True)
        assert b"\nok 1 " in pinning.stdout
        text = host.run(BOOT_DEBIAN, timeout=1800).stdout.decode()
        KernelWatch(host, since_boot=True).require_quiet()
    numbers = "".join(f"{number}\n" for number in range(1, 20001))
    assert "Debian" in text
    assert hashlib.sha256(numbers.encode()).hexdigest() in text


def test_kvms_own_selftests_pass_as_with_catalyst_off(tmp_path):
    def passed(defense):
        with booted(defense, tmp_path, [kvm_selftests()]) as host:
            found = {each: outside.passes(host, f"./{each}") for each in KVM_TESTS}
            KernelWatch(host, since_boot=True).require_quiet()
        print(defense, *(text[-500:] for _, text in found.values()), sep="\n")
        return {each for each, (good, _) in found.items() if outside.WHOLE in good}

    assert passed("catalyst") == passed("none") == set(KVM_TESTS)
