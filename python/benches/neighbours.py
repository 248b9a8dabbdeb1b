"""Times whole calls for neighbour lists and queries beside vesin's and scipy's, on one thread.

python neighbours.py
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import vesin
from ase import Atoms
from ase.build import bulk
from scipy.spatial import cKDTree

import cellide

ROUNDS = 7
CUTOFF = 5.0

random = np.random.default_rng(0)


def compare(name: str, ours: Callable[[], Any], peer: Callable[[], Any], repeats: int = 1) -> None:
    """Each call returns a count or a sum, which must agree."""
    if not np.isclose(ours(), peer(), rtol=1e-9):
        raise SystemExit(f"{name}: cellide gives {ours()}, and the peer {peer()}")
    best = [np.inf, np.inf]
    for _ in range(ROUNDS):
        for side, call in enumerate([ours, peer]):
            started = time.perf_counter()
            for _ in range(repeats):
                call()
            best[side] = min(best[side], 1e3 * (time.perf_counter() - started) / repeats)
    print(f"| {name} | {best[0]:.3g} | {best[1]:.3g} | {best[1] / best[0]:.1f} |")


def silicon(repeats: tuple[int, int, int]) -> Atoms:
    atoms = bulk("Si", cubic=True) * repeats
    atoms.set_cell(atoms.cell @ (np.eye(3) + random.normal(0, 0.02, (3, 3))), scale_atoms=True)
    atoms.positions += random.normal(0, 0.05, atoms.positions.shape)
    return atoms


def lists(name: str, structures: list[Atoms], repeats: int = 1) -> None:
    x = np.concatenate([atoms.positions for atoms in structures])
    cells = np.array([atoms.cell.array for atoms in structures])
    batch = np.repeat(np.arange(len(structures)), len(structures[0]))
    arguments = {"batch": batch} if len(structures) > 1 else {}
    calculator = vesin.NeighborList(cutoff=CUTOFF, full_list=True, n_threads=1)

    def with_vesin() -> int:
        found = [
            calculator.compute(atoms.positions, cell, True, "ijSd")
            for atoms, cell in zip(structures, cells, strict=True)
        ]
        return sum(len(arrays[0]) for arrays in found)

    def with_cellide() -> int:
        return len(cellide.neighbour_list("ijSd", x, CUTOFF, cells, True, **arguments)[0])

    compare(name, with_cellide, with_vesin, repeats)


def nearest(name: str, x: np.ndarray, side: float | None) -> None:
    compare(
        name,
        lambda: cellide.Index(x, box=side, periodic=bool(side)).nearest(x, 13)[0].sum(),
        lambda: cKDTree(x, boxsize=side).query(x, 13)[0].sum(),
    )


def main() -> None:
    cellide.set_threads(1)
    print("| | cellide, ms | peer, ms | peer / cellide |\n|---|---:|---:|---:|")
    lists("13,824 silicon atoms", [silicon((12, 12, 12))])
    lists("1,000 structures of 32 atoms", [silicon((2, 2, 1)) for _ in range(1000)])
    lists("One of 32 atoms", [silicon((2, 2, 1))], 300)
    lists("One of 8 atoms", [silicon((1, 1, 1))], 300)

    x = random.uniform(0, 50, (200_000, 3))
    nearest("The 13 nearest of 200,000, open", x, None)
    nearest("The same, periodic", x, 50)
    index, tree = cellide.Index(x), cKDTree(x)
    compare(
        "One point's neighbours",
        lambda: len(index.query(x[7], cutoff=1.5)),
        lambda: len(tree.query_ball_point(x[7], 1.5)),
        2000,
    )
    compare(
        "One point's 13 nearest",
        lambda: index.nearest(x[7], 13)[0][-1],
        lambda: tree.query(x[7], 13)[0][-1],
        2000,
    )


if __name__ == "__main__":
    main()
