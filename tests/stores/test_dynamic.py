# SPDX-License-Identifier: MIT
"""`leakbench stores` on dynamic programs."""

import hashlib
import shutil

import pytest

from leakbench.errors import BadInput

pytestmark = pytest.mark.toolchain

LIBRARY = """volatile long cell[2] __attribute__((aligned(16)));
void toggle(void) { for (int i = 0; i < 10; i++) cell[0] ^= 1; }"""
CALLER = "void toggle(void); KEEP void outer(void) { toggle(); } int main(void) { outer(); }"
SYSTEM_CALLS = """#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    char bytes[32];
    struct stat status;
    struct pollfd random = { open("/dev/urandom", O_RDONLY), POLLIN };
    int file = open("a.c", O_RDONLY);
    assert(getrandom(bytes, 32, 0) == 32 && poll(&random, 1, -1) == 1);
    assert(!fstat(random.fd, &status) && S_ISCHR(status.st_mode));
    assert(!fcntl(random.fd, F_SETFD, FD_CLOEXEC) && read(random.fd, bytes, 32) == 32);
    assert(!stat("a.c", &status) && status.st_size == lseek(file, 0, SEEK_END));
    assert(*(char *)mmap(0, 1, PROT_READ, MAP_PRIVATE, file, 0) == '#');
    assert(sysconf(_SC_PAGESIZE) == 4096 && sysconf(_SC_PHYS_PAGES) > 0);
    assert(!mlock(bytes, 32) && time(0) > 0 && open("new", O_WRONLY | O_CREAT, 0600) < 0);
    assert(writev(1, &(struct iovec){ "done", 4 }, 1) == 4);
    assert(mmap((void *)(1l << 40), 1, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED);
}"""


@pytest.fixture
def link(project, cc):
    def link(flags="", arch="x86_64"):
        (project.folder / "lib").mkdir()
        cc(LIBRARY, "-shared -fPIC", arch, "lib/libtoggle.so")
        cc(CALLER, f"-Llib -ltoggle {flags}", arch)

    return link


def toggles(found):
    return [(s.library, s.function, s.source, s.repeats) for s in found.sites]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_sites_and_functions_in_a_library_have_names(link, traced, arch):
    link("-Wl,-rpath,$ORIGIN/lib", arch)
    for function in ("toggle", "outer"):
        assert ("libtoggle.so", "toggle", "a.c:2", 9) in toggles(traced(function))
    assert traced("toggle", allow=["libtoggle.so:*"]).passed
    assert not traced("toggle", allow=["lib*"]).passed


def test_the_loader_binds_before_the_function_runs(link, traced):
    link("-Wl,-rpath,$ORIGIN/lib,-z,lazy")
    assert traced("outer").stores == 11


def test_a_missing_library_is_named_and_found_through_the_path(project, link, traced, monkeypatch):
    link()
    with pytest.raises(BadInput, match=r"needs libtoggle\.so .* LD_LIBRARY_PATH"):
        traced()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(project.folder / "lib"))
    assert traced("toggle").repeats["other"] == 9


@pytest.mark.parametrize(("tags", "repeats"), [("disable", 9), ("enable", 0)])
def test_the_path_overrides_runpath_and_not_rpath(
    project, cc, link, traced, monkeypatch, tags, repeats
):
    link(f"-Wl,-rpath,$ORIGIN/lib,--{tags}-new-dtags")
    cc(LIBRARY.replace("^=", "+="), "-shared -fPIC", output="libtoggle.so")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(project.folder))
    assert traced("toggle").repeats["other"] == repeats


def test_a_library_that_lacks_a_version_is_named(project, cc, traced):
    for version in ("NEW", "OLD"):
        project.write("versions", f"{version} {{ toggle; }};")
        cc(LIBRARY, "-shared -fPIC -Wl,--version-script=versions", output="libtoggle.so")
        if version == "NEW":
            cc(CALLER, "-L. -ltoggle -Wl,-rpath,$ORIGIN")
    with pytest.raises(BadInput, match=r"needs version NEW, which .*libtoggle\.so lacks"):
        traced()


def test_a_stripped_function_does_not_take_its_neighbours_name(cc, traced):
    hidden = LIBRARY.replace("void toggle", "void before(void) {} static KEEP void inner")
    source = hidden + "void toggle(void) { inner(); }"
    cc(source, "-shared -fPIC -s -fno-toplevel-reorder", output="libtoggle.so")
    cc(CALLER, "-L. -ltoggle -Wl,-rpath,$ORIGIN")
    assert ("libtoggle.so", "?", None, 9) in toggles(traced("toggle"))


def test_a_program_that_needs_the_roots_libc_runs(cc, traced):
    # The function is new in glibc 2.38.
    cc('#include <string.h>\nint main(int n, char **v) { strlcpy(*v, "", n); }', "-pie")
    assert traced("main").stores


def test_a_program_of_this_machine_gives_its_usual_answer(project):
    project.write("data", "words " * 1000)
    done = project.leakbench("stores", shutil.which("sha256sum"), "data")
    assert (done.returncode, "Debian root's" in done.stderr) == (0, False)
    assert hashlib.sha256(b"words " * 1000).hexdigest() in done.stderr
    assert "\nlibc.so.6:" in done.stdout


def test_dlopen_reads_only_the_current_folder(cc, traced, capfd):
    cc(LIBRARY, "-shared -fPIC", output="plugin.so")
    source = """#include <dlfcn.h>
    int main(void) {
        ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "toggle"))();
        return !!dlopen("libm.so.6", RTLD_NOW);
    }"""
    cc(source, "-pie")
    assert ("plugin.so", "toggle", "a.c:2", 9) in toggles(traced("main"))
    assert capfd.readouterr().err.count("dlopen() of libm.so.6 fails here") == 1


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_the_system_calls_of_crypto_libraries_work(cc, traced, capfd, arch):
    cc(SYSTEM_CALLS, "-pie", arch)
    traced("main")
    assert capfd.readouterr().err.endswith("done")
