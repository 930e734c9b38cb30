# SPDX-License-Identifier: MIT
import re

import pytest
import yaml
from pydantic import ValidationError

from leakbench.catalog.machines import Machine
from leakbench.hosts.twin import builds

FILES = {file.stem: file.read_text() for file in (builds.sources() / "machines").glob("*.yaml")}
MISTAKES = {
    "comet-lake": [
        ("size_kib: 256", "size_kib: 192", "power of two"),
        ("latency: 12", "latency: 2", "latency must not fall"),
        ("pc_bits: 8", "pc_bits: 13", "prefetch.stride.pc_bits"),
        ("snoop: 30", "snop: 30", "memory.snop"),
        ("    - memory.snoop\n", "", "list memory.snoop under a source"),
        ("- memory.snoop", "- memory.snop", "did you mean 'memory.snoop'"),
        ("qemu: Skylake", "qemu: -S Skylake", "cpu.qemu"),
        ("  [cache, ", "  [cache, dram, ", "'dram' needs a section"),
        ("l1d: 1000, ", "", "flush.l1d: add it for x86_64"),
    ],
    "haswell-ep": [
        ("classes: 4", "classes: 17", "cat.classes"),
        ("min_ways: 2", "min_ways: 21", "llc.ways must be from min_ways"),
        ("bit0: 0x1b5f575440", "bit0: 0x1b5f575441", "slice_hash.bit0"),
        ("bit1: 0x2eb5faa880, ", "", "bit2 needs bit1"),
        ("size_kib: 20480", "size_kib: 5", "more slices than sets"),
        ("l1i: {size_kib: 32, ways: 8}", "", "'l1i' needs a section"),
        ("banks: 16", "banks: 12", "dram.banks"),
        ("threshold: 139000", "threshold: 2000000", "must not be below threshold"),
        ("precharge: 32", "precharge: 132", "row hit faster than the llc"),
        ("instructions: 192", "instructions: 0", "speculation.instructions"),
    ],
    "cortex-a72": [
        ("tlb: {", "# tlb: {", "tlb: add it for the `core`"),
        (", megabytes_a_second: 8290", "", "memory.megabytes_a_second: add it"),
        ("entries: 1024, ways: 4", "entries: 1024, ways: 3", "sets that is a power of two"),
        ("width: 3", "width: 0", "core.width"),
        ("llc: {", "cat: {classes: 4, min_ways: 2}\nllc: {", "cat: remove it for aarch64"),
        ("midr:", "family:", "cpu.midr"),
        ("region_bytes: 1024", "region_bytes: 1000", "prefetch.sms.region_bytes"),
        ("llc: {", "l2: {size_kib: 64, ways: 4, latency: 9}\nllc: {", "l2: remove it for aarch64"),
        ("threads_per_core: 1", "threads_per_core: 2", "must be 1 for aarch64"),
        ("llc: {", "# llc: {", "llc: add it for aarch64"),
        ("llc: {", "fase: {visit: 3, writeback: 9}\nllc: {", "fase: remove it for aarch64"),
    ],
    "rocket": [
        ("visit: 4", "visit: 0", "fase.visit"),
        ("mechanisms: [", "mechanisms: [flush, ", "'flush' needs a section"),
        (
            "l1d: {",
            "llc: {size_kib: 64, ways: 4, latency: 9}\nl1d: {",
            "llc: remove it for riscv64",
        ),
        ("latency: 39", "latency: 1", "latency must not fall"),
    ],
}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [(name, *mistake) for name, mistakes in MISTAKES.items() for mistake in mistakes],
)
def test_a_wrong_machine_file_is_refused(name, old, new, message):
    with pytest.raises(ValidationError, match=message):
        Machine.model_validate(yaml.safe_load(FILES[name].replace(old, new)))


@pytest.mark.parametrize("file", sorted(FILES))
def test_the_docs_explain_every_parameter(file, request):
    machine = Machine.model_validate(yaml.safe_load(FILES[file]))
    docs = request.config.rootpath / "docs"
    page = (docs / "reference.md").read_text()
    # A part's own parameters are listed with the part.
    own = r"(replacement|index|inclusion|parts)\..*"
    names = {re.sub(own, r"\1", name) for name in machine.parameters()}
    names = {re.sub(r"^(l2|llc)\.(?!inclusion)", "l1d.", name) for name in names}
    assert [name for name in names if f"`{name}`" not in page] == []


@pytest.mark.parametrize("mechanism", ["fase", "l1d-flush"])
def test_a_rocket_without_fase_cannot_claim_its_flush(mechanism):
    fields = yaml.safe_load(FILES["rocket"]) | {"fase": None, "mechanisms": [mechanism]}
    with pytest.raises(ValidationError, match=f"'{mechanism}' needs a section `fase`"):
        Machine.model_validate(fields)
