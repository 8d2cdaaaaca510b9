"""Races rocauc against scikit-learn, the published Rust libraries and a hand-tuned baseline.

    python benches/compare.py                 # every suite but `huge`
    python benches/compare.py sizes shapes    # some of them
    python benches/compare.py real_score --outputs tuning --baseline-only    # while tuning

Each row gives rocauc's time, then how many times longer each rival took. "library" is the
fastest of scors, rapidstats and polars-ds on that row. Everything runs on one thread unless the
row says otherwise. The `real_` and `frame_` suites use the models' outputs in `outputs.py`.
"""

import os

for _variable in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"

import argparse
import json
import statistics
from functools import partial

import frame_suites
import outputs
import real_suites
import rivals
import suites
import torch_suites
from race import race

ON_REAL_OUTPUTS = real_suites.ALL | frame_suites.ALL | torch_suites.ALL


def times_as_long(ratio):
    return f"{ratio:.3g}x" if ratio < 100 else f"{ratio:.0f}x"


def report(rows, arguments, name, make, size, contestants, group=None):
    """Races one row of a suite, prints it, and appends its result to `rows`."""
    if arguments.only not in name:
        return
    if arguments.baseline_only:
        contestants = {who: how for who, how in contestants.items() if who not in rivals.PUBLISHED}
    times = race(make, size, contestants, arguments.seconds)
    ours = times.pop("rocauc")
    libraries = {library: times.pop(library) for library in rivals.LIBRARIES if library in times}
    fastest = min(libraries, key=libraries.get, default=None)
    if fastest:
        times["library"] = libraries[fastest]
    ratios = {rival: time / ours for rival, time in sorted(times.items())}
    row = {"name": name, "group": group, "size": size, "seconds": ours}
    rows.append(row | {"ratios": ratios, "library": fastest})
    titles = {"library": f"library ({fastest})"}
    listed = "  ".join(
        f"{titles.get(rival, rival)} {times_as_long(ratio)}" for rival, ratio in ratios.items()
    )
    print(
        f"{name:<48} {ours * 1e3:10.4f} ms {ours / size * 1e9:6.1f} ns/value  {listed}", flush=True
    )


def summarize(title, rows):
    """Prints each rival's geometric mean and worst ratio over `rows`."""
    for rival in sorted({rival for row in rows for rival in row["ratios"]}):
        ratios = {row["name"]: row["ratios"][rival] for row in rows if rival in row["ratios"]}
        if len(ratios) > 1:
            mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.get)
            print(
                f"= {title}, {rival}: geometric mean {times_as_long(mean)} of {len(ratios)}, "
                f"worst {times_as_long(ratios[worst])} ({worst})"
            )


def parse_arguments():
    names = [*ON_REAL_OUTPUTS, *suites.ALL]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="suite", help=", ".join(names))
    parser.add_argument("--seconds", type=float, default=1.5, help="time to spend on each row")
    parser.add_argument("--only", default="", help="run just the rows whose name holds this")
    parser.add_argument(
        "--outputs", choices=outputs.SETS, default="report", help="which real outputs to use"
    )
    parser.add_argument(
        "--baseline-only", action="store_true", help="leave out scikit-learn and the libraries"
    )
    parser.add_argument("--json", type=argparse.FileType("w"), help="also write the rows here")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(names):
        parser.error(f"no such suite: {', '.join(unknown)}")
    arguments.suites = arguments.suites or [name for name in names if name != "huge"]
    return arguments


def main():
    arguments = parse_arguments()
    real = {name: partial(run, which=arguments.outputs) for name, run in ON_REAL_OUTPUTS.items()}
    every_row = []
    for name in arguments.suites:
        print(f"\n{name}" + (f", on the {arguments.outputs} outputs" if name in real else ""))
        rows = []
        (suites.ALL | real)[name](partial(report, rows, arguments))
        for group in dict.fromkeys(row["group"] for row in rows if row["group"]):
            summarize(group, [row for row in rows if row["group"] == group])
        summarize("all", rows)
        every_row += [{"suite": name} | row for row in rows]
    if arguments.json:
        json.dump(every_row, arguments.json, indent=1)


if __name__ == "__main__":
    main()
