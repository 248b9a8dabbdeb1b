"""Sets of bodies to search."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, check_values, integers, numbers, per_body, vectors
from ._frame import Frame

EVERY_GROUP = 0xFFFF_FFFF
NO_ID = 0xFFFF_FFFF


@dataclass(frozen=True, eq=False)
class Spheres:
    """Spheres, or disks if `positions` has two columns.

    `radii`, `groups` and `mask` have a value for each body, or one for all. Two bodies pair only if
    each one's `groups` shares a bit with the other's `mask`.

    `worlds` has a number for each body, and bodies pair only within a world. `exclusions` has an id
    or a row of up to four for each body, such as a triangle's vertices. Two bodies that share an id
    never pair, and -1 is no id.
    """

    positions: ArrayLike
    radii: ArrayLike = 0.0
    groups: ArrayLike | None = None
    mask: ArrayLike | None = None
    worlds: ArrayLike | None = None
    exclusions: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Boxes:
    """Axis-aligned boxes or rectangles, from their corners. The rest is as for `Spheres`."""

    min: ArrayLike
    max: ArrayLike
    groups: ArrayLike | None = None
    mask: ArrayLike | None = None
    worlds: ArrayLike | None = None
    exclusions: ArrayLike | None = None


BodiesLike: TypeAlias = Spheres | Boxes | Frame | ArrayLike


class Checked:
    """A set whose arrays have the right shapes. `prefix` goes before their names in messages."""

    def __init__(
        self, bodies: BodiesLike, radii: ArrayLike | None, dim: int | None, prefix: str = ""
    ) -> None:
        given = _described(bodies, radii)
        self.radii: Floats | None = None
        self.upper: Floats | None = None
        if isinstance(given, Boxes):
            self.first = vectors(prefix + "min", given.min, dim)
            self.upper = vectors(prefix + "max", given.max, self.dim)
            if len(self.upper) != len(self):
                raise ValueError(f"{prefix}max has {len(self.upper)} rows, and min has {len(self)}")
            self.named = {prefix + "min": self.first, prefix + "max": self.upper}
        else:
            self.first = vectors(prefix + "positions", given.positions, dim)
            self.radii = numbers(prefix + "radii", given.radii)
            per_body(prefix + "radii", self.radii, len(self))
            if self.radii.ndim == 0:
                check_values(prefix + "radii", self.radii)
            self.named = {prefix + "positions": self.first, prefix + "radii": self.radii}
        self.filters: NDArray[np.uint32] | None = None
        if given.groups is not None or given.mask is not None:
            self.filters = np.empty((len(self), 2), np.uint32)
            for column, (name, bits) in enumerate([("groups", given.groups), ("mask", given.mask)]):
                values = integers(prefix + name, EVERY_GROUP if bits is None else bits, np.uint32)
                self.filters[:, column] = per_body(prefix + name, values, len(self))
        self.worlds: NDArray[np.uint32] | None = None
        if given.worlds is not None:
            values = integers(prefix + "worlds", given.worlds, np.uint32)
            self.worlds = per_body(prefix + "worlds", values, len(self)).reshape(-1, 1).copy()
        self.exclusions: NDArray[np.uint32] | None = None
        if given.exclusions is not None:
            self.exclusions = _exclusion_rows(prefix + "exclusions", given.exclusions, len(self))

    @property
    def labels(self) -> list[NDArray[np.uint32] | None]:
        return [self.filters, self.worlds, self.exclusions]

    def __len__(self) -> int:
        return len(self.first)

    @property
    def dim(self) -> int:
        return int(self.first.shape[1])

    @property
    def common_radius(self) -> float | None:
        return float(self.radii) if self.radii is not None and self.radii.ndim == 0 else None

    def native(self, *, as_points: bool = False) -> tuple[Any, Any]:
        """The set as `_native` takes it, in float32 if every array is, and otherwise in float64."""
        radii = None if as_points else self.radii
        dtype = np.result_type(*(a.dtype for a in (self.first, radii, self.upper) if a is not None))
        if radii is not None:
            radii = np.broadcast_to(radii.astype(dtype, copy=False), len(self))
        upper = None if self.upper is None else self.upper.astype(dtype, copy=False)
        return (self.first.astype(dtype, copy=False), radii, upper), self.labels


def _exclusion_rows(name: str, given: ArrayLike, count: int) -> NDArray[np.uint32]:
    """Four ids for each body."""
    ids = integers(name, given, np.int64)
    columns = ids[:, None] if ids.ndim == 1 else ids
    if columns.ndim != 2 or len(columns) != count or columns.shape[1] > 4:
        wanted = f"({count},) or ({count}, k) with k up to 4"
        raise ValueError(f"{name} has the shape {ids.shape}, and must have {wanted}")
    if ids.size and not -1 <= ids.min() <= ids.max() <= NO_ID:
        raise ValueError(f"{name} must be from 0 to {NO_ID - 1}, or -1 for no id")
    rows = np.full((count, 4), NO_ID, np.uint32)
    rows[:, : columns.shape[1]] = columns & NO_ID
    return rows


def centres(bodies: BodiesLike, radii: ArrayLike | None) -> Spheres:
    """The bodies as points, for a search with a cut-off."""
    if radii is not None or isinstance(bodies, Boxes):
        sizes = "radii" if radii is not None else "Boxes"
        raise ValueError(f"cutoff is between points, so with {sizes} give margin in its place")
    if isinstance(bodies, Spheres):
        if np.any(bodies.radii):
            raise ValueError("cutoff is between points, so with radii give margin in its place")
        return bodies
    return Spheres(bodies.positions if isinstance(bodies, Frame) else bodies)


def _described(bodies: BodiesLike, radii: ArrayLike | None) -> Spheres | Boxes:
    if isinstance(bodies, Spheres | Boxes):
        if radii is not None:
            raise ValueError(f"radii was given, and {type(bodies).__name__} have their own sizes")
        return bodies
    if isinstance(bodies, Frame):
        if radii is None and bodies.corners is not None:
            return Boxes(bodies.corners[:, 0], bodies.corners[:, 1])
        if radii is None and bodies.half_extents is not None and np.any(bodies.half_extents):
            raise ValueError("the frame has turned boxes; give radii=frame.radii for their spheres")
        radii = bodies.radii if radii is None else radii
        bodies = bodies.positions
    if radii is None:
        raise ValueError(
            "radii is missing; give one for all the bodies or one for each, or a cutoff"
        )
    return Spheres(bodies, radii)
