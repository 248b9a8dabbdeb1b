"""Particle files: CSV, .npy, LAMMPS dumps and data files, XYZ, GSD and VTP, and gzip."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from . import _native
from ._arrays import whole
from ._frame import Frame, from_columns, to_columns

Path: TypeAlias = str | os.PathLike[str]
Format: TypeAlias = Literal["table", "npy", "dump", "data", "xyz", "gsd"]


def read(
    path: Path,
    frame: int = 0,
    *,
    format: Format | None = None,
    columns: str | Sequence[str] | None = None,
) -> Frame:
    """One frame of a file, counted from zero.

    The name gives the format unless `format` does. `columns` names every column of a table that has
    no header, as in "id,x,y,z,r".

    Raises:
        OSError: If the file cannot be read.
        ValueError: With the line, if it is malformed.
    """
    return from_columns(_open(path, format, columns).read_frame(whole("frame", frame)))


def trajectory(
    path: Path, *, format: Format | None = None, columns: str | Sequence[str] | None = None
) -> Iterator[Frame]:
    """Every frame of a file, read one at a time. The rest is as for `read`."""
    return map(from_columns, iter(_open(path, format, columns).next, None))


def write(path: Path, frames: Frame | Iterable[Frame], *, plain: bool = False) -> None:
    """Writes a frame, or a trajectory as its frames come, in the format that the name gives.

    After an error, a file that was there is as it was. `plain` asks for XYZ that is not extended.
    """
    each = [frames] if isinstance(frames, Frame) else frames
    _native.write(os.fspath(path), map(to_columns, each), plain)


def _open(path: Path, format: Format | None, columns: str | Sequence[str] | None) -> _native.Reader:
    names = columns.split(",") if isinstance(columns, str) else columns
    return _native.Reader(os.fspath(path), format, None if names is None else list(names))
