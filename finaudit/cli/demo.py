"""`finaudit demo`: `finaudit up` on generated data."""

import argparse
import gc
import os
import sys
import threading
import webbrowser

from finaudit.cli.up import serve_everything
from finaudit.serving.web import add_address_arguments, announce, start_listening

DEMO_HOME = "~/.finaudit-demo"
# These would belong to a real installation, which the demo must not touch.
REAL_SETTINGS = "DATABASE_URL REDIS_URL S3_BUCKET FINAUDIT_URL FINAUDIT_SECRET_KEY EMAIL_HOST OIDC_URL"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_arguments(parser)
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")


def run(args: argparse.Namespace) -> None:
    if not os.environ.get("FINAUDIT_HOME"):
        os.environ["FINAUDIT_HOME"] = DEMO_HOME
        for name in REAL_SETTINGS.split():
            os.environ.pop(name, None)
    gc.disable()  # until it serves: collections would take a seventh of the wait, and free little
    listener = start_listening(args)
    from finaudit.demo import runner

    if not runner.is_seeded():
        print("Generating companies and ranking them. This happens once.", flush=True)
        runner.seed()
    details = runner.sign_in_details()
    gc.freeze()
    gc.enable()

    def when_ready() -> None:
        print("\nAll data in this demo is generated. Sign in with:", *details, "", sep="\n")
        announce()
        if not args.no_browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[os.environ["FINAUDIT_URL"]], daemon=True).start()

    serve_everything(listener, when_ready)


def _has_desktop() -> bool:
    """Without one, Python would start a text browser on top of the sign-in details."""
    return sys.platform in ("darwin", "win32") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
