"""Points with their cells and cut-offs, as `neighbour_list` takes them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import check_values, integers, numbers, vectors, warn
from ._domain import Domain
from ._frame import Frame

CutoffLike: TypeAlias = ArrayLike | Mapping[tuple[Any, Any], float]

NO_CELL = np.zeros((1, 9))
AXIS_BITS = np.array([1, 2, 4])


class Structure(NamedTuple):
    """Arguments as they were given, or as an object brought them."""

    positions: Any
    cell: Any
    pbc: Any
    species: Any
    batch: Any


def structure_of(x: Any, cell: Any, pbc: Any, species: Any, batch: Any, cutoff: Any) -> Structure:
    """An argument that is given takes the place of the object's own."""
    if type(x) is not np.ndarray:
        if isinstance(x, Sequence) and len(x) and hasattr(x[0], "positions"):
            if batch is not None:
                raise ValueError("batch was given, and a list of structures is a batch already")
            x, own_cell, own_pbc, own_species, batch = _joined(x, cutoff)
        elif hasattr(x, "positions"):
            x, own_cell, own_pbc, own_species = _parts(x, cutoff)
        else:
            own_cell, own_pbc, own_species = None, None, None
        if cell is None:
            cell, pbc = own_cell, own_pbc if pbc is None else pbc
        elif pbc is None and not isinstance(cell, Domain):
            pbc = own_pbc
        species = own_species if species is None else species
    if isinstance(cell, Domain):
        cell, pbc = cell.edges, _periodic_axes(cell) if pbc is None else pbc
    return Structure(x, cell, False if pbc is None else pbc, species, batch)


def _periodic_axes(domain: Domain) -> list[bool]:
    return [side == "periodic" for side in domain.boundaries]


def _parts(x: Any, cutoff: Any) -> tuple[Any, Any, Any, Any]:
    """The positions, cell, pbc and species of a `Frame`, or of ASE's `Atoms`."""
    if isinstance(x, Frame):
        if x.domain is None:
            return x.positions, None, False, x.types
        return x.positions, x.domain.edges, _periodic_axes(x.domain), x.types
    if not hasattr(x, "pbc"):
        raise TypeError(f"x is a {type(x).__name__}, and must be an array, Atoms or a Frame")
    # ASE's Cell keeps its array in an attribute, which is quicker to take than to convert.
    cell = getattr(x.cell, "array", x.cell)
    if not isinstance(cutoff, Mapping):
        return x.positions, cell, x.pbc, None
    # A table may name a species by its symbol or by its atomic number.
    names = {name for pair in _pairs_of(cutoff) for name in pair}
    both = list(zip(x.get_chemical_symbols(), x.numbers.tolist(), strict=True))
    if twice := next((pair for pair in both if names.issuperset(pair)), None):
        raise ValueError(f"cutoff names one species both as {twice[0]!r} and as {twice[1]}")
    species = [symbol if symbol in names else number for symbol, number in both]
    return x.positions, cell, x.pbc, np.array(species, object)


def _joined(structures: Sequence[Any], cutoff: Any) -> tuple[Any, ...]:
    positions, cells, pbcs, species = zip(*(_parts(x, cutoff) for x in structures), strict=True)
    dim = vectors("x[0]", positions[0]).shape[1]
    points = [vectors(f"x[{number}]", own, dim) for number, own in enumerate(positions)]
    # Structures at the end that are empty leave no trace in a batch's numbers.
    last = max((number for number, own in enumerate(points) if len(own)), default=0)
    return (
        np.concatenate(points),
        [np.zeros((dim, dim)) if cell is None else cell for cell in cells[: last + 1]],
        [[False] * dim if pbc is False else pbc for pbc in pbcs[: last + 1]],
        None if any(own is None for own in species) else np.concatenate(species),
        np.repeat(np.arange(len(points)), [len(own) for own in points]),
    )


class Systems:
    """A checked `Structure`, with the points of each system together."""

    def __init__(self, given: Structure, cutoff: CutoffLike) -> None:
        points = self.given = vectors("x", given.positions)
        count, self.dim = points.shape
        self.order: NDArray[np.intp] | None = None
        """The row in the input of each point here, unless that is its own."""
        sizes = None
        if given.batch is not None:
            batch = _system_numbers(given.batch, count)
            sizes = np.bincount(batch).tolist()
            if (batch[1:] < batch[:-1]).any():
                self.order = np.argsort(batch, kind="stable")
        if self.dim == 2:
            points = np.pad(points, [(0, 0), (0, 1)])
        self.points = np.ascontiguousarray(self._ordered(points), np.float64)
        self.periodic = _periodic_bits(given.pbc, self.dim, sizes)
        self.cells = _cells(given.cell, self.dim, sizes)
        if given.cell is None and any(self.periodic):
            raise ValueError("pbc needs a cell")
        self.native = (self.points, sizes, self.cells, self.periodic, self._cutoffs(cutoff, given))

    def own_cutoffs(self) -> Any:
        """Each point's cut-off with itself, or one for all."""
        cutoffs = self.native[-1]
        return cutoffs[1].diagonal()[cutoffs[0]] if isinstance(cutoffs, tuple) else cutoffs

    def _ordered(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.order is None else values[self.order]

    def _cutoffs(self, cutoff: CutoffLike, given: Structure) -> Any:
        if type(cutoff) is float:
            return cutoff
        count = len(self.points)
        if isinstance(cutoff, Mapping):
            species, table = _table(cutoff, given.species, count)
            return self._ordered(species), table
        radii = numbers("cutoff", cutoff)
        if radii.shape not in ((), (count,)):
            raise ValueError(
                f"cutoff has the shape {radii.shape}, and must be one length, {count} radii, or a "
                "dict by pair of species"
            )
        if radii.ndim == 0:
            return float(radii)
        check_values("cutoff radii", radii)
        return np.ascontiguousarray(self._ordered(radii), np.float64)


def _system_numbers(given: ArrayLike, count: int) -> NDArray[np.int64]:
    batch = integers("batch", given, np.int64)
    if batch.shape != (count,):
        raise ValueError(f"batch has the shape {batch.shape}, and must have ({count},)")
    # Each number up to the highest is a system, even if it has no points.
    is_bad = (batch < 0) | (batch > count + 1_000_000)
    if is_bad.any():
        at = is_bad.argmax()
        raise ValueError(f"batch[{at}] is {batch[at]}, and systems are numbered 0, 1, 2 and so on")
    return batch


def _check_rows(name: str, rows: int, sizes: list[int] | None) -> None:
    """For an argument that has a row for each system."""
    if sizes is None and rows != 1:
        raise ValueError(f"{name} is given for {rows} systems, and there is no batch")
    if sizes and rows != len(sizes):
        raise ValueError(
            f"{name} is given for {rows} systems, and the last in batch is system {len(sizes) - 1}"
        )


def _periodic_bits(pbc: Any, dim: int, sizes: list[int] | None) -> list[int]:
    if pbc is True or pbc is False:
        return [(2**dim - 1) * pbc]
    flags = np.asarray(pbc)
    if flags.dtype.kind not in "biu" or flags.ndim > 2 or flags.shape[-1:] not in ((), (dim,)):
        raise ValueError(f"pbc is {pbc!r}, and must be one bool, {dim}, or {dim} for each system")
    if flags.ndim == 0:
        return [(2**dim - 1) * bool(flags)]
    if flags.ndim == 1:
        return [sum(2**axis for axis, flag in enumerate(flags.tolist()) if flag)]
    _check_rows("pbc", len(flags), sizes)
    return list(((flags != 0) @ AXIS_BITS[:dim]).tolist())


def _cells(cell: Any, dim: int, sizes: list[int] | None) -> NDArray[np.float64]:
    """A row of nine for each system, or one for all."""
    if cell is None:
        return NO_CELL
    edges = numbers("cell", cell)
    if edges.shape in ((), (dim,)):
        edges = np.diag(np.broadcast_to(edges, dim))
    if edges.shape[-2:] != (dim, dim) or edges.ndim > 3:
        raise ValueError(
            f"cell has the shape {edges.shape}, and must be {dim} lengths, ({dim}, {dim}) with the "
            f"edges as rows, or with a batch (B, {dim}, {dim})"
        )
    if edges.ndim == 3:
        _check_rows("cell", len(edges), sizes)
    if dim == 2:
        edges = np.pad(edges.reshape(-1, 2, 2), [(0, 0), (0, 1), (0, 1)])
    return np.ascontiguousarray(edges, np.float64).reshape(-1, 9)


def _pairs_of(table: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    for key in table:
        if not isinstance(key, tuple) or len(key) != 2:
            raise ValueError(f"cutoff has the key {key!r}, and each must be a pair of species")
    return list(table)


def _table(
    cutoffs: Mapping[tuple[Any, Any], float], given: Any, count: int
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Each point's row in a square table. Species that are not named share the last, of zeros."""
    if given is None:
        raise ValueError("cutoff is by pair of species, so give species, with one for each point")
    species = np.asarray(given)
    if species.shape != (count,):
        raise ValueError(f"species has the shape {species.shape}, and must have ({count},)")
    names = list(dict.fromkeys(name for pair in _pairs_of(cutoffs) for name in pair))
    for name in names:
        if (
            count
            and species.dtype != object
            and isinstance(name, str) != (species.dtype.kind == "U")
        ):
            raise ValueError(f"cutoff names {name!r}, and the species are like {species.item(0)!r}")
    rows = {name: row for row, name in enumerate(names)}
    table = np.zeros((len(rows) + 1, len(rows) + 1))
    for (a, b), cutoff in cutoffs.items():
        if not 0 <= cutoff <= 1e150:
            raise ValueError(f"cutoff[{a!r}, {b!r}] is {cutoff}, and must be from 0 to 1e150")
        if (mirrored := cutoffs.get((b, a), cutoff)) != cutoff:
            raise ValueError(
                f"cutoff[{a!r}, {b!r}] is {cutoff}, and the other way round {mirrored}"
            )
        table[rows[a], rows[b]] = table[rows[b], rows[a]] = cutoff
    found = np.array([rows.get(own, len(rows)) for own in species.tolist()], np.uint32)
    if count and found.min() == len(rows):
        warn(f"cutoff names the species {names}, and no point is of any of them")
    return found, table
