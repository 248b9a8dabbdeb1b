import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cellide


@pytest.fixture
def frame(random):
    return cellide.Frame(
        random.uniform(-4, 4, (20, 3)),
        random.uniform(0.1, 1, 20),
        velocities=random.normal(size=(20, 3)),
        types=["steel", "glass"] * 10,
        domain=cellide.Domain((-5, -5, -5), (5, 5, 5), ("periodic",) * 3),
    )


@pytest.mark.parametrize("name", ["csv", "csv.gz", "npy", "dump", "data", "xyz", "gsd"])
def test_a_frame_comes_back(tmp_path, frame, name):
    cellide.write(tmp_path / f"f.{name}", frame)
    found = cellide.read(tmp_path / f"f.{name}")
    tolerance = 1e-6 if name == "gsd" else 0
    for column in ["positions", "radii"] + ["velocities"] * (name != "npy"):
        assert_allclose(getattr(found, column), getattr(frame, column), atol=tolerance, rtol=0)
    if name in ("dump", "xyz", "gsd"):
        assert (found.domain, found.types.tolist()) == (frame.domain, frame.types)
        assert_array_equal(
            cellide.pairs(found, 2), cellide.pairs(frame.positions, 2, box=10, periodic=True)
        )


def test_numpy_reads_our_table_and_we_read_its_array(tmp_path, frame):
    cellide.write(tmp_path / "f.csv", frame)
    assert_array_equal(
        np.genfromtxt(tmp_path / "f.csv", delimiter=",", names=True)["r"], frame.radii
    )
    np.save(tmp_path / "boxes.npy", [[0, 0, 0, 1, 1, 1], [1, 0, 0, 2, 1, 1]])
    assert cellide.pairs(cellide.read(tmp_path / "boxes.npy")).tolist() == [[0, 1]]


def test_a_trajectory_streams_both_ways(tmp_path):
    def frames():
        for step in range(3):
            yield cellide.Frame([[step, 0]], 0.5, spins=2.0, step=step)

    cellide.write(tmp_path / "t.xyz", frames())
    found = [
        (f.step, f.positions.tolist(), f.spins.tolist())
        for f in cellide.trajectory(tmp_path / "t.xyz")
    ]
    assert found == [(step, [[step, 0]], [2]) for step in range(3)]
    assert cellide.read(tmp_path / "t.xyz", 2).step == 2
    cellide.write(tmp_path / "t.pvd", frames())
    assert len(list(tmp_path.glob("*.vtp"))) == 3


def test_a_failed_write_keeps_the_old_file(tmp_path, frame):
    def frames():
        yield from (frame, frame)
        raise KeyError("mine")

    (tmp_path / "t.xyz").write_text("old")
    with pytest.raises(KeyError, match="mine"):
        cellide.write(tmp_path / "t.xyz", frames())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_problems_give_the_file_and_the_line(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing.csv"):
        cellide.trajectory(tmp_path / "missing.csv")
    (tmp_path / "bad.csv").write_text("x,y,r\n0,0,1\n0,oops,1\n")
    with pytest.raises(ValueError, match="bad.csv, line 3"):
        cellide.read(tmp_path / "bad.csv")
    (tmp_path / "titled.txt").write_text("My grains, sieved\n0 0 0 1\n")
    with pytest.warns(UserWarning, match="title"):
        cellide.read(tmp_path / "titled.txt")
