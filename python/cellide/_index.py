"""Queries against a standing set."""

from dataclasses import astuple
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import (
    blaming,
    check_values,
    integers,
    length,
    numbers,
    per_body,
    split_rows,
    vectors,
    whole,
)
from ._bodies import BodiesLike, Boxes, Checked, Spheres, centres
from ._domain import BoxLike, Domain, Periodic
from ._frame import Frame
from ._pairs import search_domain

Structure: TypeAlias = Literal["tree", "grid", "orthtree", "sweep", "naive"]
Handles: TypeAlias = NDArray[np.int64]
Hits: TypeAlias = tuple[NDArray[np.float64], Handles]

PICKLE_VERSION = 1
# One query for this many takes so little time that Ctrl-C can wait for it.
FEW_NEAREST = 1000


class Index:
    """A standing set of spheres and boxes, to edit and to ask about. It keeps a copy of them.

    Bodies are named by handles. Those of the first bodies are their rows, and `insert` gives the
    rest. After an error the index is as it was. Many threads may ask at once.

    `positions`, `radii`, `box` and `periodic` are as for `cellide.pairs`, but bare positions are
    points, and on an axis of a box that is not periodic every centre must be inside. `cell_size` is
    for the grid. Only the tree is quick at rays and nearest bodies. With `cutoff` in place of
    radii, the bodies are points, and that is the cut-off of `pairs`, `query` and `neighbours`
    unless they are given another.

    Queries take (M, dim) points, or a single one of shape (dim,), whose answer has no axis for M. A
    pickled copy has the same handles.
    """

    def __init__(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        cutoff: float | None = None,
        box: BoxLike = None,
        periodic: Periodic = None,
        structure: Structure = "tree",
        cell_size: ArrayLike | None = None,
    ) -> None:
        self._cutoff = None if cutoff is None else length("cutoff", cutoff)
        bodies = _checked(positions if cutoff is None else centres(positions, radii), radii, None)
        self._dim = bodies.dim
        cells = None
        if cell_size is not None:
            sizes = numbers("cell_size", cell_size)
            if structure != "grid" or sizes.shape not in ((), (self._dim,)):
                raise ValueError(
                    'cell_size needs structure="grid", and one size or one for each axis'
                )
            cells = np.resize(sizes, 3).tolist()
        self._settings = (search_domain(positions, bodies, box, periodic), structure, cells)
        with blaming(bodies.named):
            self._index = _native.Index(bodies.native(), *self._settings)

    def __getstate__(self) -> tuple[Any, ...]:
        domain, *rest = self._settings
        return PICKLE_VERSION, self._index.state(), self._cutoff, astuple(domain), *rest

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != PICKLE_VERSION:
            raise ValueError("the index was pickled by a later version of cellide")
        _, (handles, shapes, count), self._cutoff, fields, structure, cells = state
        self._settings = (Domain(*fields), structure, cells)
        self._dim = self._settings[0].dim
        contents = (np.array(handles, np.int64), np.array(shapes, np.float64).reshape(-1, 6), count)
        self._index = _native.Index.restore(contents, *self._settings)

    def __len__(self) -> int:
        return len(self._index)

    def insert(self, positions: BodiesLike, radii: ArrayLike | None = None) -> Handles:
        """Adds bodies, and returns their handles."""
        bodies = _checked(self._as_stored(positions, radii), radii, self._dim)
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
        bodies = Checked(self._as_stored(positions, radii), radii, self._dim)
        if len(moved) != len(bodies):
            raise ValueError(f"handles has {len(moved)} values, for {len(bodies)} bodies")
        with blaming(bodies.named):
            self._index.move_to(moved, bodies.native())

    def pairs(self, *, cutoff: float | None = None) -> Handles:
        """Every pair of handles that touch, or are within `cutoff`, as a sorted (P, 2) array."""
        margin = (self._cutoff or 0.0) if cutoff is None else length("cutoff", cutoff)
        return self._index.pairs(margin).reshape(-1, 2)

    def query(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        cutoff: float | None = None,
        max_pairs: int = _native.DEFAULT_MAX_PAIRS,
    ) -> Handles:
        """What each of some points, spheres or `Boxes` touches, or has within `cutoff`.

        Returns a sorted (P, 2) array of a probe's row and a body's handle. For a single point, it
        returns just the handles.
        """
        if cutoff is not None:
            if radii is not None or isinstance(positions, Spheres | Boxes | Frame):
                positions = centres(positions, radii).positions
            radii = length("cutoff", cutoff)
        elif radii is None and not isinstance(positions, Spheres | Boxes):
            radii = self._cutoff
        point, is_single = self._one_point(positions)
        radius = 0.0 if radii is None else radii
        if point and isinstance(radius, float | int) and 0 <= radius <= 1e150:
            handles = self._index.query_one(point, radius)
            if len(handles) <= max_pairs:
                if is_single:
                    return handles
                rows = np.zeros((len(handles), 2), np.int64)
                rows[:, 1] = handles
                return rows
        probes = _checked(np.array([positions]) if is_single else positions, radii, self._dim)
        for name, array in probes.named.items():
            check_values(name, array)
        found = self._index.query(probes.native(), whole("max_pairs", max_pairs)).reshape(-1, 2)
        return found[:, 1].copy() if is_single else found

    def neighbours(
        self,
        positions: BodiesLike,
        radii: ArrayLike | None = None,
        *,
        cutoff: float | None = None,
        max_pairs: int = _native.DEFAULT_MAX_PAIRS,
    ) -> Any:
        """As `query`, but a list with the sorted handles of each probe, like `query_ball_point`."""
        found = self.query(positions, radii, cutoff=cutoff, max_pairs=max_pairs)
        if found.ndim == 1:
            return found
        rows = np.arange(len(_checked(positions, radii, self._dim)) + 1)
        return split_rows(found[:, 1].copy(), np.searchsorted(found[:, 0], rows))

    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: float = np.inf
    ) -> Hits:
        """The distance to the first body along each ray, and its handle; or infinity and -1.

        One direction may serve all the rays. In a periodic domain, give `max_distance`.
        """
        is_single = self._one_point(origins)[1]
        starts = self._points("origins", np.array([origins]) if is_single else origins)
        ways = per_body("directions", numbers("directions", directions), len(starts), self._dim)
        hits = self._index.cast_rays(starts, self._points("directions", ways), max_distance)
        return (hits[0][0], hits[1][0]) if is_single else hits

    def nearest(
        self,
        points: ArrayLike,
        k: int = 1,
        *,
        cutoff: float = np.inf,
        exclude: ArrayLike | None = None,
    ) -> Hits:
        """The distances from each point to the k nearest surfaces, and those bodies' handles.

        Both are (M, k), nearest first. Past the last body within `cutoff` they hold infinity and
        -1. `exclude` has a handle for each point to pass over: for the bodies' own neighbours, that
        is `range(len(x))`.
        """
        count = whole("k", k)
        if not cutoff >= 0:
            raise ValueError(f"cutoff is {cutoff}, and must not be negative")
        if exclude is not None and np.asarray(exclude).dtype == bool:
            raise ValueError("exclude takes a handle for each point, such as range(len(x))")
        point, is_single = self._one_point(points)
        if point and exclude is None and count <= FEW_NEAREST:
            distances, handles = self._index.nearest_to_one(point, count, cutoff)
            return (distances, handles) if is_single else (distances[None], handles[None])
        starts = self._points("points", np.array([points]) if is_single else points)
        if exclude is not None:
            exclude = per_body("exclude", integers("exclude", exclude, np.int64), len(starts))
        distances, handles = self._index.nearest(starts, count, cutoff, exclude)
        shape = (count,) if is_single else (len(starts), count)
        return distances.reshape(shape), handles.reshape(shape)

    def _as_stored(self, positions: BodiesLike, radii: ArrayLike | None) -> BodiesLike:
        return positions if self._cutoff is None else centres(positions, radii)

    def _one_point(self, values: Any) -> tuple[list[float] | None, bool]:
        """The coordinates, if `values` is one valid point, and whether it has no axis for the rows.

        This takes a fraction of the time of the general checks, which name any fault.
        """
        if type(values) is np.ndarray:
            if values.size > 3:
                return None, False
            values = values.tolist()
        if not isinstance(values, list | tuple):
            return None, False
        is_single = len(values) == self._dim and not hasattr(values[0], "__len__")
        point = values[0] if len(values) == 1 else values
        if not isinstance(point, list | tuple) or len(point) != self._dim:
            return None, False
        for value in point:
            if not (isinstance(value, float) and abs(value) <= 1e150):
                if type(value) is not int or abs(value) > 2**53:
                    return None, is_single
        return [*point, 0.0][:3], is_single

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
