"""`finaudit scheduler`: recovers interrupted jobs and starts periodic ones. Run exactly one."""

import argparse

from finaudit.serving.startup import start_up, stop_signal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(args: argparse.Namespace) -> None:
    start_up()
    from finaudit.jobs.scheduler import schedule

    stop = stop_signal()
    print("The scheduler is running. Press Ctrl-C to stop.", flush=True)
    schedule(until=stop)
