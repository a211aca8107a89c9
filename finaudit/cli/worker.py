"""`finaudit worker`: a worker for each queue, or for one."""

import argparse

from finaudit.serving.startup import set_up_django, start_up, stop_signal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--queue", choices=["short", "long"], help="only imports and exports (short), or only analyses (long)"
    )
    parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    stop = stop_signal()
    if args.supervised or args.isolated:  # its parent has started up already
        set_up_django()
    else:
        start_up()
        print("The worker is running. Press Ctrl-C to stop.", flush=True)
    from finaudit.jobs.kinds import Queue
    from finaudit.serving import supervisor, worker

    if args.isolated:
        worker.serve_isolated(Queue(args.queue))
    elif args.queue:
        worker.serve(Queue(args.queue), stop, supervised=args.supervised)
    else:
        with supervisor.workers(stop):
            stop.wait()
