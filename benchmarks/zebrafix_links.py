# SPDX-License-Identifier: MIT
"""What the pass adds to the time of a link and to the size of a whole library. Measured."""

import statistics
import tempfile
from pathlib import Path

from library_builds import LIBRARIES, LibraryBuild

RUNS = 3
# The paper's table 1.
PRIMITIVES = {
    "Ed25519": ("libsodium", "crypto_sign_ed25519_detached"),
    "SHA-512": ("libsodium", "crypto_hash_sha512"),
    "Base64": ("mbedtls", "mbedtls_base64_decode"),
    "ChaCha20": ("libsodium", "crypto_stream_chacha20_ietf_xor_ic"),
}
WHOLE = '"$CC" -shared -Wl,--whole-archive "$ARCHIVE" -Wl,--no-whole-archive -o whole.so'


def seconds(builds: list[LibraryBuild], step: str) -> list[float]:
    """In turns, so that drift favours neither."""
    timed = f"TIMEFORMAT=%R; time {{ {step}; }} > /dev/null 2>&1"
    turns = [[float(build.run(timed)) for build in builds] for _ in range(RUNS)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def change(before: float, after: float, digits: int) -> str:
    return f"{before:,.{digits}f} to {after:,.{digits}f} ({after / before:.2f}x)"


def main(top: Path) -> None:
    plain = {name: LibraryBuild(name, "off", top / f"{name}-off") for name in LIBRARIES}
    print("| Test program of | Link, s |\n|---|---|")
    for name in LIBRARIES:
        pair = [plain[name], LibraryBuild(name, "counter", top / name)]
        for build in pair:
            build.run("build; build_tests")
        before, after = seconds(pair, "link_tests")
        print(f"| {name} | {change(before, after, 1)} |", flush=True)

    print("\n| Protected | Whole library's code, KB | Link, s |\n|---|---|---|")
    for primitive, (name, entry) in PRIMITIVES.items():
        pair = [plain[name], LibraryBuild(name, "counter", top / entry, entry)]
        pair[1].run("build")
        before, after = seconds(pair, WHOLE)
        text = "size -A whole.so | awk '$1 == \".text\" { print $2 / 1000 }'"
        small, large = (float(build.run(text)) for build in pair)
        print(
            f"| {primitive} | {change(small, large, 0)} | {change(before, after, 1)} |", flush=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
