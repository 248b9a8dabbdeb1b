"""Turning arguments into arrays, and naming the one that is at fault."""

import operator
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import MAX_BODIES, BodyError, check_bodies

Floats: TypeAlias = NDArray[np.floating[Any]]

SIZES = ("radii", "masses", "half_extents")


def _check_size(name: str, array: NDArray[Any]) -> None:
    """Comes before any pass over an array, since a broadcast view can be of any size."""
    if max(array.shape, default=0) > MAX_BODIES:
        raise ValueError(f"{name} has the shape {array.shape}; the limit is {MAX_BODIES} bodies")
    if array.size and 0 in array.strides:
        check_bodies(len(array), 8 * (array.size // len(array)))


def numbers(name: str, values: ArrayLike) -> Floats:
    """As float32 or float64, without a copy if they are already."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them, or leave those bodies out")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not a regular array: {error}") from None
    _check_size(name, array)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} holds {array.dtype}, and must hold real numbers")
    if array.dtype.kind != "f" and array.size and max(int(array.max()), -int(array.min())) > 2**53:
        raise ValueError(f"{name} has integers beyond 2**53, which a float cannot hold exactly")
    is_single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    array = np.require(array, np.float32 if is_single else np.float64, ["ALIGNED"])
    # The fields of packed records can be aligned and yet not a whole number of items apart.
    return array.copy() if any(step % array.itemsize for step in array.strides) else array


def vectors(name: str, values: ArrayLike, dim: int | None = None) -> Floats:
    """An array of shape (N, dim), or of 2 or 3 columns if `dim` is not known."""
    array = numbers(name, values)
    if array.shape == (0,):
        return array.reshape(0, dim or 3)
    if array.ndim != 2 or array.shape[1] not in ((dim,) if dim else (2, 3)):
        wanted = f"(N, {dim})" if dim else "(N, 2) or (N, 3)"
        raise ValueError(f"{name} has the shape {array.shape}, and must have {wanted}")
    return array


def per_body(name: str, array: NDArray[Any], count: int, width: int | None = None) -> NDArray[Any]:
    """Broadcasts to one value or row for each body. `array` has that already, or one for all."""
    each = () if width is None else (width,)
    if array.shape not in (each, (count, *each)):
        raise ValueError(
            f"{name} has the shape {array.shape}, and for {count} bodies must have "
            f"{(count, *each)}, or {each} for all alike"
        )
    return np.broadcast_to(array, (count, *each))


def integers(name: str, values: ArrayLike, dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """Whole numbers that fit the type."""
    array, limits = np.asarray(values), np.iinfo(dtype)
    _check_size(name, array)
    if array.size and array.dtype.kind not in "iub":
        raise ValueError(f"{name} holds {array.dtype}, and must hold integers")
    if array.size and not limits.min <= int(array.min()) <= int(array.max()) <= limits.max:
        raise ValueError(f"{name} must be from {limits.min} to {limits.max}")
    return array.astype(dtype)


def whole(name: str, value: float, least: int = 0, most: int = 2**63 - 1) -> int:
    """A count, which may be written as `1e6`."""
    is_round = isinstance(value, float) and value.is_integer()
    if not (is_round or hasattr(value, "__index__")) or not least <= value <= most:
        raise ValueError(f"{name} is {value!r}, and must be a whole number from {least} to {most}")
    return int(value) if isinstance(value, float) else operator.index(value)


def length(name: str, value: float) -> float:
    if not isinstance(value, float | int) and np.ndim(value):
        raise ValueError(f"{name} has the shape {np.shape(value)}, and must be one number")
    if not 0 <= value <= 1e150:
        raise ValueError(f"{name} is {value}, and must be from 0 to 1e150")
    return float(value)


def split_rows(values: NDArray[Any], offsets: NDArray[Any]) -> list[NDArray[Any]]:
    """The rows of a compressed sparse row matrix, as views."""
    return [values[start:end] for start, end in pairwise(offsets.tolist())]


def check_values(name: str, array: NDArray[Any]) -> None:
    """Names the first row that is not finite, or that is a negative size."""
    is_size = name.endswith(SIZES)
    is_bad = ~np.isfinite(array) | ((array < 0) & is_size)
    if is_bad.any():
        row = tuple(int(at) for at in np.argwhere(is_bad)[0][:1])
        place = "".join(f"[{at}]" for at in row)
        rule = "finite and not negative" if is_size else "finite"
        raise ValueError(f"{name}{place} is {array[row]}, and must be {rule}") from None


@contextmanager
def blaming(arrays: dict[str, NDArray[Any]]) -> Iterator[None]:
    """If the library refuses a body, finds the argument and row at fault among `arrays`.

    Checking only then keeps a pass over the arrays out of every call that succeeds.
    """
    try:
        yield
    except BodyError as error:
        for name, array in arrays.items():
            check_values(name, array)
        raise ValueError(f"{', '.join(arrays)}: {error}") from None


def warn(message: str) -> None:
    """Blames the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
