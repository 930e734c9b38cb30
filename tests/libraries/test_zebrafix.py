# SPDX-License-Identifier: MIT
"""Debian's crypto libraries, unchanged, with key generation and signing under ZebraFix."""

import re

import pytest

from leakbench.tools.stores import trace
from library_builds import LIBRARIES, LibraryBuild
from zebrafix_stores import PRIMITIVES, of_data, stores

pytestmark = [pytest.mark.full, pytest.mark.libraries]

# They store addresses, sizes and zeros, and get no register that holds anything else.
RUNTIME = ["libc.so.6:*", "zebrafix_*alloc", "zebrafix_free", "zebrafix_*map", "zebrafix_mutex"]
PASSED = {
    "libsodium": r"# PASS: +\d\d\n# SKIP: +0\n# XFAIL: +0\n# FAIL: +0",
    "mbedtls": r"100% tests passed, 0 tests failed out of 5",
    "bearssl": r"(?s)Test RSA i62 keygen: \.+ done.*Test ECDSA/i31: .* done",
}


@pytest.fixture(scope="module", params=LIBRARIES)
def library(request, tmp_path_factory):
    build = LibraryBuild(request.param, "counter", tmp_path_factory.mktemp(request.param))
    build.run("build")
    return build


def test_its_own_tests_pass(library):
    linked = library.run("build_tests; ZEBRAFIX_REPORT=1 link_tests")
    assert linked.count("fresh stores") > 10
    assert re.search(PASSED[library.name], library.run("check"))


def test_key_generation_and_signing_repeat_no_block_of_data(library):
    program = library.operations()
    symbols = library.run("nm operations").split()
    entries = [name for name in library.run("echo $ZEBRAFIX_ENTRY").split() if name in symbols]
    assert len(entries) >= 3
    found = trace(program, [], entries, allow=RUNTIME)
    assert found.status == 0
    assert found.stores > 10_000
    assert [site for site in found.sites if not site.control and not site.allowed] == []


def test_it_runs_under_valgrind(library):
    library.operations()
    assert library.run("valgrind -q --error-exitcode=1 ./operations") == ""


@pytest.mark.parametrize("library", ["libsodium"], indirect=True)
def test_the_pass_adds_no_branch_or_address_that_depends_on_the_key(library):
    # memcheck follows what malloc() left undefined. gcc's code hides that from the optimiser.
    script = """echo 'void *malloc(long); void *unset(void) { return malloc(32); }' > unset.c
gcc -w -c unset.c
cat > signing.c <<END
#include <sodium.h>
unsigned char *unset(void);
int main(void) {
    unsigned char public[32], secret[64], signature[64];
    crypto_sign_seed_keypair(public, secret, unset());
    crypto_sign_detached(signature, 0, public, 32, secret);
    return CONTROL && signature[0] == 1 && sodium_init();
}
END
for control in 0 1; do
    "$CC" $CFLAGS $INCLUDE -DCONTROL=$control signing.c unset.o "$ARCHIVE" -o signing 2> warnings
    valgrind -q ./signing 2>&1 | grep -c uninitialised || true
done"""
    assert library.run(script).split() == ["0", "1"]


@pytest.mark.parametrize("silent", [None, 16])
@pytest.mark.parametrize("primitive", PRIMITIVES)
def test_the_papers_primitives_repeat_data_only_without_the_pass(primitive, silent):
    assert of_data(stores(primitive, "zebrafix:unused", silent)) > 0
    for defense in ("zebrafix", "zebrafix-dmp"):
        found = stores(primitive, defense, silent)
        assert (found.status, of_data(found)) == (0, 0)
        assert found.stores > 1000
