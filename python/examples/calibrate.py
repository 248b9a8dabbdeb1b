"""Calibrates friction and cohesion to a measured angle of repose.

    python calibrate.py [DEGREES]

A box of grains is filled once. Each trial goes on from that checkpoint with other constants, takes
one side of the box away, and measures the slope that is left. Friction is raised first, and
cohesion only if friction alone cannot hold the slope. One angle cannot tell the two apart, so
check the result against a second measurement, such as a flow rate.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import cellide

# In SI units. The grains are softer than real ones, as is usual, which allows a longer step.
LENGTH = 0.064
MOST_FRICTION = 0.8
MOST_COHESION = 3e4

# A slice, periodic along y, of a box whose gate stands at the edge of a ledge.
SCENE = """
gravity = 9.81
solver.name = "soft"
domain = { min = [0, 0, 0], max = [0.064, 0.016, 0.2], boundaries = ["open", "periodic", "open"] }
material = [{ modulus = 1e6, density = 2500, restitution = 0.2, rolling_friction = 0.1 }]
wall = [
    { shape = "plane", point = [0, 0, 0], normal = [1, 0, 0] },
    { shape = "plane", point = [0.064, 0, 0], normal = [-1, 0, 0], name = "gate" },
    { shape = "plane", point = [0, 0, 0], normal = [0, 0, 1] },
]
outlet = [{ point = [0.068, 0, 0], normal = [1, 0, 0] }]
stage = [{ name = "fill", until_rest = 0.005, time = 1 }]

[[inlet]]
min = [0, 0, 0]
max = [0.064, 0.016, 0.12]
packing = 0.28
sieve = [[0.0035, 0], [0.0045, 100]]
"""


def fill(folder: Path) -> Path:
    """Pours the bed, and returns its checkpoint."""
    (folder / "box.toml").write_text(SCENE)
    cellide.run(folder / "box.toml", output={"checkpoint": "box.ckpt"})
    return folder / "box.ckpt"


def angle_of_repose(checkpoint: Path, friction: float, cohesion: float) -> float:
    """Opens the gate, and fits a line to the surface that is left. The result is in degrees."""
    simulation = cellide.Simulation.resume(
        checkpoint,
        material={"friction": friction, "cohesion": cohesion},
        stage=[{"remove": ["gate"], "until_rest": 0.001, "time": 2}],
    )
    simulation.run()
    positions = np.asarray(simulation.state().positions)
    # The surface is twice as high as the mean centre, which is less noisy than the highest one.
    edges = np.linspace(0.15 * LENGTH, 0.9 * LENGTH, 7)
    counts, _ = np.histogram(positions[:, 0], edges)
    sums, _ = np.histogram(positions[:, 0], edges, weights=positions[:, 2])
    slope = np.polyfit(edges[1:], 2 * sums / np.maximum(counts, 1), 1)[0]
    return float(np.degrees(np.arctan(-slope)))


def calibrate(checkpoint: Path, target: float, trials: int = 6) -> tuple[float, float, float]:
    """Bisects, and returns the friction, the cohesion and the angle of the closest trial."""
    low, high = 0.0, 2.0
    results = []
    for _ in range(trials):
        # Friction rises as this goes from 0 to 1, and cohesion as it goes on to 2.
        middle = (low + high) / 2
        friction = MOST_FRICTION * min(middle, 1)
        cohesion = MOST_COHESION * max(middle - 1, 0)
        angle = angle_of_repose(checkpoint, friction, cohesion)
        print(f"friction {friction:.3f}, cohesion {cohesion:.0f} J/m3: {angle:.1f} degrees")
        results.append((friction, cohesion, angle))
        low, high = (middle, high) if angle < target else (low, middle)
    return min(results, key=lambda result: abs(result[2] - target))


if __name__ == "__main__":
    measured = float(sys.argv[1]) if len(sys.argv) > 1 else 35.0
    with tempfile.TemporaryDirectory() as scratch:
        best = calibrate(fill(Path(scratch)), measured)
    print("closest: friction {:.3f} and cohesion {:.0f} give {:.1f} degrees".format(*best))
