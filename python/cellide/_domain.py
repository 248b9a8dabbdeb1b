"""The space that bodies are in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import check_values, numbers

Boundary: TypeAlias = Literal["open", "wall", "periodic"]
Periodic: TypeAlias = bool | str | Sequence[bool] | None


@dataclass(frozen=True)
class Domain:
    """A box in 2D or 3D, with a boundary on each axis.

    `tilt` holds LAMMPS's lengths xy, xz and yz, so that the edges are (lx, 0, 0), (xy, ly, 0) and
    (xz, yz, lz). `min` and `max` are the corners before the tilt.
    """

    min: tuple[float, ...]
    max: tuple[float, ...]
    boundaries: tuple[Boundary, ...]
    tilt: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @classmethod
    def from_edges(cls, edges: ArrayLike, origin: ArrayLike = 0.0) -> "Domain":
        """A periodic box from its edges as rows, as in ASE's `atoms.cell`.

        An edge of zero makes its axis open, and one that points backwards is reversed.
        """
        rows = numbers("edges", edges)
        if rows.shape not in ((2, 2), (3, 3)) or np.triu(rows, 1).any():
            raise ValueError(
                "edges must be 2 by 2 or 3 by 3, with the first along x and the second in the xy "
                "plane; cellide.neighbour_list takes any cell, or rotate the box and the bodies, "
                "as ASE's cell.standard_form() does"
            )
        is_backward = rows.diagonal() < 0
        low = np.broadcast_to(numbers("origin", origin), len(rows)) + rows[is_backward].sum(axis=0)
        rows = np.where(is_backward[:, None], 0.0 - rows, rows)
        xy, xz, yz = np.pad(rows, (0, 3 - len(rows)))[(1, 2, 2), (0, 0, 1)].tolist()
        sides: list[Boundary] = ["periodic" if row.any() else "open" for row in rows]
        high = low + rows.diagonal()
        return cls(tuple(low.tolist()), tuple(high.tolist()), tuple(sides), (xy, xz, yz))

    @property
    def edges(self) -> NDArray[np.float64]:
        """The edges as rows, with the tilt."""
        rows = np.diag(np.pad(self.lengths, (0, 3 - self.dim)))
        rows[(1, 2, 2), (0, 0, 1)] = self.tilt
        return rows[: self.dim, : self.dim]

    @property
    def dim(self) -> int:
        """2 or 3."""
        return len(self.min)

    @property
    def lengths(self) -> NDArray[np.float64]:
        """The box's extent along each axis, before the tilt."""
        return np.asarray(np.subtract(self.max, self.min), dtype=float)

    @property
    def volume(self) -> float:
        """The volume, or in 2D the area."""
        return float(self.lengths.prod())


BoxLike: TypeAlias = Domain | ArrayLike | None


def domain_of(box: BoxLike, periodic: Periodic, dim: int) -> Domain:
    """From the `box` and `periodic` arguments. Axes of a box that are not periodic have walls."""
    domain = _from_box(box, dim)
    if domain.dim != dim:
        raise ValueError(f"box has {domain.dim} axes, and the bodies have {dim}")
    if periodic is None:
        return domain
    if isinstance(periodic, str):
        if not set(periodic) <= set("xyz"[:dim]):
            raise ValueError(f"periodic is {periodic!r}, and may name only {'xyz'[:dim]!r}")
        periodic = [axis in periodic for axis in "xyz"[:dim]]
    flags = np.asarray(periodic)
    if flags.shape not in ((), (dim,)) or flags.dtype.kind not in "biu":
        raise ValueError(f"periodic is {periodic!r}, and must be one bool, {dim}, or axes' names")
    if box is None and flags.any():
        raise ValueError("periodic needs a box")
    sides: list[Boundary] = [
        "periodic" if flag else "wall" if side == "periodic" else side
        for flag, side in zip(np.broadcast_to(flags, dim), domain.boundaries, strict=True)
    ]
    return replace(domain, boundaries=tuple(sides))


def _all(side: Boundary, dim: int) -> tuple[Boundary, ...]:
    return (side,) * dim


def _from_box(box: Any, dim: int) -> Domain:
    if box is None:
        return Domain((0.0,) * dim, (0.0,) * dim, _all("open", dim))
    if isinstance(box, Domain):
        return box
    if hasattr(box, "to_matrix"):
        # freud's, which is centred, and has its edges as columns.
        edges = np.asarray(box.to_matrix(), dtype=float).T[: box.dimensions, : box.dimensions]
        centred = Domain.from_edges(edges, -0.5 * edges.sum(axis=0))
        return domain_of(centred, list(box.periodic[: box.dimensions]), box.dimensions)
    values = numbers("box", box).astype(float)
    check_values("box", values)
    if values.shape not in ((), (dim,), (2, dim)):
        raise ValueError(
            f"box has the shape {values.shape}, and must be one length, {dim} lengths, two corners "
            "or a Domain; for edges as rows, give cellide.Domain.from_edges(box)"
        )
    low, high = values if values.ndim == 2 else (np.zeros(dim), np.broadcast_to(values, dim))
    return Domain(tuple(low.tolist()), tuple(high.tolist()), _all("wall", dim))
