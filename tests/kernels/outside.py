# SPDX-License-Identifier: MIT
"""The kernel's own selftests and stress-ng: building them, choosing them and running them."""

import re

from leakbench.build import debian
from leakbench.build import kernel as linux
from leakbench.build.recipe import Recipe

FOLDER = "/opt/selftests"
WHOLE = "exit status 0"
_LIBRARIES = ("libcap-dev", "libnuma-dev")
SET_UP = """set -e
mount -t debugfs none /sys/kernel/debug
echo 32 > /proc/sys/vm/nr_hugepages
mkswap /dev/ram0 && swapon /dev/ram0
echo 10000 > /sys/kernel/mm/ksm/pages_to_scan
echo 1 > /sys/kernel/mm/ksm/run
echo devices > /sys/power/pm_test"""
BOOT = ("brd.rd_nr=1", "brd.rd_size=131072", "numa_balancing=enable", "suspend.pm_test_delay=0")

# Under KASAN and emulation the rest of mm takes minutes each or needs gigabytes, as does _SLOW.
_MM = """gup_longterm hugepage-mremap hugetlb-madvise madv_populate
    map_fixed_noreplace map_populate mdwe_test memfd_secret mkdirty mlock2-tests mrelease_test
    mremap_dontunmap mseal_test pkey_sighandler_tests_32 pkey_sighandler_tests_64"""
_SLOW = ("x86/ldt_gdt_32", "x86/ldt_gdt_64", "x86/syscall_numbering_64")
# Those of a line run at the same time.
_STRESSORS = (
    "cache flushcache icache mprotect pkey ptrace sigsegv sigtrap",
    "fault mmap mremap userfaultfd vm-rw vm-splice",
    "affinity fork io-uring pthread switch vfork",
    "cpu-online switch",
)
_SMALL = "--pathological --cache-level 1 --mmap-madvise --pthread-max 8"
_SMALL += " --mmap-bytes 1m --mremap-bytes 1m --userfaultfd-bytes 1m --vm-rw-bytes 1m"


def selftests(arch):
    x86 = arch.name == "x86_64"
    targets = "mm ptrace breakpoints" + " x86 resctrl" * x86
    libraries = "/run/in/libraries/usr"
    # Debian's gcc-multilib, which has the link for <asm/>, conflicts with the cross compilers.
    cc = f"{arch.cc} -idirafter {libraries}/include -idirafter /usr/include/{arch.triple}"
    cc += f" -L{libraries}/lib/{arch.triple}"
    script = f"""tar -xf /usr/src/{linux.SOURCE_PACKAGE}.tar.xz --strip-components=1 --wildcards \\
    --no-wildcards-match-slash '*/Makefile' '*/scripts' '*/tools' '*/include' '*/usr' \\
    '*/arch/{arch.kernel}' '*/mm/gup_test.h' '*/lib/test_hmm_uapi.h'
export ARCH={arch.kernel} CROSS_COMPILE={arch.prefix}
make -s -j$JOBS headers
for target in {targets}; do
    mkdir -p /run/out{FOLDER}/$target
    make -s -j$JOBS -C tools/testing/selftests/$target CC='{cc} -s -w' \\
        ARCH={arch.name if x86 else arch.kernel} OUTPUT=/run/out{FOLDER}/$target
done
find /run/out -name '*.o' -delete
mkdir -p /run/out/usr/lib
ln -s ../lib32/ld-linux.so.2 /run/out/usr/lib/
"""
    packages = [linux.SOURCE_PACKAGE, "gcc", "make", "rsync", "xz-utils", *arch.compiler_packages]
    packages += ["gcc-14-multilib"] * x86
    inputs = {"libraries": debian.binaries(arch, _LIBRARIES, development=True)}
    return Recipe(f"linux-selftests-{arch.name}", script, inputs, tuple(packages), parallel=True)


def trees(arch):
    packages = ["stress-ng", "libcap2", "libnuma1", "libgcc-s1"]
    packages += ["libc6-i386", "lib32gcc-s1"] * (arch.name == "x86_64")
    return [debian.binaries(arch, packages), selftests(arch)]


def commands(arch):
    built = selftests(arch).ensure() / FOLDER[1:]
    programs = sorted(str(each.relative_to(built)) for each in built.glob("*/*"))
    wanted = [f"mm/{name}" for name in _MM.split()]
    chosen = [
        # Its own suspend needs an alarm clock, which these boards lack.
        each + " -n" * each.endswith("suspend_test")
        for each in programs
        if each in wanted or not each.startswith(("mm/", *_SLOW))
    ]
    stress = [
        f"stress-ng --temp-path /tmp --verify -t 1 {_SMALL} "
        + " ".join(f"--{name} 2" for name in names.split())
        for names in _STRESSORS
    ]
    return ["sh -c 'echo freeze > /sys/power/state'", *chosen, *stress]


def passes(host, command):
    """The names of what passed: the command as a whole, and each line of its TAP."""
    # A test may leave processes behind, and they would hold the pipes open.
    script = f"cd {FOLDER}; timeout -s KILL 30 {command} > /tmp/said 2>&1; status=$?\n"
    # The guest's clock can be ten times slower than ours.
    done = host.run(script + "cat /tmp/said; exit $status", timeout=1200)
    text = done.stdout.decode(errors="replace")
    good = re.findall(r"^ok \d+ (?!.*# SKIP)(.*)", text, re.MULTILINE)
    # Addresses and counts differ from run to run.
    names = {re.sub(r"0x[\da-f]+|\d+", "N", name) for name in good}
    return names | ({WHOLE} if done.status == 0 else set()), text
