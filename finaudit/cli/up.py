"""`finaudit up`: everything on one machine."""

import argparse
import socket
from collections.abc import Callable

from finaudit.serving.startup import stop_signal
from finaudit.serving.web import add_address_arguments, announce, start_listening, web_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_arguments(parser)


def run(args: argparse.Namespace) -> None:
    serve_everything(start_listening(args), announce)


def serve_everything(listener: socket.socket, when_ready: Callable[[], None]) -> None:
    from finaudit.jobs.scheduler import schedule
    from finaudit.serving.supervisor import workers

    stop = stop_signal()
    with web_server(listener), workers(stop):
        when_ready()
        schedule(until=stop)
