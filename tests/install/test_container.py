# SPDX-License-Identifier: MIT
"""The Containerfile's steps and its mode, in a Debian 13 chroot with a container's capabilities."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(os.geteuid() != 0, reason="only root can set up the chroot"),
]

# Those that Docker and Podman both grant by default, less SYS_CHROOT and others that we can spare.
CAPABILITIES = "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid"
ENTER = f"""root=$1 folder=$2; shift 2
mount -t proc proc "$root/proc"
mount --rbind -o ro /sys "$root/sys"
for name in null zero random urandom; do mount --bind /dev/$name "$root/dev/$name"; done
exec chroot "$root" setpriv --bounding-set={CAPABILITIES} env -C "$folder" -i "$@"
"""
PYTHON = "/opt/leakbench/bin/python"


class Image:
    def __init__(self, root):
        self.root, self.workdir = root, "/"
        self.env = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "PIP_COMPILE": "false"}
        for name in ("http_proxy", "https_proxy", "no_proxy", "PIP_INDEX_URL"):
            self.env |= {name: os.environ[name]} if name in os.environ else {}

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def line(self, *argv):
        # No PID namespace: it would end stray processes, and that is for leakbench to do.
        variables = [f"{name}={value}" for name, value in self.env.items()]
        enter = ["unshare", "--mount", "sh", "-ec", ENTER, "sh", self.root, self.workdir]
        return [*enter, *variables, *argv]

    def run(self, *argv, status=0):
        done = subprocess.run(self.line(*argv), capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def processes(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "root").samefile(self.root):
                    found.append((process / "comm").read_text().strip())
        return found

    def bootstrap(self):
        line = ["mmdebstrap", "--quiet", "--variant=minbase", "--skip=output/dev", "trixie"]
        subprocess.run([*line, self.root], check=True)
        for name in ("null", "zero", "random", "urandom"):
            self.path(f"/dev/{name}").unlink(missing_ok=True)
            self.path(f"/dev/{name}").touch()
        shutil.copy("/etc/hosts", self.path("/etc/hosts"))
        if certificates := ssl.get_default_verify_paths().cafile:
            shutil.copy(certificates, self.path("/etc/outside.crt"))
            self.env["PIP_CERT"] = "/etc/outside.crt"
        # Debian's image has its sources in this form.
        listing = self.path("/etc/apt/sources.list")
        stanzas = [
            "Types: {}\nURIs: {}\nSuites: {}\nComponents: main\n".format(*line.split())
            for line in listing.read_text().splitlines()
        ]
        self.path("/etc/apt/sources.list.d/debian.sources").write_text("\n".join(stanzas))
        listing.unlink()

    def build(self, context):
        text = (context / "Containerfile").read_text().replace("\\\n", "")
        ignore = (context / ".containerignore").read_text().splitlines()
        sent = [line[1:] for line in ignore if line.startswith("!")]
        for step in text.splitlines():
            match step.split(maxsplit=1):
                case ["FROM", "debian:13"]:
                    self.bootstrap()
                case ["RUN", script]:
                    self.run("sh", "-c", script)
                case ["COPY", paths]:
                    source, target = paths.split()
                    self.path(target if source == "." else f"{target}/..").resolve().mkdir(
                        parents=True, exist_ok=True
                    )
                    names = sent if source == "." else [source]
                    subprocess.run(["cp", "-a", *names, self.path(target)], cwd=context, check=True)
                case ["ENV", assignment]:
                    self.env.update([assignment.split("=", 1)])
                case ["WORKDIR", folder]:
                    self.workdir = folder
                    self.path(folder).mkdir()
                case ["ENTRYPOINT", argv]:
                    self.entry = json.loads(argv)
                case other:
                    assert not other or other[0] == "#", f"cannot carry out {step}"

    def leakage(self, *arguments):
        self.run(*self.entry, "run", "--out", "out", *arguments)
        summary = json.loads(self.path("/project/out/summary.json").read_text())
        assert not summary["failures"]
        return summary["leakage"]


@pytest.fixture(scope="module")
def image(clone, tmp_path_factory):
    image = Image(tmp_path_factory.mktemp("image") / "root")
    image.build(clone)
    return image


@pytest.fixture(scope="module")
def twin(image, clone):
    """Options for a twin whose kernel was built outside, since that takes minutes."""
    ask = """
from leakbench.catalog.index import Catalog
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.target import TwinTarget
catalog = Catalog()
kernel = TwinTarget(catalog.machines["comet-lake"], catalog.defenses.values()).kernel(Setup())
"""
    line = [sys.executable, "-c", f"{ask}print(kernel.ensure().parent)"]
    built = subprocess.check_output(line, cwd=clone / "harness", text=True).strip()
    wanted = image.run(PYTHON, "-c", f"{ask}kernel.resolve(); print(kernel.folder)").strip()
    shutil.copytree(built, image.path(wanted), dirs_exist_ok=True)
    return ["--machine", "comet-lake"]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_doctor_is_content_without_bwrap_or_namespaces(image):
    image.run("unshare", "--user", "true", status=1)
    assert not image.path("/usr/bin/bwrap").exists()
    assert "this container is the Debian root" in image.run(*image.entry, "doctor")


def test_an_attack_runs_on_local_and_its_files_are_taken_away(image):
    rows = image.leakage("--attack", "flush-reload", "--defense", "none")
    assert rows and all(row["verdict"] != "unsupported" for row in rows)
    assert not list(image.path("/usr/local/bin").iterdir())
    assert not image.path("/usr/bin/busybox").exists()


def test_an_exported_compiler_works_in_the_container_and_outside(image, tmp_path):
    compiler = image.run(*image.entry, "toolchain", "zebrafix", "tools").strip()
    source = image.path("/project/entry.c")
    source.write_text("#include <zebrafix.h>\nZEBRAFIX int main(void) { return 0; }\n")
    image.run("sh", "-ec", f"{compiler} entry.c; ./a.out")
    subprocess.run([image.path(compiler), source, "-o", tmp_path / "outside"], check=True)
    subprocess.run([tmp_path / "outside"], check=True)


def test_a_test_cannot_change_the_container(image):
    script = """
from leakbench.build import programs
from leakbench.hosts.local.container import ContainerHost
from leakbench.hosts.local.target import LocalTarget
base = programs.base(LocalTarget().arch).ensure()
with ContainerHost() as host:
    host.install([base])
    print(host.run("touch /usr/mine || mkdir /tmp/mine && id -un", timeout=60).stdout.decode())
"""
    assert image.run(PYTHON, "-c", script).strip() == "leakbench-test"
    assert not image.path("/usr/mine").exists() and not image.path("/tmp/mine").exists()


def test_builds_at_once_each_have_their_own_files(image):
    script = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from leakbench.build.recipe import Recipe
def build(own, other):
    Path(own).write_text(own)
    meet = f"touch /project/{own}.up; timeout 60 sh -c 'until [ -e $0 ]; do sleep .1; done' "
    script = f"{meet}/project/{other}.up; cp -r /run/in/x /run/out/x; echo spoilt > /run/in/x"
    return (Recipe(own, script, {"x": Path(own)}).ensure() / "x").read_text()
print(*ThreadPoolExecutor().map(build, "ab", "ba"), Path("a").read_text())
"""
    assert image.run(PYTHON, "-c", script).split() == ["a", "b", "a"]


def test_an_attack_leaks_on_the_twin(image, twin):
    rows = image.leakage(
        "--platform", "twin", *twin, "--attack", "flush-reload", "--defense", "none"
    )
    assert "leak" in {row["verdict"] for row in rows}


def test_no_qemu_survives_a_kill(image, twin):
    base = image.run(
        PYTHON,
        "-c",
        "from leakbench.build import arch, programs;"
        "print(programs.base(arch.ARCHES['x86_64']).ensure())",
    ).strip()
    program = [f"{base}/usr/bin/busybox", "sh", "-c", "echo up; while :; do :; done"]
    line = image.line(*image.entry, "exec", *twin, "--", *program)
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        try:
            eventually(lambda: "qemu-system-x86" in image.processes())
        finally:
            process.kill()
    eventually(lambda: not image.processes())


def test_a_timeout_ends_even_a_process_that_left_its_session(image):
    script = """
import subprocess
from leakbench.build import root
line = root.command(["sh", "-c", "setsid -f sh -c 'echo up; exec sleep 600'; sleep 600"])
with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
    print(process.stdout.readline().decode())
    process.kill()
"""
    assert image.run(PYTHON, "-c", script).strip() == "up"
    eventually(lambda: not image.processes())


def test_the_kernel_scripts_get_a_private_tmp(image):
    script = """
from pathlib import Path
from leakbench.build import kernel
from leakbench.build.recipe import Recipe
text = '''sed -n '/^build_only_module/,/^}/p' /run/in/tree.sh > function; . function
make() { [ "$2" != M=/run/tmp/module ] || touch /run/tmp/module/made.ko; }
touch .config; build_only_module'''
Path("module").mkdir(exist_ok=True)
inputs = {"tree.sh": Path(kernel.__file__).with_name("kernel_tree.sh")}
inputs["module"] = Path("module")
print(*(file.name for file in Recipe("module", text, inputs).ensure().rglob("*.ko")))
"""
    assert image.run(PYTHON, "-c", script).strip() == "made.ko"
    assert not image.path("/tmp/module").exists()
