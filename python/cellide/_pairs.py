"""Finding touching pairs."""

import os
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import blaming, whole
from ._bodies import BodiesLike, Boxes, Checked, Spheres
from ._domain import BoxLike, Domain, Periodic, domain_of
from ._frame import Frame

Backend: TypeAlias = Literal["auto", "cpu", "gpu"]
Method: TypeAlias = Literal["grid", "brute", "sweep", "tree", "orthtree"]
Indices: TypeAlias = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs, with the vectors between them."""

    pairs: Indices
    """(P, 2), as from `cellide.pairs`."""
    vectors: NDArray[np.float64]
    """(P, dim), from the centre of i to the nearest image of the centre of j."""
    shape: tuple[int, int]
    """The sizes of the two sets."""
    is_one_set: bool
    """Whether each pair stands for both (i, j) and (j, i)."""

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """(P,), between the centres."""
        return np.asarray(np.linalg.norm(self.vectors, axis=1))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many neighbours each body of the first set has."""
        owners = self.pairs.ravel() if self.is_one_set else self.pairs[:, 0]
        return np.bincount(owners, minlength=self.shape[0])

    @cached_property
    def csr(self) -> tuple[NDArray[np.float64], Indices, NDArray[np.intp]]:
        """Neighbour lists, as distances, indices and offsets.

        The neighbours of body i are `indices[offsets[i]:offsets[i + 1]]`, in order. For a matrix,
        call `scipy.sparse.csr_array(found.csr, shape=found.shape)`.
        """
        offsets = np.concatenate([[0], np.cumsum(self.counts)])
        if not self.is_one_set:
            return self.distances.copy(), self.pairs[:, 1].copy(), offsets
        both = np.concatenate([self.pairs[:, ::-1], self.pairs])
        order = np.argsort(both[:, 0], kind="stable")
        return np.tile(self.distances, 2)[order], both[order, 1], offsets


class PairFinder:
    """Finds pairs again and again, and keeps its buffers and its GPU between calls.

    Its methods take the other arguments of `cellide.pairs`. One thread may use it at a time.
    """

    def __init__(
        self,
        *,
        backend: Backend = "auto",
        method: Method = "grid",
        max_pairs: int = _native.DEFAULT_MAX_PAIRS,
    ) -> None:
        self._settings = (backend, method, whole("max_pairs", max_pairs))
        self._process, self._finder = os.getpid(), _native.Finder(*self._settings)

    @property
    def backend(self) -> str:
        """Where the last search ran: "cpu" or "gpu"."""
        return self._finder.report()[0]

    @property
    def adapter(self) -> str | None:
        """The name of the GPU that the last search used."""
        return self._finder.report()[1]

    def pairs(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        against: BodiesLike | None = None,
        margin: float = 0.0,
        box: BoxLike = None,
        periodic: Periodic = None,
    ) -> Indices:
        """As `cellide.pairs`."""
        return self._find((positions, radii, against), margin, (box, periodic), False).pairs

    def neighbours(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        against: BodiesLike | None = None,
        margin: float = 0.0,
        box: BoxLike = None,
        periodic: Periodic = None,
    ) -> Neighbours:
        """As `cellide.neighbours`."""
        return self._find((positions, radii, against), margin, (box, periodic), True)

    def _find(
        self,
        sets: tuple[BodiesLike, ArrayLike | None, BodiesLike | None],
        margin: float,
        space: tuple[BoxLike, Periodic],
        with_vectors: bool,
    ) -> Neighbours:
        if self._process != os.getpid():
            # This is a forked child. The parent's finder may hold a GPU, or be about to open one.
            self._process, self._finder = os.getpid(), _native.Finder(*self._settings)
        positions, radii, against = sets
        first = Checked(positions, radii, None)
        second = None if against is None else _second(against, radii, first)
        if not 0 <= margin <= 1e150:
            raise ValueError(f"margin is {margin}, and must be from 0 to 1e150")
        domain = search_domain(positions, *space, first.dim)
        # Equal spheres give exactly the pairs of points with a margin, and points need no copy.
        a, b = first.common_radius, (first if second is None else second).common_radius
        reach = a + b + margin if a is not None and b is not None else np.inf
        as_points = bool(reach <= 1e150)
        partners = None if second is None else second.native(as_points=as_points)
        with blaming(first.named | ({} if second is None else second.named)):
            found, vectors = self._finder.find(
                first.native(as_points=as_points),
                partners,
                domain,
                reach if as_points else margin,
                with_vectors,
            )
        shape = (len(first), len(first if second is None else second))
        vectors = vectors.reshape(-1, 3)[:, : first.dim]
        return Neighbours(found.reshape(-1, 2), vectors, shape, second is None)


def _second(against: BodiesLike, radii: ArrayLike | None, first: Checked) -> Checked:
    if isinstance(against, Spheres | Boxes) or (isinstance(against, Frame) and radii is None):
        return Checked(against, None, first.dim, "against.")
    if radii is None or first.common_radius is None:
        raise ValueError("against needs sizes of its own; give cellide.Spheres(positions, radii)")
    return Checked(against, radii, first.dim, "against.")


def search_domain(bodies: BodiesLike, box: BoxLike, periodic: Periodic, dim: int) -> Domain:
    """A frame brings its own box."""
    domain = domain_of(
        bodies.domain if box is None and isinstance(bodies, Frame) else box, periodic, dim
    )
    is_bare = box is not None and periodic is None and not isinstance(box, Domain)
    if is_bare and "periodic" not in domain.boundaries:
        warnings.warn("box is not periodic unless you say periodic=True", stacklevel=5)
    return domain


def pairs(
    positions: BodiesLike,
    radii: ArrayLike | None = None,
    *,
    against: BodiesLike | None = None,
    margin: float = 0.0,
    box: BoxLike = None,
    periodic: Periodic = None,
    backend: Backend = "auto",
    method: Method = "grid",
    max_pairs: int = _native.DEFAULT_MAX_PAIRS,
) -> Indices:
    """Every pair of bodies that touch or overlap, as a sorted (P, 2) array with i < j.

    The answer is exact in float64, and the same for every back end and method.

    Args:
        positions: (N, 2) or (N, 3) centres; or `Spheres`, `Boxes` or a `Frame`.
        radii: One for all, or one for each. Points within r of each other have the radius r / 2.
        against: A second set. Then i is from the first and j from this one. Bare centres take the
            first set's one radius.
        margin: Also pair bodies whose gap is at most this.
        box: Lengths from the origin, two corners, a `Domain`, or a box of freud's.
        periodic: For all axes, for each, or by name, as in "xy". A pair counts once if any of its
            images touch.
        backend: "auto" is the CPU for one search. A `PairFinder` that is reused on large inputs
            times a hardware GPU too, and keeps the quicker.
        method: How the pairs are found.
        max_pairs: More raise `TooManyPairsError`.

    Raises:
        ValueError: With the argument and the index, for a wrong shape, a NaN or a negative radius.
    """
    finder = PairFinder(backend=backend, method=method, max_pairs=max_pairs)
    return finder.pairs(
        positions, radii, against=against, margin=margin, box=box, periodic=periodic
    )


def neighbours(
    positions: BodiesLike,
    radii: ArrayLike | None = None,
    *,
    against: BodiesLike | None = None,
    margin: float = 0.0,
    box: BoxLike = None,
    periodic: Periodic = None,
    backend: Backend = "auto",
    method: Method = "grid",
    max_pairs: int = _native.DEFAULT_MAX_PAIRS,
) -> Neighbours:
    """As `pairs`, with distances, separation vectors and neighbour lists."""
    finder = PairFinder(backend=backend, method=method, max_pairs=max_pairs)
    return finder.neighbours(
        positions, radii, against=against, margin=margin, box=box, periodic=periodic
    )
