"""Too many bodies is an exception, and the interpreter lives on."""

import subprocess
import sys

import numpy as np
import pytest

import cellide

LIMITED = """
import resource
import numpy as np
import cellide
cellide.set_threads(1)
few = np.zeros((1, 3))
index = cellide.Index(few, 0.5)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, used + 10**9))
many = np.broadcast_to(few, (35_000_000, 3))
for call in [
    lambda: cellide.pairs(many, 0.5),
    lambda: cellide.pairs(np.zeros((20_000_000, 3)), 0.5),
    lambda: cellide.Index(many, 0.5),
    lambda: cellide.Index(many[:10_000_000], 0.5),
    lambda: index.nearest(few, 200_000_000),
    lambda: cellide.Simulation(many, 0.5),
    lambda: cellide.Simulation.preset("gas", bodies=400_000_000),
]:
    try:
        call()
    except MemoryError as error:
        print("need about" in str(error))
print(len(cellide.pairs([[0, 0], [1, 0]], 0.5)))
"""


@pytest.mark.parametrize("dtype", [np.float64, np.int32])
def test_a_view_past_the_limit_is_refused_unread(dtype: type[np.generic]) -> None:
    view = np.broadcast_to(np.zeros(3, dtype), (10**12, 3))
    for call in (cellide.pairs, cellide.Index, cellide.Simulation):
        with pytest.raises(ValueError, match="the limit is 500000000 bodies"):
            call(view, 0.5)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_bodies_that_do_not_fit_raise_memory_error() -> None:
    done = subprocess.run([sys.executable, "-c", LIMITED], capture_output=True, text=True)
    assert done.stdout.split() == ["True"] * 7 + ["1"], done.stderr
