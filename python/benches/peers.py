"""Times a whole call beside scipy's and freud's, on points at the density of `uniform`.

python peers.py [POINTS]
"""

import resource
import sys
import time
from collections.abc import Callable

import freud
import numpy as np
from scipy.spatial import cKDTree

import cellide

ROUNDS = 3


def main() -> None:
    count = int(float(sys.argv[1])) if len(sys.argv) > 1 else 1_000_000
    side = (count * np.pi / 6 / 0.3) ** (1 / 3)
    x = np.random.default_rng(0).uniform(-side / 2, side / 2, (count, 3))

    def with_freud() -> int:
        # Its boxes are always periodic, so this one leaves a gap. It lists each pair twice.
        query = freud.locality.AABBQuery(freud.box.Box.cube(side + 4), x)
        return len(query.query(x, {"r_max": 1.0, "exclude_ii": True}).toNeighborList()) // 2

    calls: dict[str, Callable[[], int]] = {
        "cellide": lambda: len(cellide.pairs(x, 0.5, backend="cpu")),
        "scipy": lambda: len(cKDTree(x).query_pairs(1.0, output_type="ndarray")),
        "freud": with_freud,
    }
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    calls["cellide"]()
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"cellide's call takes {grown * unit / count:.0f} bytes a point.\n")

    best, pairs = dict.fromkeys(calls, np.inf), dict.fromkeys(calls, 0)
    for _ in range(ROUNDS):
        for name, call in calls.items():
            started = time.perf_counter()
            pairs[name] = call()
            best[name] = min(best[name], time.perf_counter() - started)
    if pairs["cellide"] != pairs["scipy"]:
        raise SystemExit(f"the counts differ: {pairs}")
    print("| | pairs | ms | over cellide |\n|---|---:|---:|---:|")
    for name, seconds in best.items():
        print(f"| {name} | {pairs[name]} | {1e3 * seconds:.0f} | {seconds / best['cellide']:.1f} |")


if __name__ == "__main__":
    main()
