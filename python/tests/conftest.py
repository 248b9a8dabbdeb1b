import os

import numpy as np
import pytest

import cellide


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def gpu():
    try:
        cellide.PairFinder(backend="gpu")
    except RuntimeError:
        if os.environ.get("CELLIDE_REQUIRE_GPU"):
            raise
        pytest.skip("GPU NOT TESTED")


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param
