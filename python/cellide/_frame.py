"""One snapshot of bodies."""

from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import check_values, integers, numbers, per_body, vectors
from ._domain import Domain, domain_of
from ._native import check_bodies

UPRIGHT = (0.0, 0.0, 0.0, 1.0)

# A column is held as a table here and as a copy in the library, and most are three numbers wide.
BYTES_PER_COLUMN = 64
COLUMNS = (
    *("positions", "radii", "velocities", "masses", "spins", "types", "ids", "images"),
    *("half_extents", "orientations", "corners"),
)


@dataclass(eq=False)
class Frame:
    """Bodies at one moment, with whatever is known of them. An unknown column is `None`.

    Columns have a row for each body, and vectors have as many parts as `positions`. In a frame that
    you make they may be lists, or one value for all.
    """

    positions: NDArray[np.float64]
    """(N, 2) or (N, 3) centres."""
    radii: NDArray[np.float64] | None = None
    """For a turned box, the distance to its corners."""
    _: KW_ONLY
    velocities: NDArray[np.float64] | None = None
    masses: NDArray[np.float64] | None = None
    spins: NDArray[np.float64] | None = None
    """(N, 3) angular velocities, or in 2D (N,)."""
    types: NDArray[np.str_] | None = None
    ids: NDArray[np.int64] | None = None
    images: NDArray[np.int32] | None = None
    """How many of the box's edges to add to unwrap each position."""
    frozen: NDArray[np.bool_] | None = None
    half_extents: NDArray[np.float64] | None = None
    """(N, 3) for boxes that turn. A sphere's are zero."""
    orientations: NDArray[np.float64] | None = None
    """(N, 4) quaternions x, y, z, w."""
    corners: NDArray[np.float64] | None = None
    """(N, 2, dim), the lower and upper corners of axis-aligned boxes, in place of radii."""
    domain: Domain | None = None
    step: int | None = None
    time: float | None = None

    def __len__(self) -> int:
        return len(self.positions)


def from_columns(columns: dict[str, Any]) -> Frame:
    """A frame from the columns that `_native` gives, which are flat and always 3D."""
    domain = Domain(**{key: tuple(value) for key, value in columns["domain"].items()})

    def in_space(flat: Any) -> Any:
        return None if flat is None else np.ascontiguousarray(flat.reshape(-1, 3)[:, : domain.dim])

    width, flat = columns["geometry"]
    table = flat.reshape(-1, width)
    frame = Frame(in_space(table[:, :3]), table[:, 3].copy() if width == 4 else None, domain=domain)
    if width == 6:
        frame.corners = in_space(flat).reshape(-1, 2, domain.dim)
        frame.positions = frame.corners.mean(axis=1)
    frame.velocities, frame.images = in_space(columns["velocities"]), in_space(columns["images"])
    if (spins := columns["spins"]) is not None:
        frame.spins = spins.reshape(-1, 3) if domain.dim == 3 else spins[2::3].copy()
    if (forms := columns["forms"]) is not None:
        frame.half_extents, frame.orientations = np.split(forms.reshape(-1, 7), [3], axis=1)
    if (types := columns["types"]) is not None:
        # NumPy pads every name to the longest, at four bytes a character.
        check_bodies(len(types[1]) + len(types[0]), 4 * max(map(len, types[0]), default=0))
        frame.types = np.array(types[0], dtype=str)[types[1]]
    for name in ("masses", "ids", "frozen", "step", "time"):
        setattr(frame, name, columns[name])
    return frame


def to_columns(frame: Frame) -> SimpleNamespace:
    """Checks a frame's columns, and gives them in the form that `_native` takes."""
    if not isinstance(frame, Frame):
        raise TypeError(f"a Frame was expected, and a {type(frame).__name__} was given")
    positions = vectors("positions", frame.positions)
    count, dim = positions.shape
    present = sum(getattr(frame, name) is not None for name in COLUMNS)
    check_bodies(count, BYTES_PER_COLUMN * present)

    def column(name: str, width: int | None = None, dtype: Any = np.float64) -> Any:
        """As a table in C order, with a z of zero in 2D."""
        if (given := getattr(frame, name)) is None:
            return None
        values = numbers(name, given) if dtype is np.float64 else integers(name, given, dtype)
        check_values(name, values)
        table = per_body(name, values, count, width).reshape(count, width or 1)
        return np.ascontiguousarray(np.pad(table, [(0, 0), (0, int(width == 2))]), dtype)

    radii, halves, turns = column("radii"), column("half_extents", 3), column("orientations", 4)
    forms = None
    if halves is not None or turns is not None:
        halves = np.zeros((count, 3)) if halves is None else halves
        forms = np.hstack([halves, np.tile(UPRIGHT, (count, 1)) if turns is None else turns])
        reach = np.linalg.norm(halves, axis=1, keepdims=True)
        radii = np.where(reach > 0, reach, 0.0 if radii is None else radii)
    geometry = np.hstack([part for part in (column("positions", dim), radii) if part is not None])
    if frame.corners is not None:
        corners = numbers("corners", frame.corners)
        if corners.shape != (count, 2, dim):
            raise ValueError(
                f"corners has the shape {corners.shape}, and must have {(count, 2, dim)}"
            )
        check_values("corners", corners)
        geometry = np.pad(corners, [(0, 0), (0, 0), (0, 3 - dim)]).reshape(count, 6)
    spins = column("spins", 3 if dim == 3 else None)
    if spins is not None:
        spins = np.pad(spins, [(0, 0), (3 - spins.shape[1], 0)])
    frozen, types = column("frozen", dtype=np.uint8), frame.types
    return SimpleNamespace(
        geometry=np.ascontiguousarray(geometry, np.float64),
        forms=forms,
        velocities=column("velocities", dim),
        spins=spins,
        masses=column("masses"),
        ids=column("ids", dtype=np.int64),
        images=column("images", dim, np.int32),
        frozen=None if frozen is None else frozen.ravel() != 0,
        types=None if types is None else per_body("types", np.asarray(types, str), count).tolist(),
        domain=domain_of(frame.domain, None, dim),
        step=frame.step,
        time=frame.time,
        single_precision=positions.dtype == np.float32,
    )
