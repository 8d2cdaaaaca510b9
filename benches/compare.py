"""Races rocauc against scikit-learn, the published Rust libraries and a hand-tuned baseline.

    python benches/compare.py                 # every suite but `huge`
    python benches/compare.py sizes shapes    # some of them

Each row gives rocauc's time, then how many times longer each rival took. "library" is the
fastest of scors, rapidstats and polars-ds on that row. Everything runs on one thread unless the
row says otherwise.
"""

import os

for _variable in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"

import argparse
import json
from functools import partial

import rivals
import suites
from race import race


def report(rows, name, make, size, contestants, *, seconds, only):
    if only not in name:
        return
    times = race(make, size, contestants, seconds)
    ours = times.pop("rocauc")
    libraries = {library: times.pop(library) for library in rivals.LIBRARIES if library in times}
    if libraries:
        fastest = min(libraries, key=libraries.get)
        times[f"library ({fastest})"] = libraries[fastest]
    ratios = {rival: time / ours for rival, time in sorted(times.items())}
    rows.append({"name": name, "size": size, "seconds": ours, "ratios": ratios})
    listed = "  ".join(
        f"{rival} {ratio:.3g}x" if ratio < 100 else f"{rival} {ratio:.0f}x"
        for rival, ratio in ratios.items()
    )
    print(
        f"{name:<40} {ours * 1e3:10.4f} ms {ours / size * 1e9:6.1f} ns/value  {listed}", flush=True
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="suite", help=", ".join(suites.ALL))
    parser.add_argument("--seconds", type=float, default=1.5, help="time to spend on each row")
    parser.add_argument("--only", default="", help="run just the rows whose name holds this")
    parser.add_argument("--json", type=argparse.FileType("w"), help="also write the rows here")
    arguments = parser.parse_args()
    rows = []
    for name in arguments.suites or [name for name in suites.ALL if name != "huge"]:
        print(f"\n{name}")
        suites.ALL[name](partial(report, rows, seconds=arguments.seconds, only=arguments.only))
    if arguments.json:
        json.dump(rows, arguments.json, indent=1)


if __name__ == "__main__":
    main()
