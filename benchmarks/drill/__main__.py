"""Run the fault drill: `python -m benchmarks.drill`. It exits with 1 if any promise was broken."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.drill.faults import FAULTS
from benchmarks.drill.rounds import CASE_WORK, IMPORT, TRAINING, Drill, Tally
from benchmarks.drill.site import running_site
from benchmarks.harness import print_table

MODES, KILLER = ["production", "embedded"], "killer"
HEADER = [
    *("Mode", "Fault", "Struck inside an import, a training, a write", "Share of the import staged"),
    *(
        "Writes acknowledged",
        "Jobs run again",
        "Jobs failed with a reason",
        "Longest until idle (s)",
        "Breaches",
    ),
]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=__doc__)
    parser.add_argument("--mode", choices=MODES, nargs="+", default=MODES)
    parser.add_argument("--fault", choices=[*FAULTS, KILLER], nargs="+", default=[*FAULTS, KILLER])
    parser.add_argument("--moments", type=int, default=5, help="for each fault (default: 5)")
    parser.add_argument("--companies", type=int, default=150, help="with four years each (default: 150)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-mount", action="store_true", help="limit the size of files, and mount no tmpfs")
    args, began = parser.parse_args(), time.monotonic()
    with ThreadPoolExecutor() as pool:
        results = dict(zip(args.mode, pool.map(lambda mode: _drill(mode, args), args.mode), strict=True))
    tallies = [(mode, tally) for mode, found in results.items() for tally in found]
    print_table(HEADER, [[mode.capitalize(), *_row(tally)] for mode, tally in tallies])
    print(f"Seed {args.seed}, {time.monotonic() - began:.0f} s.")
    return int(any(tally.breaches for _, tally in tallies))


def _drill(mode: str, args: argparse.Namespace) -> list[Tally]:
    tallies = []
    with running_site(production=mode == "production", mount=not args.no_mount) as site:
        drill = Drill(site, args.companies, args.seed)
        for name in args.fault:
            if name != KILLER and FAULTS[name].production_only and not site.production:
                continue
            tally = drill.run_killer() if name == KILLER else drill.run(name, args.moments)
            if name == "disk":
                tally.label += " (tmpfs)" if site.own_disk else " (file-size limit)"
            print(f"{mode}, {tally.label}:", *tally.breaches or ["held"], file=sys.stderr, flush=True)
            if tally.breaches:
                print(site.installation.output[-6000:], file=sys.stderr)
            tallies.append(tally)
    return tallies


def _row(tally: Tally) -> list[object]:
    moments = ", ".join(str(tally.moments.count(during)) for during in (IMPORT, TRAINING, CASE_WORK))
    slowest = f"{tally.slowest:.0f}" if tally.slowest else ""
    return [
        tally.label,
        moments,
        ", ".join(f"{share:.0%}" for share in tally.staged),
        tally.writes or "",
        tally.retried,
        tally.failed,
        slowest,
        len(tally.breaches),
    ]


if __name__ == "__main__":
    sys.exit(main())
