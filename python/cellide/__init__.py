"""Every touching pair among millions of bodies, and particle simulations on top of that.

>>> import cellide
>>> cellide.pairs([[0, 0, 0], [1, 0, 0], [5, 0, 0]], 0.5).tolist()
[[0, 1]]
"""

from . import _native
from ._arrays import whole as _whole
from ._bodies import Boxes, Spheres
from ._domain import Domain
from ._files import read, trajectory, write
from ._frame import Frame
from ._index import Index
from ._native import TooManyPairsError
from ._pairs import Neighbours, PairFinder, neighbours, pairs
from ._render import render
from ._run import run
from ._simulation import Simulation

__version__ = _native.VERSION

__all__ = [
    "Boxes",
    "Domain",
    "Frame",
    "Index",
    "Neighbours",
    "PairFinder",
    "Simulation",
    "Spheres",
    "TooManyPairsError",
    "neighbours",
    "pairs",
    "read",
    "render",
    "run",
    "set_threads",
    "trajectory",
    "write",
]


def set_threads(count: int | None) -> None:
    """Use this many threads from now on, or with `None` one for each core."""
    _native.set_threads(0 if count is None else _whole("count", count, 1, 1024))
