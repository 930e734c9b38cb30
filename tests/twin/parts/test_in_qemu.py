# SPDX-License-Identifier: MIT
"""A user's parts and overlays, on twins that boot."""

import json

import pytest

from leakbench.catalog.index import Catalog

pytestmark = pytest.mark.twin
# A register that reads back one more than was written. Once it holds 41, a third domain crashes.
PART = """
#include "part.h"

static uint64_t kept, domains[2];

bool part_write(void *self, const struct requester *by, uint32_t number, uint64_t value)
{
    kept = number == NUMBER ? value : kept;
    return number == NUMBER;
}

bool part_read(void *self, const struct requester *by, uint32_t number, uint64_t *value)
{
    *value = number == NUMBER ? kept + 1 : *value;
    return number == NUMBER;
}

void part_touch(void *self, const struct requester *by, uint32_t slot)
{
    if (kept == 41 && by->domain != domains[0] && by->domain != domains[1]) {
        if (domains[1])
            __builtin_abort();
        domains[!!domains[0]] = by->domain;
    }
}
"""
MODULE = """
#include <linux/module.h>

static int __init start(void)
{
    unsigned long value = 40;

    ACCESS;
    ACCESS;
    return 0;
}
module_init(start);
MODULE_LICENSE("GPL");
"""
REGISTERS = {
    "comet-lake": ("x86_64", 0x7A7, "wrmsrl(0x7a7, value); rdmsrl(0x7a7, value)"),
    "cortex-a72": (
        "aarch64",
        0xC78A,
        'asm volatile("msr S3_0_C15_C1_2, %0; mrs %0, S3_0_C15_C1_2" : "+r"(value))',
    ),
    "rocket": ("riscv64", 0x812, 'asm volatile("csrw 0x812, %0; csrr %0, 0x812" : "+r"(value))'),
}


@pytest.mark.parametrize("machine", REGISTERS)
def test_a_part_owns_a_register_sees_domains_and_is_named_when_it_crashes(project, machine):
    arch, number, access = REGISTERS[machine]
    project.write("defenses/mine/part.yaml", "{format: 1, name: mine, summary: x, kind: control}")
    project.write("defenses/mine/part.c", PART.replace("NUMBER", str(number)))
    project.write("defenses/mine/module/Kbuild", "obj-m := mine.o\n")
    project.write("defenses/mine/module/mine.c", MODULE.replace("ACCESS", access))
    project.defense("mine", machine={"parts": {"mine": {}}}, modules={arch: "module"})
    script = "insmod /usr/local/lib/modules/mine.ko && ls | cat | cat; true"
    project.workload("forks", script, compared=False)
    done = project.run(f"--machine={machine}", "--workload=forks", "--defense=mine")
    assert done.returncode == 1
    (failure,) = project.summary["failures"]
    assert "the part mine crashed: Aborted" in str(failure)


def test_a_machine_that_stops_spectre_is_judged_against_the_stock_one(project):
    project.defense("mine", machine={"speculation": {"instructions": 1}})
    assert not project.run(
        "--machine=comet-lake", "--attack=spectre-v1", "--defense=mine"
    ).returncode
    rows = [row for row in project.summary["leakage"] if "reset" not in row["params"]]
    assert {row["defense"]: row["verdict"] for row in rows} == {"none": "leak", "mine": "no-leak"}


def test_the_report_marks_a_verdict_that_another_policy_flips(project):
    machine = Catalog().machines["rocket"].model_dump(exclude_none=True, exclude={"sources"})
    # Only the policy is left to a default, and so only that is swapped.
    del machine["l1d"]["replacement"]
    known = ["threads_per_core", "cpu", "l1d", "memory", "fase", "cost", "noise"]
    machine |= {"name": "own", "sources": {"a test": known}}
    project.write("platforms/twin/machines/own.yaml", json.dumps(machine))
    claim = dict.fromkeys(["id", "statement", "source", "hardware", "published"], "own")
    claim |= {"machines": ["own"], "attack": "prime-probe-l1", "defense": "fase-llsf"}
    claim |= {"params": {"scope": "cross-process"}, "verdict": "no-leak"}
    experiment = {"format": 1, "name": "own", "summary": "own", "claims": [claim]}
    project.write("experiments/own.yaml", json.dumps(experiment))
    assert not project.run("--claim=own", "--sensitivity").returncode
    control, row = project.summary["leakage"]
    assert (control["verdict"], control["flips"], control["changes_tried"]) == ("leak", [], 5)
    flips = {flip["change"]: flip["verdict"] for flip in row["flips"]}
    assert row["verdict"] == "no-leak"
    assert flips["l1d.replacement = random, empty_first 1"] == "leak"
    assert "l1d.replacement = random" not in flips
    assert "depends on an assumption" in (project.out / "report.html").read_text()
