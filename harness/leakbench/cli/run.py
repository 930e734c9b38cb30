# SPDX-License-Identifier: MIT
"""`leakbench run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json, Seed
from leakbench.errors import LeakbenchError, notice

if TYPE_CHECKING:
    from leakbench.plan.planner import Plan
    from leakbench.plan.work import Work
    from leakbench.results.summary import Summary
    from leakbench.workflow.edition import Edition


def _filter(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=f"Only this {what}; may be repeated.")
    return option


def run(
    context: typer.Context,
    platform: Annotated[
        str | None,
        typer.Option(
            help="local, twin, rtl, intel or arm-rpi4.  [default: local; twin with --machine]"
        ),
    ] = None,
    tier: Annotated[str, typer.Option(help="quick or full.")] = "quick",
    attack: Annotated[list[str] | None, _filter("attack")] = None,
    victim: Annotated[list[str] | None, _filter("victim, in place of the attacks' own")] = None,
    workload: Annotated[list[str] | None, _filter("workload")] = None,
    defense: Annotated[list[str] | None, _filter("defense, or a+b, with its control")] = None,
    machine: Annotated[list[str] | None, _filter("twin machine or lab host")] = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only what checks this claim, wherever suits it."),
    ] = None,
    seed: Seed = 1,
    trials: Annotated[
        int | None, typer.Option(help="Trials of each attack.  [default: enough for no-leak]")
    ] = None,
    repetitions: Annotated[int | None, typer.Option(help="Runs of each workload.")] = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds that one test may take.")] = None,
    out: Annotated[Path | None, typer.Option(help="[default: results/PLATFORM]")] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="BUNDLE", help="Repeat a bundle that you trust: its code is run."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate time and disk, and do nothing.")
    ] = False,
    as_json: Json = False,
    brief: Annotated[
        bool, typer.Option("--brief", help="Only a few minutes' worth, with every defense in it.")
    ] = False,
    expect: Annotated[
        str | None,
        typer.Option(
            metavar="no-leak",
            help="Exit 1 if a victim or defense leaks, and 3 if one is undecided.",
        ),
    ] = None,
    precision: Annotated[
        str | None,
        typer.Option(metavar="1%", help="After a pilot, add runs until costs are known so well."),
    ] = None,
    sensitivity: Annotated[
        bool,
        typer.Option(
            "--sensitivity", help="Repeat verdicts with each assumption of a twin swapped."
        ),
    ] = False,
) -> None:
    """Build, run and analyse experiments; write summary.json and report.html."""
    from leakbench.catalog import reader
    from leakbench.catalog.index import Catalog
    from leakbench.cli import bundle, estimate, expecting, report
    from leakbench.cli import precision as precise
    from leakbench.plan import claimed, planner
    from leakbench.plan.request import Request
    from leakbench.plan.work import Work
    from leakbench.results.plan import REPORT

    on_twin = sensitivity or (machine and machine != ["local"])
    options = {
        "platform": platform or ("rtl" if machine == ["rtl"] else "twin" if on_twin else "local"),
        "tier": tier,
        "brief": brief,
        "sensitivity": sensitivity,
        "attacks": attack or [],
        "victims": victim or [],
        "workloads": workload or [],
        "defenses": defense or [],
        "machines": machine or [],
        "claims": claim or [],
        "seed": seed,
        "trials": trials,
        "repetitions": repetitions,
        "timeout": timeout,
        "out": out and str(out),
    }

    def start(plan: "Plan", folder: Path) -> int:
        if expect is not None:
            expecting.require_subject(expect, plan)
        reach = None if precision is None else precise.parse(precision, plan)
        work = Work(plan, folder)
        for warning in work.warnings():
            notice(f"warning: {warning}")
        if dry_run:
            estimate.show(work, as_json)
            return 0
        status = _execute(work, folder)
        # A signal ends it, but a test that failed leaves the others to be made precise.
        if reach and status <= 1 and (runs := precise.repetitions(_summary(folder), reach)):
            pilot = plan.request.repetitions
            if isinstance(pilot, int):
                runs = dict.fromkeys(plan.catalog.workloads, pilot) | runs
            request = plan.request.model_copy(update={"repetitions": runs})
            status = _execute(Work(planner.make(request, plan.catalog), folder), folder)
        report.show(_summary(folder), folder / REPORT, as_json, claims=bool(plan.request.claims))
        if reach:
            precise.tell_misses(_summary(folder), reach)
        return status or (expecting.status(folder) if expect else 0)

    if source:
        given = {key: value for key, value in options.items() if _typed(context, key)}
        raise typer.Exit(bundle.repeat(source, given, start))
    request, catalog = reader.validate(options, Request, "run"), Catalog()
    if named := claimed.claims(catalog, request):
        if not (platform or machine or sensitivity):
            request = request.model_copy(update={"platform": claimed.platform(catalog, named)})
        if not _typed(context, "tier"):
            request = request.model_copy(update={"tier": claimed.tier(catalog, named)})
    plan = planner.make(request, catalog, dry_run=dry_run)
    raise typer.Exit(start(plan, Path(plan.request.folder)))


def _typed(context: typer.Context, key: str) -> bool:
    """Whether the command line has the option behind a key of the request."""
    origin = context.get_parameter_source(key if key in context.params else key.removesuffix("s"))
    return origin is not None and origin.name == "COMMANDLINE"


def _summary(out: Path) -> "Summary":
    from leakbench.results.plan import SUMMARY
    from leakbench.results.summary import Summary

    return Summary.load(out / SUMMARY)


def _execute(work: "Work", out: Path) -> int:
    from leakbench import preflight
    from leakbench.cli import progress, report
    from leakbench.results.plan import REPORT
    from leakbench.workflow import ending, files, launch

    if work.left:
        for finding in preflight.findings(sum(each.megabytes for each in work.builds.values())):
            if finding.fix:
                raise LeakbenchError(f"{finding.what}: {finding.found}. {finding.fix}")
    workflow = None
    with ExitStack() as claimed:
        claimed.enter_context(files.claim(out))
        edition = _stored(work)
        with ending.interruptible() as signals:
            edition = _supplied(edition)
            claimed.close()
            with launch.snakemake(edition) as workflow:
                progress.follow(workflow, edition)
    failures = ending.hand_all_back(work.plan, out)
    try:
        if signals or not (workflow and launch.reached_report(workflow, edition)):
            typer.echo(
                "Stopped early; reporting what has finished. The same command resumes.", err=True
            )
            if not signals:
                typer.echo(f"The workflow says: {launch.complaint(out)}", err=True)
            report.refresh([out], out / REPORT)
    finally:
        for failure in failures:
            notice(failure)
    return 128 + signals[0] if signals else int(not workflow or workflow.returncode != 0)


def _stored(work: "Work") -> "Edition":
    from leakbench.workflow.edition import Edition

    for target in work.plan.targets.values():
        target.remember()
    edition = Edition.of(work)
    edition.store()
    return edition


def _supplied(edition: "Edition") -> "Edition":
    """Only with the packages here is it known which builds and results still hold."""
    from leakbench.build import supply
    from leakbench.plan.work import Work

    while (work := edition.work).builds:
        supply.provide(work.recipes)
        now = Work(work.plan, work.out)
        if now.outdated:
            notice(f"warning: {now.superseding}")
        if now.outdated or now.builds.keys() != work.builds.keys():
            edition = _stored(now)
        if not now.outdated:
            break
    return edition
