# SPDX-License-Identifier: MIT
"""`leakbench toolchain zebrafix`: its compiler as CC on this machine, outside the Debian root."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from leakbench.build import debian
from leakbench.build.recipe import Recipe

pytestmark = pytest.mark.toolchain

SOURCES = {
    "mix.c": """#include <zebrafix.h>
static unsigned long state[4];
ZEBRAFIX unsigned long mix(unsigned long x)
{
	for (int i = 0; i < 4; i++)
		state[i] += x * (i + 1);
	return state[x & 3];
}
""",
    "main.c": """#include <stdio.h>
unsigned long mix(unsigned long x);
int main(int argc, char **argv)
{
	(void)argv;
	printf("mixed %lu\\n", mix(argc));
}
""",
}
DEBIAN = (
    "-g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=$PWD=. "
    "-fstack-protector-strong -fstack-clash-protection -Wformat -Werror=format-security "
    "-Wdate-time -D_FORTIFY_SOURCE=2"
)
UBUNTU = (
    DEBIAN.replace("SOURCE=2", "SOURCE=3")
    + " -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -flto=auto -ffat-lto-objects"
)
LDFLAGS = "-Wl,-z,relro -Wl,-z,now -Wl,-Bsymbolic-functions"
SODIUM_TESTS = "shorthash sign secretbox"
PROTECTED = "zebrafix: fresh stores"


def export(defense: str, folder: Path, **env: str) -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "leakbench", "toolchain", defense, str(folder)]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | env)


class Shell:
    """Commands on this machine, with the compiler as $CC and its folder as $TOOLS."""

    def __init__(self, tools: Path, folder: Path) -> None:
        self.folder = folder
        self.env = {"PATH": os.environ["PATH"], "ZEBRAFIX_REPORT": "1"}
        self.env |= {"TOOLS": str(tools), "CC": str(tools / "zebrafix-cc")}

    def __call__(self, script: str, *, works: bool = True) -> str:
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == works, done.stdout[-4000:]
        return done.stdout

    def protects(self, script: str) -> None:
        assert PROTECTED in self(script)
        assert self("./a.out") == "mixed 2\n"


@pytest.fixture(scope="module")
def tools(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """Moved, so that nothing can depend on where it was made, and to an awkward name."""
    top = tmp_path_factory.mktemp("exported")
    done = export("zebrafix", top / "first")
    assert (done.returncode, shlex.split(done.stdout)) == (0, [f"{top}/first/zebrafix-cc"]), done
    yield (top / "first").rename(top / "my tools")
    shutil.rmtree(top)


@pytest.fixture
def sh(tools: Path, tmp_path: Path) -> Shell:
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    return Shell(tools, tmp_path)


@pytest.fixture
def linked(sh: Shell) -> Shell:
    """Build systems split CC at spaces, so they get a link to it."""
    link = sh.folder / "zebrafix-cc"
    link.symlink_to(sh.env["CC"])
    sh.env["CC"] = str(link)
    return sh


def need(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"this machine has no {missing[0]}")


@pytest.mark.parametrize(
    "script",
    [
        '"$CC" mix.c main.c',
        '"$CC" -O2 -static mix.c main.c',
        '"$CC" -O2 -- mix.c main.c',
        '"$CC" -O2 main.c -x c - <mix.c',
        '"$CC" -O2 -S mix.c; "$CC" mix.s main.c',
        '"$CC" -fPIC -shared mix.c -o libmix.so; "$CC" main.c ./libmix.so',
        'ln -s "$CC" cc; PATH=$PWD:$PATH cc mix.c main.c',
        'echo mix.c main.c >words; "$CC" @words',
        'unset ZEBRAFIX_REPORT; cp mix.c "a b.c"; echo \'--zebrafix-report "a b.c"\' >words\n'
        '"$CC" @words main.c',
        *(
            f'"$CC" -Werror {flags} -c *.c; "$CC" -Werror {flags} {LDFLAGS} *.o'
            for flags in (DEBIAN, UBUNTU)
        ),
        '"$CC" -fno-lto -fuse-ld=bfd -Wl,--no-fat-lto-objects mix.c main.c',
    ],
)
def test_each_way_to_call_a_compiler_gives_a_protected_program(sh: Shell, script: str) -> None:
    sh.protects(script)


@pytest.mark.parametrize("prefix", ["", '"$TOOLS"/zebrafix-'])
def test_archives_work_with_our_tools_and_with_the_systems(sh: Shell, prefix: str) -> None:
    assert sh(f'"$CC" -O2 -c mix.c; {prefix}ar rcS mix.a mix.o; {prefix}ranlib mix.a') == ""
    assert "mix in mix.o" in sh(f"{prefix}nm --print-armap mix.a")
    assert " T mix\n" in sh(f"{prefix}nm mix.o")
    sh.protects('"$CC" main.c mix.a')


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("--version", "clang version 19"),
        ("-v", "clang version 19"),
        ("-dumpmachine", "-linux-gnu"),
        ("-Wl,--version", "LLD 19"),
        ("-E -dM - ", "#define __ZEBRAFIX__"),
        ("-M main.c", "/usr/include/stdio.h"),
        ("-MM mix.c", "mix.o: mix.c\n"),
        ("-MD -MP -MF deps -c mix.c; cat deps", "mix.o: mix.c"),
        ("-x c-header main.c -o main.pch; ls", "main.pch"),
    ],
)
def test_it_answers_a_build_systems_questions(sh: Shell, arguments: str, answer: str) -> None:
    said = sh(f'"$CC" {arguments}')
    assert answer in said
    assert "warning:" not in said
    assert not (sh.folder / "a.out").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('"$CC"', "no input files"),
        ('echo "--zebrafix-report \'" >words; "$CC" @words', "cannot read the options in words"),
        ('"$CC" -c mix.c; "$CC" --zebrafix-mode=off main.c mix.o', "a link in mode off cannot"),
        ('"$CC" -c mix.c; gcc main.c mix.o', "zebrafix_protect_caller"),
    ],
)
def test_a_mistake_gives_no_program(sh: Shell, script: str, message: str) -> None:
    assert message in sh(script, works=False)


def test_another_missing_symbol_is_not_blamed_on_the_mode(sh: Shell) -> None:
    assert "mode off" not in sh('"$CC" --zebrafix-mode=off main.c', works=False)


def test_it_compiles_against_this_machines_c_library(sh: Shell) -> None:
    minor = sh("echo __GLIBC_MINOR__ | \"$CC\" -E -P -include features.h - | tr -d '\\n'")
    assert os.confstr("CS_GNU_LIBC_VERSION") == f"glibc 2.{minor}"


def test_it_loads_no_library_of_this_machine(sh: Shell) -> None:
    """Another system may have none that fits."""
    for program in ("llvm/bin/clang-19", "llvm/bin/ld.lld-19", "zebrafix-ar", "zebrafix-nm"):
        loaded = sh(f'LD_DEBUG=libs LD_PRELOAD=libm.so.6 "$TOOLS/{program}" --version')
        ours = loaded[loaded.index("find library=libLLVM") :]
        started = [line for line in ours.splitlines() if "calling init:" in line]
        assert started
        assert [line for line in started if sh.env["TOOLS"] not in line] == []


def test_an_update_gives_the_mode_of_the_defense_named(tmp_path: Path) -> None:
    sh = Shell(tmp_path / "tools", tmp_path)
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    # Stands in for the linker, to show the mode that the pass would see.
    show = 'printf \'#!/bin/sh\\necho "<$ZEBRAFIX_MODE>"\' >"$TOOLS/zebrafix-ld"; "$CC" main.c'
    for defense, mode in (("zebrafix-dmp", "dmp"), ("zebrafix", "")):
        assert export(defense, tmp_path / "tools").returncode == 0
        sh.protects('"$CC" -O2 mix.c main.c')
        assert sh(show) == f"<{mode}>\n"
        assert sh('ZEBRAFIX_MODE=counter "$CC" main.c') == "<counter>\n"
    shutil.rmtree(tmp_path / "tools")


def test_a_machine_without_c_headers_is_told_what_to_install(tmp_path: Path) -> None:
    done = export("zebrafix", tmp_path / "tools", CCC_OVERRIDE_OPTIONS=f"+--sysroot={tmp_path}")
    assert done.returncode == 2
    assert "apt-get install gcc libc6-dev" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_make_needs_only_cc(linked: Shell) -> None:
    need("make")
    (linked.folder / "Makefile").write_text("a.out: main.o mix.a(mix.o)\n\t$(CC) main.o mix.a\n")
    linked.protects("make")


@pytest.mark.parametrize(
    "option", ["BUILD_SHARED_LIBS=OFF", "CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]
)
def test_cmake_needs_only_cc(sh: Shell, option: str) -> None:
    need("cmake", "make")
    (sh.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(mix C)\nadd_library(mix mix.c)\n"
        "add_executable(a.out main.c)\ntarget_link_libraries(a.out mix)\n"
    )
    sh('ln -s "$TOOLS" tools')
    assert "identification is Clang 19" in sh(f"CC=$PWD/tools/zebrafix-cc cmake -D{option} .")
    sh.protects("make")


@pytest.mark.full
@pytest.mark.libraries
def test_libsodium_builds_under_autotools(linked: Shell) -> None:
    need("make")
    prepared = Recipe(
        "libsodium-configure",
        "cp -r /run/in/source/. /run/out && cd /run/out && autoreconf --force --install",
        {"source": debian.source("libsodium")},
        ("autoconf", "automake", "libtool"),
    )
    linked(f"cp -a {shlex.quote(str(prepared.ensure()))} source")
    linked.env["ZEBRAFIX_ENTRY"] = "crypto_shorthash_siphash24"
    assert re.search(r"parse .* output from .* object\.\.\. ok", linked("cd source; ./configure"))
    reported = "in crypto_shorthash_siphash24: zebrafix:"
    assert reported in linked("make -C source/src -j2")
    for flags in ("", "-all-static"):
        tests = f"make -C source/test/default clean check TESTS='{SODIUM_TESTS}'"
        said = linked(f"{tests} check_PROGRAMS='{SODIUM_TESTS}' LDFLAGS={flags}")
        assert "# PASS:  3" in said
        # A shared library was protected in its own link.
        assert (reported in said) == bool(flags)


@pytest.mark.full
@pytest.mark.libraries
@pytest.mark.parametrize("shared", ["ON", "OFF"])
def test_cjson_builds_under_cmake_and_passes_its_tests(linked: Shell, shared: str) -> None:
    need("cmake", "make")
    source = shlex.quote(str(debian.source("cjson").ensure()))
    linked.env["ZEBRAFIX_ENTRY"] = "cJSON_Minify"
    linked(f"cmake -S {source} -B build -DBUILD_SHARED_LIBS={shared}")
    assert PROTECTED in linked("make -C build -j2")
    assert "100% tests passed" in linked("cd build; ctest")
