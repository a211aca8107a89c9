"""The web server."""

import argparse
import errno
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from finaudit.errors import UserError
from finaudit.serving.startup import start_up
from finaudit.serving.warming import warming

MAX_REQUEST_BYTES = 2**31  # above every upload limit, so that users meet the page's own message first


def add_address_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")


def start_listening(args: argparse.Namespace) -> socket.socket:
    """Take the port before anything slow happens, and then start up."""
    listener = _listen(args.host, args.port)
    start_up()
    return listener


def _listen(host: str, port: int) -> socket.socket:
    """Unless FINAUDIT_URL is set, links will point at it."""
    if not 0 <= port <= 65535:
        raise UserError("The port must be a number from 1 to 65535.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is already in use: choose another with --port.") from error
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    name = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
    os.environ.setdefault("FINAUDIT_URL", f"http://{name}:{listener.getsockname()[1]}")
    return listener


@contextmanager
def web_server(listener: socket.socket) -> Iterator[None]:
    """Serve in the background while the block runs, and then let requests under way finish."""
    from django.conf import settings
    from django.urls import get_resolver
    from waitress import create_server

    from finaudit.wsgi import application

    get_resolver().url_patterns  # noqa: B018  (imports the views now, not during the first request)
    proxy = {"trusted_proxy": settings.PROXY_ADDRESS, "trusted_proxy_headers": "x-forwarded-for"}
    server = create_server(
        application,
        sockets=[listener],
        threads=8,
        connection_limit=1000,
        asyncore_use_poll=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        ident="FinAudit",
        **({"url_scheme": "https", **proxy} if settings.HTTPS else {}),
    )
    threading.Thread(target=server.run, name="web", daemon=True).start()
    try:
        with warming():
            yield
    finally:
        server.accepting = False
        server.task_dispatcher.shutdown(timeout=3)


def announce() -> None:
    from django.conf import settings

    from finaudit.accounts.links import first_administrator_link

    if link := first_administrator_link():
        print(f"Create the administrator with this one-time link:\n  {link}\n")
    data = f"data in {settings.HOME}"
    if settings.DATABASE_URL or settings.S3_BUCKET:
        database = "at DATABASE_URL" if settings.DATABASE_URL else f"in {settings.HOME}"
        data = f"database {database} and its files in {settings.FILES_PLACE}"
    print(f"FinAudit is running at {settings.SITE_URL}/ with its {data}")
    print("Press Ctrl-C to stop.", flush=True)
