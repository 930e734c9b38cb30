# SPDX-License-Identifier: MIT
"""Where a real CPU may run other code than the emulated one, which lacks recent extensions."""

import re
from collections.abc import Iterator

from leakbench.tools.verifier.binary import UNKNOWN, Binary
from leakbench.tools.verifier.emulation import Emulation, Place

# Instructions that the emulated CPU does not offer, as objdump prints them.
_EXTENSIONS = {
    "x86_64": re.compile(
        r":\t(?:v\w+ .*%[xyz]mm|sha1|sha256|gf2p8|mulx|ad[co]x|rorx|andn |s[ah][lr]x|pdep|pext "
        r"|bzhi|bextr|bls[imr]|movbe)"
    ),
    "aarch64": re.compile(
        r":\t(?:aes|sha1|sha256|sha512|sm[34]|eor3|rax1|xar|bcax|crc32|[su]dot|pmull2?\t\w+\.1q"
        r"|\w+\t\{?z\d+\.)"
    ),
}
# glibc chooses only through IFUNCs. In a static program, its code is told by name.
_GLIBC_FILE = re.compile(r"ld-linux.*|lib[cm]\.so\.6")
_GLIBC_VARIANT = re.compile(
    r"_dl_\w+|__(mem|str|stp|wc[sp]|wmem|rawmem)\w+_(avx|evex|sve|a64fx)\w*"
)
# libgcc asks in nearly every arm64 program, for its own atomics and its unwinder.
_LIBGCC_ASKERS = {"init_have_lse_atomics", "init_have_sme"}
# No variant of these stores anything that depends on the CPU.
_SAME_STORES = re.compile(
    r"bcmp|w?mem(cmp|r?chr)|rawmemchr|(str|wcs)(n?len|n?cmp|r?chr|chrnul|n?casecmp(_l)?)"
    r"|time|gettimeofday"
)


def ifunc_name(run: Emulation, function: Place) -> str:
    """The name under which programs call a function that a resolver chose."""
    return min(_names(run, function), key=lambda name: (name[0] == "_", name), default=UNKNOWN)


def dispatched(run: Emulation) -> Iterator[tuple[Binary, str | None]]:
    """The IFUNCs that counted, then the files that choose in their own way, without a name."""
    for function in {choice.function for choice in run.choices if choice.counted}:
        if not any(map(_SAME_STORES.fullmatch, _names(run, function))):
            yield function[0], ifunc_name(run, function)
    files = [each for each in run.binaries if not _GLIBC_FILE.fullmatch(each.library or "")]
    askers = _askers(run).intersection(files)
    for binary in run.counted.intersection(files) if askers else ():
        # A file that asks may choose another file's code.
        if _has_extensions(binary) or (binary in askers and any(map(_has_extensions, files))):
            yield binary, None


def _names(run: Emulation, function: Place) -> set[str]:
    resolvers = (choice.resolver for choice in run.choices if choice.function == function)
    names = set()
    for binary, address in resolvers:
        names |= {each.name for each in binary.symbols if each.ifunc and each.address == address}
    return names


def _askers(run: Emulation) -> set[Binary]:
    program = run.binaries[0]
    found = {file for file, at in run.askers if not _LIBGCC_ASKERS & file.names_around(at)}
    # Without symbols, calls of getauxval() cannot be seen.
    if program.arch.name == "aarch64" and program.stripped and len(run.binaries) == 1:
        found.add(program)
    return found


def _has_extensions(binary: Binary) -> bool:
    own = (text for name, text in binary.disassembly if not _GLIBC_VARIANT.fullmatch(name))
    # A file without a section table gives no disassembly, and may have anything.
    return not binary.disassembly or any(map(_EXTENSIONS[binary.arch.name].search, own))
