"""Queries against a standing set."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import blaming, check_values, integers, numbers, per_body, vectors, whole
from ._bodies import BodiesLike, Boxes, Checked, Spheres
from ._domain import BoxLike, Periodic, domain_of
from ._frame import Frame

Structure: TypeAlias = Literal["tree", "grid", "orthtree", "sweep", "naive"]
Handles: TypeAlias = NDArray[np.int64]
Hits: TypeAlias = tuple[NDArray[np.float64], Handles]


class Index:
    """A standing set of spheres and boxes, to edit and to ask about. It keeps a copy of them.

    Bodies are named by handles. Those of the first bodies are their rows, and `insert` gives the
    rest. After an error the index is as it was. Many threads may ask at once.

    `positions`, `radii`, `box` and `periodic` are as for `cellide.pairs`, but bare positions are
    points, and on an axis of a box that is not periodic every centre must be inside. `cell_size` is
    for the grid. Only the tree is quick at rays and nearest bodies.
    """

    def __init__(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        box: BoxLike = None,
        periodic: Periodic = None,
        structure: Structure = "tree",
        cell_size: ArrayLike | None = None,
    ) -> None:
        bodies = _checked(positions, radii, None)
        self._dim = bodies.dim
        if box is None and isinstance(positions, Frame):
            box = positions.domain
        cells = None
        if cell_size is not None:
            sizes = numbers("cell_size", cell_size)
            if structure != "grid" or sizes.shape not in ((), (self._dim,)):
                raise ValueError(
                    'cell_size needs structure="grid", and one size or one for each axis'
                )
            cells = np.resize(sizes, 3).tolist()
        with blaming(bodies.named):
            self._index = _native.Index(
                bodies.native(), domain_of(box, periodic, self._dim), structure, cells
            )

    def __len__(self) -> int:
        return len(self._index)

    def insert(self, positions: BodiesLike, radii: ArrayLike | None = None) -> Handles:
        """Adds bodies, and returns their handles."""
        bodies = _checked(positions, radii, self._dim)
        with blaming(bodies.named):
            return self._index.insert(bodies.native())

    def remove(self, handles: ArrayLike) -> None:
        """Takes bodies out. Their handles are never given again."""
        self._index.remove(integers("handles", handles, np.int64).ravel())

    def move_to(
        self, handles: ArrayLike, positions: BodiesLike, radii: ArrayLike | None = None
    ) -> None:
        """Gives bodies new places and sizes. Positions need their radii again."""
        moved = integers("handles", handles, np.int64).ravel()
        bodies = Checked(positions, radii, self._dim)
        if len(moved) != len(bodies):
            raise ValueError(f"handles has {len(moved)} values, for {len(bodies)} bodies")
        with blaming(bodies.named):
            self._index.move_to(moved, bodies.native())

    def pairs(self) -> Handles:
        """Every touching pair of handles, as a sorted (P, 2) array."""
        return self._index.pairs().reshape(-1, 2)

    def query(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        max_pairs: int = _native.DEFAULT_MAX_PAIRS,
    ) -> Handles:
        """What each of some points, spheres or `Boxes` touches.

        Returns a sorted (P, 2) array of a probe's row and a body's handle.
        """
        probes = _checked(positions, radii, self._dim)
        for name, array in probes.named.items():
            check_values(name, array)
        return self._index.query(probes.native(), whole("max_pairs", max_pairs)).reshape(-1, 2)

    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: float = np.inf
    ) -> Hits:
        """The distance to the first body along each ray, and its handle; or infinity and -1.

        One direction may serve all the rays. In a periodic domain, give `max_distance`.
        """
        starts = self._points("origins", origins)
        ways = per_body("directions", numbers("directions", directions), len(starts), self._dim)
        return self._index.cast_rays(starts, self._points("directions", ways), max_distance)

    def nearest(self, points: ArrayLike, k: int = 1) -> Hits:
        """The distances from each point to the k nearest surfaces, and those bodies' handles.

        Both are (M, k), nearest first. Past the last body they hold infinity and -1.
        """
        starts, count = self._points("points", points), whole("k", k)
        distances, handles = self._index.nearest(starts, count)
        return distances.reshape(len(starts), count), handles.reshape(len(starts), count)

    def _points(self, name: str, values: ArrayLike) -> NDArray[np.float64]:
        array = vectors(name, values, self._dim)
        check_values(name, array)
        return array.astype(np.float64, copy=False)


def _checked(bodies: BodiesLike, radii: ArrayLike | None, dim: int | None) -> Checked:
    has_sizes = isinstance(bodies, Spheres | Boxes) or (
        isinstance(bodies, Frame) and (bodies.radii is not None or bodies.corners is not None)
    )
    checked = Checked(bodies, 0.0 if radii is None and not has_sizes else radii, dim)
    if any(label is not None for label in checked.labels):
        raise ValueError(
            "an index takes no groups or masks, and no worlds or exclusions; "
            "use cellide.pairs with against"
        )
    return checked
