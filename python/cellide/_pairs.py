"""Finding touching pairs."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, blaming, length, split_rows, warn, whole
from ._bodies import BodiesLike, Boxes, Checked, Spheres, centres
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

    @cached_property
    def lists(self) -> list[Indices]:
        """For each body of the first set, its neighbours in order."""
        return split_rows(*self.csr[1:])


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
        cutoff: float | None = None,
        against: BodiesLike | None = None,
        margin: float = 0.0,
        box: BoxLike = None,
        periodic: Periodic = None,
    ) -> Indices:
        """As `cellide.pairs`."""
        search = _Search((positions, radii, against), cutoff, margin, box, periodic)
        return search.find(self._own_finder(), False).pairs

    def neighbours(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        cutoff: float | None = None,
        against: BodiesLike | None = None,
        margin: float = 0.0,
        box: BoxLike = None,
        periodic: Periodic = None,
    ) -> Neighbours:
        """As `cellide.neighbours`."""
        search = _Search((positions, radii, against), cutoff, margin, box, periodic)
        return search.find(self._own_finder(), True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same settings, and buffers of its own."""
        backend, method, max_pairs = self._settings
        return partial(type(self), backend=backend, method=method, max_pairs=max_pairs), ()

    def _own_finder(self) -> _native.Finder:
        if self._process != os.getpid():
            # This is a forked child. The parent's finder may hold a GPU, or be about to open one.
            self._process, self._finder = os.getpid(), _native.Finder(*self._settings)
        return self._finder


class _Search:
    """The checked arguments of one search."""

    def __init__(
        self,
        sets: tuple[BodiesLike, ArrayLike | None, BodiesLike | None],
        cutoff: float | None,
        margin: float,
        box: BoxLike,
        periodic: Periodic,
    ) -> None:
        given, radii, against = sets
        positions, margin = given, length("margin", margin)
        if cutoff is not None:
            positions, margin = centres(given, radii), length("cutoff", cutoff) + margin
            against = None if against is None else centres(against, None)
        first = Checked(positions, radii, None)
        second = None if against is None else _second(against, radii, first)
        domain = search_domain(given, first, box, periodic)
        # Equal spheres give exactly the pairs of points with a margin, and points need no copy.
        a, b = first.common_radius, (first if second is None else second).common_radius
        reach = a + b + margin if a is not None and b is not None else np.inf
        as_points = bool(reach <= 1e150)
        self.first, self.second = first, second
        self.named = first.named | ({} if second is None else second.named)
        self.native = (
            first.native(as_points=as_points),
            None if second is None else second.native(as_points=as_points),
            domain,
            reach if as_points else margin,
        )

    def find(self, finder: _native.Finder, with_vectors: bool) -> Neighbours:
        with blaming(self.named):
            found, vectors = finder.find(*self.native, with_vectors)
        shape = (len(self.first), len(self.first if self.second is None else self.second))
        vectors = vectors.reshape(-1, 3)[:, : self.first.dim]
        return Neighbours(found.reshape(-1, 2), vectors, shape, self.second is None)


def _second(against: BodiesLike, radii: ArrayLike | None, first: Checked) -> Checked:
    if isinstance(against, Spheres | Boxes) or (isinstance(against, Frame) and radii is None):
        return Checked(against, None, first.dim, "against.")
    if radii is None or first.common_radius is None:
        raise ValueError("against needs sizes of its own; give cellide.Spheres(positions, radii)")
    return Checked(against, radii, first.dim, "against.")


def search_domain(given: BodiesLike, bodies: Checked, box: BoxLike, periodic: Periodic) -> Domain:
    """A frame brings its own box. Warns of a `box` that may not mean what was intended."""
    own = given.domain if box is None and isinstance(given, Frame) else box
    domain = domain_of(own, periodic, bodies.dim)
    if box is None or isinstance(box, Domain):
        return domain
    if periodic is None and "periodic" not in domain.boundaries:
        warn("box is not periodic unless you say periodic=True")
    if np.shape(box) == (2, 2) and _looks_like_edges(domain, bodies.first):
        warn("a 2 by 2 box is two corners; for edges as rows, give cellide.Domain.from_edges(box)")
    return domain


def _looks_like_edges(domain: Domain, points: Floats) -> bool:
    """Whether the corners enclose no area, or as edges would hold many more of the points."""
    rows = np.array([domain.min, domain.max])
    if np.linalg.matrix_rank(rows) < 2 or not len(points):
        return False
    sample = points[:: len(points) // 1000 + 1]
    fractions = sample @ np.linalg.inv(rows)
    in_cell = ((fractions > -1e-6) & (fractions < 1 + 1e-6)).all(axis=1).mean()
    in_corners = ((sample >= rows[0]) & (sample <= rows[1])).all(axis=1).mean()
    return bool((rows[1] < rows[0]).any() or in_cell > in_corners + 0.1)


def pairs(
    positions: BodiesLike,
    radii: ArrayLike | None = None,
    *,
    cutoff: float | None = None,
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
        radii: One for all, or one for each.
        cutoff: In place of radii: pair the centres that are at most this far apart.
        against: A second set. Then i is from the first and j from this one. Bare centres take the
            first set's one radius.
        margin: Also pair bodies whose gap is at most this.
        box: Lengths from the origin, two corners, a `Domain`, or a box of freud's.
        periodic: For all axes, for each, or by name, as in "xy". A pair counts once if any of its
            images touch; `neighbour_list` gives every image.
        backend: "auto" is the CPU for one search. A `PairFinder` that is reused on large inputs
            times a hardware GPU too, and keeps the quicker.
        method: How the pairs are found.
        max_pairs: More raise `TooManyPairsError`.

    Raises:
        ValueError: With the argument and the index, for a wrong shape, a NaN or a negative radius.
    """
    finder = PairFinder(backend=backend, method=method, max_pairs=max_pairs)
    return finder.pairs(
        positions, radii, cutoff=cutoff, against=against, margin=margin, box=box, periodic=periodic
    )


def neighbours(
    positions: BodiesLike,
    radii: ArrayLike | None = None,
    *,
    cutoff: float | None = None,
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
        positions, radii, cutoff=cutoff, against=against, margin=margin, box=box, periodic=periodic
    )


def clusters(
    positions: BodiesLike,
    radii: ArrayLike | None = None,
    *,
    cutoff: float | None = None,
    margin: float = 0.0,
    box: BoxLike = None,
    periodic: Periodic = None,
    backend: Backend = "auto",
    max_pairs: int = _native.DEFAULT_MAX_PAIRS,
) -> NDArray[np.int64]:
    """Each body's cluster, which holds all that a chain of `pairs` joins to it.

    Clusters are numbered from zero in the order of their first bodies, and `np.bincount` gives
    their sizes.
    """
    search = _Search((positions, radii, None), cutoff, margin, box, periodic)
    with blaming(search.named):
        return _native.Finder(backend, "grid", whole("max_pairs", max_pairs)).clusters(
            *search.native
        )
