# SPDX-License-Identifier: MIT
"""Finding rows: what a workload with `compared: false` printed under each defense."""

from collections.abc import Iterator, Sequence
from functools import partial

from leakbench.analysis.outcomes import Outcome
from leakbench.formats import benchmarks
from leakbench.formats.measurement import Gap
from leakbench.results.summary import Evidence, FindingRow


def rows(group: Sequence[Outcome], evidence: Evidence) -> Iterator[FindingRow]:
    for outcome in group:
        test = outcome.test
        blank = FindingRow(
            workload=test.subject,
            benchmark=test.benchmark or "",
            defense=test.defense,
            machine=test.machine,
            evidence=evidence,
            params=test.row_params,
        )
        for each in outcome.parse(partial(benchmarks.read, test.output or "")) or []:
            fields: dict[str, object] = (
                {"reason": f"no result: {each.reason}"}
                if isinstance(each, Gap)
                else {
                    "value": each.value,
                    "unit": each.unit,
                    "params": test.row_params | each.params,
                }
            )
            yield blank.model_copy(update={"metric": each.metric} | fields)
        if outcome.problem:
            yield blank.model_copy(update={"reason": outcome.problem})
