"""The `finaudit` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path

from finaudit import __version__
from finaudit.cli.isolation import run_isolated
from finaudit.errors import UserError
from finaudit.spreadsheets import output_kind
from scoring.errors import DataError

COMMANDS = {
    "up": "Start FinAudit on this machine: web server, workers and scheduler",
    "demo": "Start FinAudit with generated data to look around in",
    "rank": "Rank the entities of a file by risk, with reasons",
    "ratios": "Compute ratios and published scores for a file of financial statements",
    "segment": "Sort the entities of a file into peer groups",
    "ledger": "Test the journal entries of a general ledger",
    "accounts": "Rank the accounts of a trial balance or a journal, with reasons",
    "reports": "Measure the style, topics, change and disclosures of annual reports",
    "parties": "Rank a list of vendors or customers, or examine an aged list",
    "verify": "Check the trail's hash chain and the stored evidence",
    "backup": "Write the database, files and keys to one file",
    "restore": "Restore a backup into an empty installation",
    "recover": "Print a link that lets a locked-out user choose a new password",
    "web": "Run only the web server",
    "worker": "Run only the workers",
    "scheduler": "Run only the scheduler",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and return the exit code: its own if it returns one, and 2 for bad input."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None and isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a console that lacks a name's letters
    # A program that passes its own arguments must not be forked. Only the file commands take --out.
    if argv is None and any(argument.startswith("--out") for argument in arguments):
        return run_isolated(partial(_run, arguments))
    return _run(arguments)


def _run(arguments: list[str]) -> int:
    parser = _parser(arguments[0] if arguments else None)
    args = parser.parse_args(arguments or ["--help"])
    try:
        if "out" in args:
            _check_output(args)
        return args.run(args) or 0
    except (UserError, DataError) as error:
        sentence = str(error)
    except BrokenPipeError:
        # The reader of a pipe, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        cause = error.strerror or str(error)
        sentence = f"Cannot use {error.filename}: {cause.lower()}." if error.filename else f"{cause}."
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from finaudit.outages import outage  # imports Django, which the file commands do without

        if not (sentence := outage(error) or ""):
            raise
    print(sentence, file=sys.stderr)
    return 2


def _check_output(args: argparse.Namespace) -> None:
    """Before any work is done, refuse an `--out` that cannot be written or would replace an input."""
    output_kind(args.out)
    inputs = [path for name, path in vars(args).items() if name != "out" and isinstance(path, Path)]
    if args.out.exists() and any(path.exists() and path.samefile(args.out) for path in inputs):
        raise UserError(f"--out would overwrite {args.out}, which is an input. Choose another name.")


def _parser(wanted: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="finaudit", description="Audit case management with explained risk rankings."
    )
    parser.add_argument("--version", action="version", version=f"finaudit {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary}.")
        # Only the command asked for is imported: some need Django, others the machine-learning stack.
        if name == wanted:
            module = import_module(f"finaudit.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser
