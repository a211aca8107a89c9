"""`finaudit web`: only the web server."""

import argparse

from finaudit.serving.startup import stop_signal
from finaudit.serving.web import add_address_arguments, announce, start_listening, web_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_arguments(parser)


def run(args: argparse.Namespace) -> None:
    listener = start_listening(args)
    stop = stop_signal()
    with web_server(listener):
        announce()
        stop.wait()
