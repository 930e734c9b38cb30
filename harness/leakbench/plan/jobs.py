# SPDX-License-Identifier: MIT
"""Jobs: the tests of each comparison, grouped into host starts."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from leakbench.build import guests, programs
from leakbench.build.recipe import Recipe
from leakbench.catalog.experiments import CROSS_VM, GUEST
from leakbench.catalog.index import Catalog
from leakbench.catalog.manifests import (
    Attack,
    Demands,
    Fixture,
    Setting,
    Victim,
    Workload,
)
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan import workloads
from leakbench.plan.job import PART, Job, digest
from leakbench.plan.request import Request
from leakbench.plan.selection import Comparison
from leakbench.results.plan import Test
from leakbench.results.summary import UNDEFENDED, VARIANT
from leakbench.stats.size import trials_needed

# A measured run is noisier than a modelled one, and much cheaper.
REPETITIONS = {
    ("quick", "measured"): 5,
    ("quick", "modelled"): 3,
    ("full", "measured"): 10,
    ("full", "modelled"): 5,
}
# An attack that works in a process or not, by chance, passes for stopped once in 4**5 rows at most.
ATTACK_REPLICATES = 5
GUEST_SECONDS = {"measured": 1, "modelled": 20}  # to boot one
UNPATCHED = "unpatched"
_KVM = Demands(needs=["kvm"], arches=["x86_64"], dedicated=True)


def _baseline_name(setup: Setup) -> str:
    if (owner := setup.tree_of) and owner.kernel and owner.kernel.baseline:
        return f"{owner.name}'s baseline"
    return UNPATCHED if setup.kernel == "alone" else UNDEFENDED


def defense_trees(target: Target, setup: Setup) -> list[Recipe]:
    own = [tree for each in setup.defenses for tree in programs.defense(target.arch, each)]
    return [programs.base(target.arch), *own, *target.modules(setup, setup.defenses)]


def _attack_script(attack: Attack, params: dict[str, str], setup: Setup, options: str) -> str:
    scope = params.get("scope", "same-process")
    commands = {
        "attacker": f"{programs.BIN}/attacker {options}",
        "victim": f"{programs.BIN}/victim",
    }
    attacker, victim = setup.launcher("attacker"), setup.launcher("victim")
    if scope == CROSS_VM:
        # A launcher runs on the host, so it wraps the whole guest.
        first = shlex.join([guests.RUN, "--mailbox", "--undefended", commands["attacker"]])
        second = shlex.join([guests.RUN, "--mailbox", commands["victim"]])
        apart = any(each.cpus > 1 for each in (attack, *attack.choices(params)))
        sides = [f"{attacker} {first}", f"{victim} {second}"]
        return shlex.join([guests.PAIR, "apart" if apart else "together", *sides])
    # A victim in the attacker's process is launched with it.
    launcher = f"{attacker} {victim if scope == 'same-process' else ''}"
    script = f"{launcher} {commands['attacker']}".strip()
    return f"{script} -- {victim} {commands['victim']}" if attack.victim else script


class JobMaker:
    def __init__(self, catalog: Catalog, request: Request, target: Target) -> None:
        self._catalog, self._request, self._target = catalog, request, target
        self._evidence = target.info.evidence

    def jobs(self, comparison: Comparison) -> Iterator[Job]:
        subject = comparison.subject
        name = comparison.victim or subject.victim
        victim = self._catalog.victims[name] if name else None
        demands: list[Demands] = [subject, victim] if victim else [subject]
        if isinstance(subject, Attack):
            demands += subject.choices(comparison.params)
        elif comparison.params.get("scope") == GUEST:
            demands.append(_KVM)
        # One CPU count for the whole comparison, or the baseline would be another machine.
        stacks = [comparison.against, *comparison.stacks]
        everyone = [*demands, *(each for stack in stacks for each in stack)]
        cpus = max(each.cpus for each in everyone)
        if isinstance(subject, Workload) and self._evidence == "measured":
            cpus = max(cpus, subject.measured_cpus)
        baseline = replace(
            comparison.baseline,
            cpus=cpus,
            sibling=any("smt" in each.needs for each in everyone),
        )
        setups = [replace(baseline, defenses=stack) for stack in stacks]
        obstacles = [(setup, self._obstacle(subject, setup, demands)) for setup in setups]
        arch = self._target.arch.name
        own_kernel = any(setup.needs_kernel(arch) for setup, obstacle in obstacles if not obstacle)
        own_kernel |= any(arch in each.modules for each in demands if isinstance(each, Fixture))
        sides = [
            (its := replace(setup, own_kernel=own_kernel), self._test(comparison, its, obstacle))
            for setup, obstacle in obstacles
        ]
        for setup, test in sides:
            if test.unsupported:
                yield self._job(setup, [], [test])
            elif isinstance(subject, Attack):
                for replicate in range(self._replicates(subject)):
                    run = replace(setup, replicate=replicate)
                    this = test.model_copy(update={"replicate": replicate})
                    yield self._attack(subject, victim, comparison.params, run, this)
            else:
                yield from self._workload(subject, victim, sides, setup, test)

    def _obstacle(
        self, subject: Attack | Workload, setup: Setup, demands: list[Demands]
    ) -> str | None:
        found = self._target.obstacle(setup, demands)
        if found or not (isinstance(subject, Workload) and subject.compared):
            return found
        return workloads.beyond_reach(subject, setup) or self._target.cost_obstacle(setup)

    def _test(self, comparison: Comparison, setup: Setup, unsupported: str | None) -> Test:
        subject, claimed = comparison.subject, None
        if isinstance(subject, Attack) and any(each.stops for each in setup.defenses):
            form = (subject, comparison.params, comparison.victim)
            claimed = any(each.claims(*form) for each in setup.defenses)
        return Test(
            id="",
            kind="attack" if isinstance(comparison.subject, Attack) else "workload",
            subject=comparison.subject.name,
            machine=self._target.name,
            defense=setup.name,
            params=dict(comparison.params),
            kernel="alone" if setup.kernel == "alone" else "",
            boot=" ".join(setup.baseline_boot),
            tree=setup.tree_of.name if setup.tree_of else "",
            victim=comparison.victim or "",
            variant=setup.variant,
            group=f"{self._target.name} {comparison.key}",
            reference=comparison.reference and f"{self._target.name} {comparison.reference.key}",
            baseline=comparison.against_name or _baseline_name(setup),
            stands_in=bool(setup.defenses) and setup.defenses == comparison.against,
            unsupported=unsupported,
            modelled=isinstance(subject, Attack) and subject.is_model,
            traces=isinstance(subject, Attack) and bool(subject.traces),
            claimed=claimed,
            change=self._target.change,
        )

    def _seed(self, test: Test) -> int:
        """From the test's own names, so that a filter changes no other test's samples."""
        names = [self._request.seed, test.group, test.defense, test.replicate, test.control]
        names += [variant] if (variant := test.row_params.get(VARIANT)) else []
        return int(digest(names), 16) % 2**31

    def _replicates(self, attack: Attack) -> int:
        noisy = self._evidence == "measured" and not attack.is_model
        return ATTACK_REPLICATES if noisy else 1

    def _trials(self, attack: Attack) -> int:
        """Of one replicate."""
        if attack.traces:
            return self._request.trials or attack.traces
        if attack.events:
            share = attack.events.trials[self._evidence] / self._replicates(attack)
            return self._request.trials or math.ceil(share)
        assert attack.classes
        wanted = self._request.trials or trials_needed(attack.classes, attack.channels)
        return math.ceil(wanted / attack.classes) * attack.classes

    def _attack(
        self,
        attack: Attack,
        victim: Victim | None,
        params: dict[str, str],
        setup: Setup,
        test: Test,
    ) -> Job:
        trials = self._trials(attack)
        options = {"trials": str(trials), "seed": str(self._seed(test)), **params}
        words = shlex.join(word for key, value in options.items() for word in (f"--{key}", value))
        script = _attack_script(attack, params, setup, words)
        slower = (each.trial_seconds.get(self._evidence, 0) for each in attack.choices(params))
        seconds = trials * max([attack.trial_seconds.get(self._evidence, 0.001), *slower])
        seconds *= self._target.slowness
        seconds += (params.get("scope") == CROSS_VM) * 2 * GUEST_SECONDS[self._evidence]
        planned = {"trials": trials, "events": attack.events and attack.events.name}
        test = test.model_copy(update=planned | {"script": script, "seconds": seconds})
        owners: list[Attack | Victim] = [attack, victim] if victim else [attack]
        settings = tuple(setting for each in owners for setting in each.settings)
        if attack.traces and victim:
            return self._job(
                setup, programs.traced(self._target.arch, attack, victim, setup.defenses), [test]
            )
        tree = programs.attack(self._target.arch, attack, victim, setup.defenses)
        trees = [tree, *self._target.modules(setup, owners)]
        trees += self._guests(setup, [*owners, *attack.choices(params)])
        return self._job(setup, trees, [test], settings)

    def _guests(self, setup: Setup, demands: list[Demands]) -> list[Recipe]:
        return self._target.guests(setup) if any("kvm" in each.needs for each in demands) else []

    def _runs(self, workload: Workload) -> int:
        asked = self._request.repetitions
        asked = asked.get(workload.name) if isinstance(asked, dict) else asked
        usual = REPETITIONS[self._request.tier, self._evidence]
        return (asked or usual) if workload.compared else 1

    def _workload(
        self,
        workload: Workload,
        victim: Victim | None,
        sides: list[tuple[Setup, Test]],
        setup: Setup,
        test: Test,
    ) -> Iterator[Job]:
        """The jobs of one of `sides`, the first of which is the baseline."""
        baseline, first = sides[0]
        live = self._evidence == "measured" and workload.compared and workload.takes_turns
        in_guest = test.params.get("scope") == GUEST
        # Each defense that takes turns brings its own runs of the baseline.
        concerned = (
            [its for its, each in sides if not each.unsupported] if test is first else [setup]
        )
        turns = live and not (first.unsupported or in_guest)
        turns &= not any(
            each.changes_host for its in [baseline, *concerned] for each in its.defenses
        )
        # A twin's seeds have nothing in common, so pairs would only cost degrees of freedom.
        paired = "turns" if turns else "runs" if self._evidence == "measured" else None
        controls = [False]
        if test.is_baseline and workload.compared:
            controls = [True] if turns else [False, True]

        trees = workloads.trees(self._target, workload, victim, baseline, setup, turns=turns)
        trees += self._guests(setup, [_KVM if in_guest else workload])
        settings = (*workload.settings, *(victim.settings if victim else []))
        for control, replicate in product(controls, range(self._runs(workload))):
            this = {"replicate": replicate, "control": control, "compared": workload.compared}
            run = test.model_copy(update=this | {"paired": paired})
            tests = [
                self._benchmark(workload, name, baseline, setup, run)
                for name, each in workload.benchmarks.items()
                if self._request.includes(each.tier.get(self._evidence, "quick"), brief=each.brief)
            ]
            if tests:
                its = replace(setup, replicate=replicate, control=control)
                yield self._job(its, trees, tests, settings)

    def _benchmark(
        self, workload: Workload, name: str, baseline: Setup, setup: Setup, run: Test
    ) -> Test:
        benchmark, target = workload.benchmarks[name], self._target
        in_guest = run.params.get("scope") == GUEST
        script = (workloads.script_in_guest if in_guest else workloads.script)(
            target, workload, name, setup
        )
        if turns := run.paired == "turns":
            script = workloads.script_in_turns(
                target, workload, name, baseline, setup, self._seed(run)
            )
        planned = {
            "benchmark": name,
            "output": benchmark.output,
            "averaged": benchmark.averaged,
            "script": script,
            "seconds": benchmark.seconds.get(self._evidence, 2) * target.slowness * (1 + turns)
            + in_guest * GUEST_SECONDS[self._evidence],
            "outside": bool(workload.tool),
        }
        return run.model_copy(update=planned)

    def _job(
        self,
        setup: Setup,
        trees: list[Recipe],
        tests: list[Test],
        settings: tuple[Setting, ...] = (),
    ) -> Job:
        first = tests[0]
        trees = trees if first.traces else [*defense_trees(self._target, setup), *trees]
        seed = self._seed(first)
        job = Job(self._target, setup, seed, trees, tests, settings, self._request.timeout)
        inputs = [
            self._target.identity(),
            [recipe.id for recipe in job.recipes],
            [
                each.model_dump(mode="json", exclude={"summary", "variants", "stops", "cost_needs"})
                for each in setup.defenses
            ],
            [setup.boot, setup.cpus, seed],
            [setting.model_dump() for setting in settings],
            [test.model_dump(exclude={"seconds", "claimed", "paired"}) for test in tests],
        ]
        name = f"{first.machine}.{first.subject}.{first.defense}.{digest(inputs)}"
        for test in tests:
            test.id = f"{name}{PART}{test.benchmark}" if tests[1:] else name
        return job
