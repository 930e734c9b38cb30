# SPDX-License-Identifier: MIT
"""Running an attack that traces, in the Debian root, and naming the instructions it reports."""

import bisect
import json
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from leakbench.build import programs, root
from leakbench.build.arch import Arch
from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError
from leakbench.formats.notes import notes
from leakbench.formats.traces import PLACE, SITE
from leakbench.hosts.base import Completed, TimedOut
from leakbench.plan.job import Job
from leakbench.storage import machine

_VICTIM = f"{programs.BIN}/victim"
_CONTEXT = 2  # lines on each side
_INSTRUCTION = re.compile(rb"(?<= at )0x[0-9a-f]+")


def run(job: Job) -> Completed:
    """Its output gains a note for each address, since the builds may be gone when it is read."""
    (test,), (tracer, victim) = job.tests, job.trees
    script = test.script.replace(f"{programs.BIN}/attacker", f"/run/tracer{programs.BIN}/attacker")
    line = root.command(
        ["sh", "-c", script.replace(f" {_VICTIM}", f" /run/victim{_VICTIM}")],
        read={"/run/tracer": tracer.output, "/run/victim": victim.output},
    )
    try:
        with machine(alone=False):
            done = subprocess.run(
                line, stdin=subprocess.DEVNULL, capture_output=True, timeout=job.patience(test)
            )
    except subprocess.TimeoutExpired:
        raise TimedOut(f"no end after {job.patience(test):.0f} s") from None
    sites = (text for name, text in notes(done.stdout).items() if name.startswith(SITE))
    addresses = {int(word, 16) for text in sites for word in text.split()[2:]}
    addresses |= {int(word, 16) for word in _INSTRUCTION.findall(done.stderr)}
    places = dict(_places(job.target.arch, victim, sorted(addresses))) if addresses else {}
    said = "".join(f"# {PLACE}{at:x}={json.dumps(place)}\n" for at, place in places.items())
    stderr = _INSTRUCTION.sub(lambda found: _brief(places[int(found[0], 16)]), done.stderr)
    return Completed(done.returncode, said.encode() + done.stdout, stderr)


def _brief(place: Mapping[str, object]) -> bytes:
    line = f" ({place['file']}:{place['line']})" if place.get("line") else ""
    return f"{place['symbol']}{line}".encode()


def _binutil(arch: Arch, victim: Recipe, words: list[str], given: str = "") -> list[str]:
    line = root.command(
        [arch.prefix + words[0], *words[1:], f"/run/victim{_VICTIM}"],
        read={"/run/victim": victim.output},
    )
    done = subprocess.run(line, input=given, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise LeakbenchError(f"{words[0]} cannot read the victim: {done.stderr.strip()[-200:]}")
    return done.stdout.splitlines()


def _places(
    arch: Arch, victim: Recipe, addresses: list[int]
) -> Iterator[tuple[int, dict[str, object]]]:
    listed = (
        line.split(" ", 2) for line in _binutil(arch, victim, ["nm", "-nC", "--defined-only"])
    )
    symbols = [(int(at, 16), name) for at, kind, name in listed if kind in "tTwWi"]
    lines = _binutil(arch, victim, ["addr2line", "-fCe"], "".join(f"{a:x}\n" for a in addresses))
    mounts = victim.dependencies()[0].mounts
    for address, function, source in zip(addresses, lines[::2], lines[1::2], strict=True):
        before = bisect.bisect(symbols, address, key=lambda symbol: symbol[0])
        start, name = symbols[before - 1] if before and function != "??" else (0, "")
        place: dict[str, object] = {
            "function": function if name else "?",
            "symbol": f"{name}+{address - start:#x}".removeprefix("+"),
        }
        if found := re.match(r"(.+):([1-9]\d*)", source):
            place |= _source(Path(found[1]), int(found[2]), mounts)
        yield address, place


def _source(inside: Path, line: int, mounts: Mapping[str, Path]) -> dict[str, object]:
    """The file as its owner knows it, and the lines around."""
    inside = inside.resolve()
    mount = next((each for each in (inside, *inside.parents) if str(each) in mounts), None)
    if not mount:
        return {"file": str(inside), "line": line}
    file = mounts[str(mount)] / inside.relative_to(mount)
    kind, *rest = inside.relative_to("/run/in").parts
    name = {"victim": file.parts[-1 - len(rest) :], "made": rest[1:]}.get(kind, rest)
    text = file.read_text(errors="replace").split("\n") if file.is_file() else []
    near = range(max(line - _CONTEXT, 1), min(line + _CONTEXT, len(text)) + 1)
    return {
        "file": "/".join(name),
        "line": line,
        "source": {n: text[n - 1][:200].rstrip() for n in near},
    }
