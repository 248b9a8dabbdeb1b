import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import cellide


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("periodic", [False, True])
def test_nearest_agrees_with_scipy(random, dim, periodic):
    x, points = random.uniform(0, 9, (500, dim)), random.uniform(0, 9, (600, dim))
    distances, handles = cellide.Index(x, box=9, periodic=periodic).nearest(points, 5)
    wanted = cKDTree(x, boxsize=9 if periodic else None).query(points, 5)
    assert_allclose(distances, wanted[0])
    assert_array_equal(handles, wanted[1])


@pytest.mark.parametrize("structure", ["tree", "grid", "orthtree", "sweep", "naive"])
def test_edits_and_queries(random, structure):
    x, points = random.uniform(0, 9, (300, 3)), random.uniform(0, 9, (50, 3))
    index = cellide.Index(x[:200], 0.8, structure=structure)
    index.remove(np.arange(50))
    handles = np.concatenate([np.arange(50, 200), index.insert(x[200:], 0.8)])
    x = x[50:]
    x[::2] += 1
    index.move_to(handles[::2], x[::2], 0.8)
    assert len(index) == 250

    def named(rows):
        return np.unique(np.column_stack([rows[:, 0], handles[rows[:, 1]]]), axis=0)

    assert_array_equal(index.query(points), named(np.argwhere(cdist(points, x) <= 0.8)))
    gaps = np.linalg.norm(x - np.clip(x, points[:, None], points[:, None] + 1), axis=2)
    assert_array_equal(
        index.query(cellide.Boxes(points, points + 1)), named(np.argwhere(gaps <= 0.8))
    )
    assert_array_equal(index.pairs(), np.unique(np.sort(handles[cellide.pairs(x, 0.8)]), axis=0))


def test_rays_and_missing_answers():
    index = cellide.Index([[0, 0, 5], [3, 0, 9]], [1, 2])
    distances, handles = index.cast_rays([[0.6, 0, 0], [3, 0, 0], [9, 9, 0]], [0, 0, 2])
    assert_allclose(distances, [4.2, 7, np.inf])
    assert handles.tolist() == [0, 1, -1]
    assert index.nearest([[0, 0, 0]], 3)[1].tolist() == [[0, 1, -1]]


def test_an_error_changes_nothing():
    index = cellide.Index([[0, 0], [1, 0]], 0.5)
    with pytest.raises(ValueError, match=r"positions\[1\]"):
        index.insert([[0, 0], [np.nan, 0]], 0.5)
    with pytest.raises(ValueError, match=r"handles\[1\] is 7"):
        index.remove([0, 7])
    with pytest.raises(ValueError, match=r"radii\[1\]"):
        index.move_to([0, 1], [[9, 9], [5, 5]], [1, -1])
    with pytest.raises(ValueError, match="row 0: direction"):
        index.cast_rays([[0, 0]], [0, 0])
    with pytest.raises(cellide.TooManyPairsError, match="max_pairs"):
        index.query([[0, 0]], 5, max_pairs=1)
    assert len(index) == 2
    assert index.pairs().tolist() == [[0, 1]]


@pytest.mark.parametrize("dim", [2, 3])
def test_cutoffs_and_single_points_agree_with_scipy(random, dim):
    x = random.uniform(0, 9, (400, dim))
    index, tree = cellide.Index(x, cutoff=1, box=9, periodic=True), cKDTree(x, boxsize=9)
    assert set(map(tuple, index.pairs())) == tree.query_pairs(1)
    wanted = tree.query_ball_point(x, 0.7, return_sorted=True).tolist()
    assert [row.tolist() for row in index.neighbours(x, cutoff=0.7)] == wanted
    for point in (x[3], x[3].tolist(), x[3].astype(np.longdouble)):
        assert index.query(point, cutoff=0.7).tolist() == wanted[3]
        assert_array_equal(index.nearest(point, 4)[1], tree.query(x[3], 4)[1])
    assert index.query(x[3:4], 0.7).tolist() == [[0, handle] for handle in wanted[3]]

    distances, handles = index.nearest(x, 5, cutoff=0.8, exclude=range(400))
    theirs, rows = tree.query(x, range(2, 7), distance_upper_bound=0.8)
    assert_allclose(distances, theirs)
    assert_array_equal(handles, np.where(rows == 400, -1, rows))


@pytest.mark.parametrize("structure", ["tree", "grid"])
def test_a_pickled_copy_keeps_its_handles(random, structure):
    x = random.uniform(0, 5, (60, 2))
    index = cellide.Index(x, 0.4, box=5, periodic="x", structure=structure)
    handles = np.arange(60)
    for _ in range(4):
        gone, handles = np.split(random.permutation(handles), [12])
        index.remove(gone)
        handles = np.append(handles, index.insert(cellide.Boxes(x[:8] / 2, x[:8])))
    copy = pickle.loads(pickle.dumps(index))
    assert_array_equal(copy.insert(x[:20], 0.1), index.insert(x[:20], 0.1))
    assert_array_equal(copy.pairs(), index.pairs())
    with pytest.raises(ValueError, match="stale"):
        copy.remove(gone)


def test_warns_of_a_box_with_walls_and_of_images():
    with pytest.warns(UserWarning, match="periodic=True"):
        cellide.Index([[0.1, 0, 0]], box=10)
    index = cellide.Index([[0.1, 0, 0]], box=10, periodic=True)
    with pytest.warns(UserWarning, match="neighbour_list") as caught:
        for radius in (5, 6, 7):
            index.query([0, 0, 0], radius)
    assert len(caught) == 1
