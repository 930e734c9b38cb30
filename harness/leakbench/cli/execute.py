# SPDX-License-Identifier: MIT
"""`leakbench exec`."""

import math
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from leakbench.cli.options import Seed
from leakbench.errors import BadInput


def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- PROGRAM [ARGS]...")],
    machine: Annotated[str, typer.Option(help="The twin machine.")],
    defense: Annotated[str, typer.Option(help="A defense, or a+b.")] = "none",
    seed: Seed = 1,
    cpus: Annotated[int, typer.Option(min=1, max=16, help="vCPUs. Only one is deterministic.")] = 1,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds that it may take.")] = None,
) -> None:
    """Run a static Linux program on a twin, as root; pass on its output and exit status."""
    from leakbench import paths
    from leakbench.build import supply
    from leakbench.catalog.index import Catalog
    from leakbench.formats import elf
    from leakbench.hosts import settings
    from leakbench.hosts.setup import Setup
    from leakbench.plan.jobs import defense_trees
    from leakbench.plan.targets import twin

    catalog = Catalog()
    target = twin(catalog, machine)
    setup = Setup.of(catalog.stack(defense, "--defense"), cpus=cpus)
    if obstacle := target.obstacle(setup, []):
        raise BadInput(f"--defense {defense}: {obstacle}; choose another machine")
    program = Path(
        command[0] if Path(command[0]).exists() else shutil.which(command[0]) or command[0]
    )
    elf.require_static(program, target.arch.name)

    trees = defense_trees(target, setup)
    supply.build([*target.recipes(setup), *trees])
    (paths.cache() / "logs").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        inside = Path("opt", program.name)
        (folder / inside).parent.mkdir()
        shutil.copyfile(program, folder / inside)
        (folder / inside).chmod(0o755)
        console = paths.cache() / "logs" / f"exec-{Path(folder).name}.console.log"
        line = f"exec {setup.launcher('workload')} {shlex.join([f'/{inside}', *command[1:]])}"
        with target.host(setup, seed=seed, console=console) as host:
            host.install([*(tree.output for tree in trees), Path(folder)])
            # The guest ends with the program, which is free to change its settings.
            settings.apply(host, setup.defenses)
            done = host.run(
                settings.ENVIRONMENT + line,
                timeout=timeout or math.inf,
                measure=True,
                on_output=_pass_on,
            )
    console.unlink(missing_ok=True)
    raise typer.Exit(done.status)


def _pass_on(descriptor: int, data: bytes) -> None:
    stream = sys.stdout if descriptor == 1 else sys.stderr
    stream.buffer.write(data)
    stream.flush()
