"""`finaudit verify`: exits with 1 and names the first break if the trail or a stored file was changed."""

import argparse

from finaudit.serving.startup import open_installation
from scoring.results.words import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--head",
        action="append",
        default=[],
        metavar="NUMBER:HASH",
        help="a head printed on a working paper, which the chain must still pass through",
    )


def run(args: argparse.Namespace) -> int:
    open_installation()
    from finaudit.trail.models import Event
    from finaudit.trail.services import head
    from finaudit.trail.stored_files import named_files
    from finaudit.trail.verification import faults, parse_head

    found = 0
    for sentence in faults([parse_head(text) for text in args.head]):
        found += 1
        print(sentence)
    if found:
        print(f"Verification failed with {counted(found, 'fault')}.")
        return 1
    last, hashes = head(), [bool(file.sha256) for file in named_files()]
    print(f"The trail and the signed work are intact.\nEvents: {last.number:,}\nHead: {last}")
    if erased := Event.objects.exclude(erased_in=None).count():
        print(f"Recorded erasures took text out of {counted(erased, 'event')}.")
    print(
        f"Stored files: all {len(hashes):,} are there, and the {sum(hashes):,} that have a SHA-256 match it."
    )
    return 0
