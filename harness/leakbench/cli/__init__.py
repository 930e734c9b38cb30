# SPDX-License-Identifier: MIT
"""The `leakbench` command. Each command imports what it needs itself, to start quickly."""

import sys

import typer

from leakbench.cli import (
    bundle,
    cache,
    compare,
    doctor,
    execute,
    importing,
    listing,
    new,
    probe,
    report,
    restore,
    run,
    scan,
    stores,
    synth,
    tables,
    toolchain,
)
from leakbench.errors import LeakbenchError, notice, printable

app = typer.Typer(
    help="Does a side-channel defense stop the leak, and what does it cost?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("run")(run.run)
app.command("new")(new.new)
app.command("list")(listing.listing)
app.command("doctor")(doctor.doctor)
app.command("probe")(probe.probe)
app.command("scan")(scan.scan)
app.command("stores", context_settings={"allow_interspersed_args": False})(stores.stores)
app.command("synth")(synth.synth)
app.command("toolchain")(toolchain.toolchain)
app.command("exec", context_settings={"allow_interspersed_args": False})(execute.execute)
app.command("leakage")(tables.leakage)
app.command("overhead")(tables.overhead)
app.command("import")(importing.importing)
app.command("restore")(restore.restore)
app.command("report")(report.report)
app.command("bundle")(bundle.bundle)
app.command("compare")(compare.compare)
app.add_typer(cache.app, name="cache")


def main() -> None:
    try:
        app(prog_name="leakbench")
    except LeakbenchError as error:
        notice(str(error))
        sys.exit(error.exit_status)
    except MemoryError:
        sys.exit("leakbench: out of memory; split the input, or give the command more memory")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(printable(f"leakbench: {where}{error.strerror}"))
