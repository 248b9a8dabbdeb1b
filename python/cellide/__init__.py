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
from ._neighbour_list import RadialDistribution, neighbour_list, radial_distribution
from ._pairs import Neighbours, PairFinder, clusters, neighbours, pairs
from ._render import render
from ._run import run
from ._simulation import Simulation

__version__ = _native.VERSION

neighbor_list = neighbour_list

__all__ = [
    "Boxes",
    "Domain",
    "Frame",
    "Index",
    "Neighbours",
    "PairFinder",
    "RadialDistribution",
    "Simulation",
    "Spheres",
    "TooManyPairsError",
    "clusters",
    "neighbor_list",
    "neighbour_list",
    "neighbours",
    "pairs",
    "radial_distribution",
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
