# SPDX-License-Identifier: MIT
"""`platforms/twin/error*.json`: a twin against the machine that it was fitted to."""

from collections.abc import Collection
from statistics import median

from pydantic import BaseModel, Field

from leakbench import paths
from leakbench.results.stored import Stored
from leakbench.results.summary import TwinError

FILE = "platforms/twin/error.json"
# The timing model that was measured. A machine without it keeps time in another way.
MECHANISM = "out-of-order"


class BothWays(BaseModel):
    measured: float = Field(gt=0, allow_inf_nan=False)
    modelled: float = Field(gt=0, allow_inf_nan=False)


class AgainstSilicon(Stored):
    silicon: str = Field(min_length=1)
    twin: str = ""  # if it is a shipped one
    programs: dict[str, BothWays] = Field(min_length=1)  # times
    costs: dict[str, BothWays] = {}  # ratios to the baseline

    def summary(self) -> TwinError:
        times = [each.modelled / each.measured for each in self.programs.values()]
        # An error cannot be a share of no excess.
        costs = [each for each in self.costs.values() if each.measured != 1]
        excesses = [abs((each.modelled - each.measured) / (each.measured - 1)) for each in costs]
        return TwinError(
            silicon=self.silicon,
            twin=self.twin,
            programs=len(times),
            median_time_error=median(abs(ratio - 1) for ratio in times),
            worst_time_factor=max(max(times), 1 / min(times)),
            costs=len(costs),
            median_excess_error=median(excesses) if costs else None,
        )


def of(mechanisms: Collection[str], name: str = "") -> TwinError | None:
    """For a twin machine with those mechanisms. None if nothing measured applies to it."""
    file = paths.shipped() / FILE
    if (own := file.with_name(f"error-{name}.json")).exists():
        return AgainstSilicon.load(own).summary()
    if MECHANISM not in mechanisms or not file.exists():
        return None
    return AgainstSilicon.load(file).summary()
