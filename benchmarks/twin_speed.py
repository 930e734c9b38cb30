# SPDX-License-Identifier: MIT
"""QEMU's CPU time for the same work with no plugin, an empty one, ours, and its own cache.c."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from leakbench import paths
from leakbench.build import debian, root
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.errors import LeakbenchError
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin import builds, qemu
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan.targets import twin

WORKS = ("loop", "chase", "stream", "xz", "boot")
PEERS = ("none", "empty", "twin", "cache.c")
RATIOS = (("twin", "none"), ("cache.c", "twin"), ("empty", "none"), ("cache.c", "empty"))
# Without our plugin, nothing tells an x86 kernel how fast its timers run. It then spins for
# seconds to calibrate one, so boots compare only on other machines.
BOOT = ("tsc_early_khz=1000000",)


def guest(target: TwinTarget) -> Recipe:
    arch = target.arch
    script = f"""mkdir -p tree/usr && cd tree && cp -a /run/in/xz/usr/. usr
for name in lib lib64; do ln -s usr/$name $name; done
head -c 600000 /run/in/busybox/usr/bin/busybox > input
{arch.cc} {builds.CFLAGS} -static -I/run/in -I/run/in/lib /run/in/guest/init.c \\
    /run/in/lib/shuffle.c -o init
find . | cpio -o -H newc -R 0:0 > /run/out/initramfs
"""
    inputs: dict[str, Path | Recipe] = {
        "guest": Path(__file__).with_name("guest"),
        "agent": builds.sources() / "agent",
        "lib": paths.shipped() / "attacks" / "lib",
        "xz": debian.binaries(arch, ["xz-utils"]),
        "busybox": debian.binaries(arch, ["busybox-static"]),
    }
    return Recipe(f"speed-guest-{arch.name}", script, inputs, ("cpio", *arch.compiler_packages))


def peer_plugin(peer: str) -> Recipe:
    script = """gcc -O2 -shared -fPIC -I/run/in/header/include/plugins \\
    $(pkg-config --cflags glib-2.0) $(find /run/in/source -name '*.c') -o /run/out/twin.so"""
    inputs: dict[str, Path | Recipe] = {"header": builds.plugin_header()}
    if peer == "empty":
        inputs["source/empty.c"] = Path(__file__).with_name("empty_plugin.c")
    else:
        inputs["source"] = debian.source("qemu/backports", members=["contrib/plugins/cache.c"])
    return Recipe("peer-plugin", script, inputs, ("gcc", "libglib2.0-dev", "pkgconf"))


def cpu_seconds(pid: int) -> float:
    """Of a process and its descendants, since QEMU runs under bwrap."""
    total = 0.0
    for task in Path(f"/proc/{pid}/task").iterdir():
        total += int((task / "schedstat").read_text().split()[0]) / 1e9
        total += sum(map(cpu_seconds, map(int, (task / "children").read_text().split())))
    return total


def one_boot(target: TwinTarget, peer: str) -> dict[str, float]:
    machine = target.machine
    plugin = builds.plugin(machine) if peer in ("none", "twin") else peer_plugin(peer)
    root.require(builds.plugin(machine).packages)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as tree:
        console = Path(folder, "console")
        os.mkfifo(console)
        tree.write(qemu.device_tree(machine, 1, 1))
        tree.flush()
        line = qemu.command(
            machine,
            kernel=target.kernel(Setup()).ensure(),
            plugin=plugin.ensure(),
            initramfs=guest(target).ensure(),
            console=console,
            channel=0,
            tree=tree.fileno(),
            seed=1,
            cpus=1,
            boot=BOOT * (peer != "twin" and machine.arch == "x86_64"),
        )
        at = line.index("-plugin")
        if peer != "twin":
            line[at : at + 2] = ["-plugin", "/run/plugin/twin.so"] * (peer != "none")
        process = subprocess.Popen(line, stdin=subprocess.DEVNULL, pass_fds=[tree.fileno()])
        try:
            return follow(console, process.pid)
        finally:
            process.kill()
            process.wait()


def follow(console: Path, pid: int) -> dict[str, float]:
    seconds: dict[str, float] = {}
    said = []
    with console.open(errors="replace") as lines:
        for line in lines:
            said.append(line)
            if line.startswith("done "):
                seconds[line.split()[1]] = cpu_seconds(pid) - sum(seconds.values())
            if "failure" in seconds:
                break
            if seconds.keys() >= {*WORKS}:
                return seconds
    raise LeakbenchError(f"the guest did not finish its work:\n{''.join(said[-20:])}")


def show(name: str, peers: list[str], rounds: int) -> None:
    target = twin(Catalog(), name)
    # In turns, so that drift favours no peer.
    turns = [{peer: one_boot(target, peer) for peer in peers} for _ in range(rounds)]
    ratios = [pair for pair in RATIOS if {*pair} <= {*peers}]
    heads = [name, *peers, *(" / ".join(pair) for pair in ratios)]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for work in WORKS[: -1 if target.arch.name == "x86_64" else None]:
        median = {peer: statistics.median(turn[peer][work] for turn in turns) for peer in peers}
        cells = [f"{median[peer]:.2f} s" for peer in peers]
        cells += [f"{median[slow] / median[fast]:.1f}" for slow, fast in ratios]
        print(f"| {work} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", default="comet-lake")
    parser.add_argument("--peer", action="append", choices=PEERS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    try:
        show(arguments.machine, arguments.peer or [*PEERS], arguments.rounds)
    except LeakbenchError as error:
        sys.exit(str(error))
