# SPDX-License-Identifier: MIT
"""`leakbench exec`."""

import math
import signal
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from leakbench.cli.options import Seed
from leakbench.errors import BadInput, LeakbenchError, notice

# As timeout(1) has them.
_TIMED_OUT, _OUR_FAILURE = 124, 125


def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- PROGRAM [ARGS]...")],
    machine: Annotated[str, typer.Option(help="The twin machine.")],
    defense: Annotated[str, typer.Option(help="A defense, or a+b.")] = "none",
    seed: Seed = 1,
    cpus: Annotated[int, typer.Option(min=1, max=16, help="vCPUs. Only one is deterministic.")] = 1,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds that it may take.")] = None,
    copy: Annotated[
        list[Path] | None, typer.Option(help="A file or folder to take in; may be repeated.")
    ] = None,
    fetch: Annotated[
        list[Path] | None, typer.Option(help="A file or folder to bring back; may be repeated.")
    ] = None,
    stdin: Annotated[Path | None, typer.Option(metavar="FILE", help="Its standard input.")] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable; may be repeated.")
    ] = None,
    boot: Annotated[
        list[str] | None, typer.Option(metavar="PARAM", help="For the kernel; may be repeated.")
    ] = None,
) -> None:
    """Run a Linux program on a twin, as root; pass on its output and exit status."""
    from leakbench import paths
    from leakbench.build import supply
    from leakbench.catalog.index import Catalog
    from leakbench.hosts import settings
    from leakbench.hosts.base import TimedOut
    from leakbench.hosts.health import KernelWatch
    from leakbench.hosts.setup import Setup
    from leakbench.plan.jobs import defense_trees
    from leakbench.plan.targets import twin
    from leakbench.tools import guest

    catalog = Catalog()
    target = twin(catalog, machine)
    setup = Setup.of(catalog.stack(defense, "--defense"), cpus=cpus)
    setup = replace(setup, baseline_boot=tuple(" ".join(boot or []).split()))
    if obstacle := target.obstacle(setup, []):
        raise BadInput(f"--defense {defense}: {obstacle}; choose another machine")

    with tempfile.TemporaryDirectory() as folder:
        program = guest.GuestProgram(Path(folder), command, target.arch)
        for path in copy or []:
            program.copy(path)
        for assignment in env or []:
            program.export(assignment)
        if stdin:
            program.read_from(stdin)
        trees = defense_trees(target, setup)
        supply.build([*target.recipes(setup), *trees])
        console = paths.cache() / "logs" / f"exec-{Path(folder).name}.console.log"
        with target.host(setup, seed=seed, console=console) as host:
            host.install([*(tree.output for tree in trees), program.tree])
            settings.apply(host, setup.defenses)
            line = settings.ENVIRONMENT + program.line(setup.launcher("workload"))
            try:
                done = host.run(
                    line, timeout=timeout or math.inf, measure=True, on_output=_pass_on, keep=False
                )
            except TimedOut:
                notice(f"{command[0]} timed out after {timeout:g} s; give it a longer --timeout")
                raise typer.Exit(_TIMED_OUT) from None
            if done.killed:
                notice(_killed(command[0], done.status - 128, machine))
            complaints = []
            try:
                KernelWatch(host, since_boot=True).require_quiet()
            except LeakbenchError as error:
                complaints.append(f"this run is void: {error}")
            try:
                settings.verify(host, setup.defenses)
            except LeakbenchError as error:
                complaints.append(f"{defense} is no longer in force, so this run is void: {error}")
            for path in fetch or []:
                try:
                    guest.fetch(host, path)
                except LeakbenchError as error:
                    complaints.append(str(error))
    console.unlink(missing_ok=True)
    for complaint in complaints:
        notice(complaint)
    raise typer.Exit(done.status or (_OUR_FAILURE if complaints else 0))


def _killed(program: str, number: int, machine: str) -> str:
    if number == signal.SIGILL:
        return (
            f"{program} ran an illegal instruction: a trap of its own, or one that {machine} "
            "lacks; build it for that CPU, and not with -march=native"
        )
    return f"{program} was killed by signal {number}: {signal.strsignal(number)}"


def _pass_on(descriptor: int, data: bytes) -> None:
    stream = sys.stdout if descriptor == 1 else sys.stderr
    stream.buffer.write(data)
    stream.flush()
