"""From a trajectory to a plot of g(r) and the coordination number.

    python structure.py [TRAJECTORY] [R_MAX]

With no file it simulates a gas of hard spheres first. The box must be periodic.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import cellide

Curve = NDArray[np.float64]


def simulate(path: Path) -> None:
    gas = cellide.Simulation.preset("gas", bodies=1000, solver="event", run={"warmup": 3})

    def frames() -> Iterator[cellide.Frame]:
        for _ in range(20):
            gas.run(time=0.5)
            yield gas.state()

    cellide.write(path, frames())


def analyse(path: Path, r_max: float) -> cellide.RadialDistribution:
    return cellide.radial_distribution(cellide.trajectory(path), r_max, bins=90)


def plot(r: Curve, g: Curve, coordination: Curve, path: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(r, g)
    left.set(xlabel="r", ylabel="g(r)")
    right.plot(r + r[0], coordination)
    right.set(xlabel="r", ylabel="neighbours within r")
    figure.savefig(path)


if __name__ == "__main__":
    trajectory = Path(sys.argv[1] if len(sys.argv) > 1 else "gas.dump")
    if len(sys.argv) == 1:
        simulate(trajectory)
    plot(
        *analyse(trajectory, float(sys.argv[2]) if len(sys.argv) > 2 else 3.0),
        Path("structure.png"),
    )
    print("wrote structure.png")
