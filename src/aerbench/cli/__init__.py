"""The `aer` command. Each command imports its work only when it runs, which keeps `--help` quick."""

import gc
import io
import json
import signal
import sys

import typer

from aerbench.cli import (
    audit,
    certify,
    challenge,
    demo,
    doctor,
    evolve,
    export,
    forge,
    generate,
    grade,
    listing,
    mcp,
    play,
    replay,
    report,
    reveal,
    review,
    router,
    run,
    stats,
    study,
)
from aerbench.core.errors import AerError, BenchError
from aerbench.core.text import printable

app = typer.Typer(
    help="Agent benchmarks made from a secret at test time and graded by execution. Start with `aer demo`.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("demo")(demo.command)
app.command("run")(run.command)
app.command("study")(study.command)
app.command("play")(play.command)
app.command("mcp")(mcp.command)
app.command("stats")(stats.command)
app.command("report")(report.command)
app.command("router")(router.command)
app.command("challenge")(challenge.command)
app.command("evolve")(evolve.command)
app.command("replay")(replay.command)
app.command("reveal")(reveal.command)
app.command("generate")(generate.command)
app.command("certify")(certify.command)
app.command("audit")(audit.command)
app.command("grade")(grade.command)
app.command("forge")(forge.command)
app.command("review")(review.command)
app.command("export")(export.command)
app.command("list")(listing.command)
app.command("doctor")(doctor.command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"aerbench {version('aerbench')}")
        raise typer.Exit


@app.callback()
def _options(
    _: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    # Imports and generation make millions of lasting objects, which the default would walk again and again.
    gc.set_threshold(50_000, 10, 10)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # As exceptions, so that a run writes its table and clears up.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}. See --help.", 2)
    except AerError as error:
        _fail(str(error), 1 if isinstance(error, BenchError) else 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _fail(message: str, status: int) -> None:
    print(f"aer: {printable(message)}", file=sys.stderr)
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    sys.exit(status)
