"""Neighbour lists with every periodic image, and g(r)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import check_values, whole
from ._domain import Domain
from ._pairs import Backend
from ._systems import CutoffLike, Systems, structure_of

LETTERS = frozenset("ijSdDP")


def neighbour_list(
    quantities: str,
    x: Any,
    cutoff: CutoffLike,
    cell: ArrayLike | Domain | None = None,
    pbc: ArrayLike | None = None,
    full: bool = True,
    batch: ArrayLike | None = None,
    *,
    k: int | None = None,
    species: ArrayLike | None = None,
    self_interaction: bool = False,
    backend: Backend = "auto",
    max_pairs: int = _native.DEFAULT_MAX_PAIRS,
) -> Any:
    """An entry for each periodic image nearer than the cut-off, as in ASE's `neighbor_list`.

    Entries are sorted by i, then j, then S. A point's own images are among its neighbours.

    Args:
        quantities: Letters for the arrays to return: "i" and "j" for the points, "S" for the shift,
            "D" for the vector `x[j] - x[i] + S @ cell`, "d" for its length, and "P" for i and j
            side by side. One letter gives one array, and more give a tuple. Integers are int64.
        x: (N, 3) or (N, 2) positions, which may lie outside the cell; or ASE's `Atoms` or a
            `Frame`, which bring their own cell, pbc and species; or a list of those, as a batch.
        cutoff: One distance; a radius for each point, so that a pair's cut-off is the sum of two;
            or a dict by pair of species, such as `{("Si", "O"): 1.9}`, in which other pairs never
            count.
        cell: The edges as rows, in any orientation; three lengths; or a `Domain`. With `batch` it
            may be (B, 3, 3). An edge that is not periodic is ignored.
        pbc: Whether the edges are periodic: for all, for each, or with `batch` as (B, 3). By
            default none is, unless x or a `Domain` says so.
        full: If false, list only one of (i, j, S) and (j, i, -S): that with i < j, or for a point's
            own image, that whose first non-zero shift is positive.
        batch: (N,) numbers from zero. Points pair only within their system, and i and j are rows of
            x.
        k: Keep only each point's k nearest. A tie goes to the earlier entry. It needs a full list.
        species: (N,) names or numbers, for a dict of cut-offs.
        self_interaction: Add each point as its own neighbour with no shift, beyond any k.
        backend: "gpu" finds the candidates on a GPU. "auto" is the CPU.
        max_pairs: More entries raise `TooManyPairsError`.

    Raises:
        ValueError: For a wrong shape, a NaN, singular periodic edges, or a batch that does not
            match its cells.
    """
    if not (isinstance(quantities, str) and quantities and LETTERS.issuperset(quantities)):
        raise ValueError(f'quantities is {quantities!r}, and must be letters from "ijSdDP"')
    if k is not None and not full:
        raise ValueError("k needs full=True: j may be among the nearest of i, and not the reverse")
    systems = Systems(structure_of(x, cell, pbc, species, batch, cutoff), cutoff)
    nearest = None if k is None else whole("k", k)
    try:
        lists = _native.Lists(
            systems.native, bool(full), nearest, backend, whole("max_pairs", max_pairs)
        )
    except _native.BodyError as error:
        check_values("x", systems.given)
        row, reason = str(error).removeprefix("body ").split(": ", 1)
        given = row if systems.order is None else systems.order[int(row)]
        raise ValueError(f"x[{given}]: {reason}") from None

    is_rearranged = self_interaction or systems.order is not None or "P" in quantities
    wanted = quantities + "ij" if is_rearranged else quantities
    count = lists.count(72 * (1 + is_rearranged))
    arrays: dict[str, Any] = {
        "i": np.empty(count, np.int64) if "i" in wanted else None,
        "j": np.empty(count, np.int64) if "j" in wanted else None,
        "S": np.empty((count, 3), np.int64) if "S" in wanted else None,
        "d": np.empty(count) if "d" in wanted else None,
        "D": np.empty((count, 3)) if "D" in wanted else None,
    }
    i, j, shifts, distances, vectors = arrays.values()
    lists.fill(systems.points, (i, j, shifts), (distances, vectors))
    if is_rearranged or systems.dim == 2:
        arrays = {letter: array for letter, array in arrays.items() if array is not None}
        _rearrange(arrays, systems, self_interaction, full)
        if "P" in quantities:
            arrays["P"] = np.column_stack([arrays["i"], arrays["j"]])
    return arrays[quantities] if len(quantities) == 1 else tuple([arrays[q] for q in quantities])


def _rearrange(
    arrays: dict[str, Any], systems: Systems, self_interaction: bool, full: bool
) -> None:
    """Adds each point as its own neighbour, and puts the entries in the terms of the input."""
    if self_interaction:
        count = len(systems.points)
        own = np.flatnonzero(np.broadcast_to(systems.own_cutoffs() > 0, count))
        keys = arrays["i"] * count + arrays["j"]
        first, last = (np.searchsorted(keys, own * (count + 1), side) for side in ("left", "right"))
        # In a full list, half of a point's own images have shifts below zero.
        places = (first + last) // 2 if full else first
        for letter, array in arrays.items():
            arrays[letter] = np.insert(array, places, own if letter in "ij" else 0, axis=0)
    if systems.order is not None:
        arrays["i"], arrays["j"] = systems.order[arrays["i"]], systems.order[arrays["j"]]
        entries = np.argsort(arrays["i"], kind="stable")
        arrays.update({letter: array[entries] for letter, array in arrays.items()})
    for letter in arrays.keys() & {"S", "D"}:
        arrays[letter] = np.ascontiguousarray(arrays[letter][:, : systems.dim])


class RadialDistribution(NamedTuple):
    """A value of each for every bin."""

    r: NDArray[np.float64]
    """The bin's centre."""
    g: NDArray[np.float64]
    """The pairs in the bin, over those that the mean density would give."""
    coordination: NDArray[np.float64]
    """The mean number of neighbours up to the bin's end."""


def radial_distribution(
    frames: Any,
    cutoff: float,
    bins: int = 100,
    *,
    cell: ArrayLike | Domain | None = None,
    between: tuple[Any, Any] | None = None,
    species: ArrayLike | None = None,
) -> RadialDistribution:
    """g(r), summed over frames. It counts every periodic image, and keeps no list of the pairs.

    Args:
        frames: One `Frame`, `Atoms` or array of positions, or any iterable of them, such as
            `cellide.trajectory(path)`. The cell may change, and must be periodic on every axis.
        cutoff: Where the last bin ends.
        bins: How many there are.
        cell: For frames that have none, as in `neighbour_list`.
        between: Two species, for the g(r) of the second around the first.
        species: For frames that have none, one for each point.
    """
    bins = whole("bins", bins, 1, 10_000_000)
    if not 0 < cutoff <= 1e100:
        raise ValueError(f"cutoff is {cutoff}, and must be above 0 and at most 1e100")
    cutoffs: CutoffLike = float(cutoff) if between is None else {(between[0], between[1]): cutoff}
    pbc = None if cell is None or isinstance(cell, Domain) else True
    edges = np.linspace(0, cutoff, bins + 1)
    found, ideal, centres = np.zeros(bins), np.zeros(bins), 0
    for number, frame in enumerate(_each_frame(frames)):
        try:
            systems = Systems(structure_of(frame, cell, pbc, species, None, cutoffs), cutoffs)
            dim = systems.dim
            if systems.periodic != [2**dim - 1]:
                raise ValueError(
                    "g(r) needs a density, so every axis must be periodic; give a cell"
                )
            counts = _native.count_distances(systems.native, cutoff, bins)
        except ValueError as error:
            raise type(error)(f"frame {number}: {error}") from None
        own = others = len(systems.points)
        is_mixed = between is not None and between[0] != between[1]
        if between is not None:
            # The table's rows are in the order in which it names the species.
            rows = systems.native[-1][0]
            own, others = int((rows == 0).sum()), int((rows == is_mixed).sum())
        volume = abs(np.linalg.det(systems.cells.reshape(3, 3)[:dim, :dim]))
        shells = np.diff(edges**dim) * np.pi * (4 / 3 if dim == 3 else 1)
        found += counts / (1 + is_mixed)
        ideal += shells * own * others / volume
        centres += own
    if not ideal.any():
        missing = "points" if between is None else f"both of the species {between}"
        raise ValueError(f"no frame has {missing}")
    return RadialDistribution(
        (edges[1:] + edges[:-1]) / 2, found / ideal, np.cumsum(found) / centres
    )


def _each_frame(frames: Any) -> Any:
    if hasattr(frames, "positions"):
        return [frames]
    if isinstance(frames, np.ndarray | list | tuple) and len(frames):
        first = frames[0]
        if not hasattr(first, "positions") and np.ndim(first) == 1:
            return [frames]
    return frames
