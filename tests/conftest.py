# SPDX-License-Identifier: MIT
import json
import os
import subprocess
import sys
import textwrap

import pytest

from leakbench import paths


class Project:
    """A user's own folder on the search path, and the command line run from it."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def workload(self, name, script, **fields):
        manifest = {"format": 1, "name": name, "summary": "for a test"}
        manifest |= {"benchmarks": {"only": {"run": script}}} | fields
        return self.write(f"workloads/{name}/workload.yaml", json.dumps(manifest))

    def defense(self, name, **fields):
        manifest = {"format": 1, "name": name, "summary": "for a test"} | fields
        return self.write(f"defenses/{name}/defense.yaml", json.dumps(manifest))

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "leakbench", *map(str, arguments)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def leakbench(self, *arguments):
        process = self.start(*arguments)
        stdout, stderr = process.communicate()
        print(stdout, stderr)  # shown when a test fails
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments):
        return self.leakbench("run", "--out", self.out, *arguments)

    def snakemake(self, *options, **config):
        """The same workflow under Snakemake's own command, on `local`."""
        shipped = paths.shipped()
        line = [sys.executable, "-m", "snakemake", "--profile", shipped / "platforms/local"]
        line += ["--snakefile", shipped / "workflows/Snakefile", *options, "--config"]
        line += [f"{key}={value}" for key, value in ({"out": "out"} | config).items()]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        return done

    def ages(self, pattern="runs/*/result.json"):
        return {path: path.stat().st_mtime_ns for path in self.out.glob(pattern)}

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "LEAKBENCH_PATH", str(tmp_path))
    # No test asserts a time, so none has to wait for this machine to fall quiet.
    monkeypatch.setitem(os.environ, "LEAKBENCH_MACHINE_LOCK", str(tmp_path / "machine.lock"))
    return Project(tmp_path)
