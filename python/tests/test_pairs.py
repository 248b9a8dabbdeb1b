import pickle
import tracemalloc
import warnings

import ase.build
import freud
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import cellide


def ordered(pairs):
    return np.unique(np.asarray(pairs).reshape(-1, 2), axis=0)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("periodic", [False, True])
def test_agrees_with_scipy(random, backend, dim, periodic):
    x = random.uniform(0, 12, (2000, dim))
    wanted = cKDTree(x, boxsize=12 if periodic else None).query_pairs(1.0, output_type="ndarray")
    found = cellide.pairs(x, 0.5, box=(12,) * dim, periodic=periodic, backend=backend)
    assert len(found) > 1000
    assert_array_equal(found, ordered(wanted))


def test_agrees_with_freud_in_a_tilted_box(random, backend):
    box = freud.box.Box(9, 8, 10, xy=0.4, xz=-0.3, yz=0.6)
    x = box.make_absolute(random.uniform(0, 1, (1000, 3)))
    query = freud.locality.AABBQuery(box, x).query(x, {"r_max": 1.2, "exclude_ii": True})
    wanted = query.toNeighborList()
    found = cellide.neighbours(x, 0.6, box=box, backend=backend)
    distances, indices, offsets = found.csr
    assert_array_equal(indices, wanted.point_indices)
    assert_array_equal(np.diff(offsets), wanted.neighbor_counts)
    assert_allclose(distances, wanted.distances, atol=1e-5)
    i, j = found.pairs.T
    assert_allclose(found.vectors, box.wrap(x[j] - x[i]), atol=1e-5)


@pytest.mark.parametrize("method", ["grid", "brute", "sweep", "tree", "orthtree"])
def test_radii_margins_masks_and_two_sets(random, method):
    a, b = random.uniform(0, 8, (300, 3)), random.uniform(0, 8, (200, 3))
    ra, rb = random.uniform(0, 1, 300), random.uniform(0, 1, 200)
    groups = random.integers(1, 4, 300)
    first, second = cellide.Spheres(a, ra, groups=groups), cellide.Spheres(b, rb, mask=2)
    found = cellide.neighbours(first, against=second, margin=0.2, method=method)
    touch = (cdist(a, b) <= ra[:, None] + rb + 0.2) & (groups[:, None] & 2 > 0)
    assert_array_equal(found.pairs, np.argwhere(touch))
    assert_allclose(sparse.csr_array(found.csr, shape=found.shape).toarray(), cdist(a, b) * touch)


@pytest.mark.parametrize("dim", [2, 3])
def test_boxes_alone_and_against_spheres(random, backend, dim):
    low = random.integers(0, 20, (200, dim))
    high = low + random.integers(0, 4, (200, dim))
    boxes, x = cellide.Boxes(low, high), random.uniform(0, 20, (100, dim))
    meet = ((low[:, None] <= high) & (low <= high[:, None])).all(axis=2)
    assert_array_equal(cellide.pairs(boxes, backend=backend), np.argwhere(np.triu(meet, 1)))
    gaps = np.linalg.norm(x[:, None] - np.clip(x[:, None], low, high), axis=2)
    assert_array_equal(
        cellide.pairs(x, 0.7, against=boxes, backend=backend), np.argwhere(gaps <= 0.7)
    )


def test_every_layout_gives_the_same_pairs(random):
    x = random.integers(0, 9, (300, 3))
    wanted = np.argwhere(np.triu(cdist(x, x) <= 1, 1))
    packed = np.zeros(300, dtype=[("tag", "u1"), ("at", "f8", 3)])
    packed["at"] = x
    layouts = [x, x.tolist(), x.astype("u1"), x.astype("f2"), x.astype("f4"), x.astype(">f8")]
    layouts += [np.asfortranarray(x, float), np.repeat(x * 1.0, 2, axis=1)[:, ::2], packed["at"]]
    layouts += [(x[::-1] * 1.0)[::-1], np.frombuffer((x * 1.0).tobytes()).reshape(-1, 3)]
    for layout in layouts:
        for radii in (0.5, np.float32(0.5), [0.5] * 300, np.full(600, 0.5, "f4")[::2]):
            assert_array_equal(cellide.pairs(layout, radii), wanted)
    assert cellide.pairs([], 0.5).shape == (0, 2)


def test_a_radius_is_not_rounded_to_the_precision_of_the_positions():
    x = np.array([[0, 0], [0.2, 0]], "f4")
    assert float(x[1, 0]) > 0.2
    assert len(cellide.pairs(x, 0.1)) == len(cellide.pairs(x, [0.1, 0.1])) == 0
    assert len(cellide.pairs(x, np.float32(0.1))) == 1


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_numpy_makes_no_copy_of_floats(random, dtype):
    x = random.uniform(0, 100, (100_000, 3)).astype(dtype)
    tracemalloc.start()
    cellide.pairs(x, 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x)


def test_results_outlive_the_finder_and_its_later_searches(random):
    finder = cellide.PairFinder(backend="cpu")
    first = finder.pairs(random.uniform(0, 5, (300, 3)), 0.5)
    kept = first.copy()
    finder.pairs(random.uniform(0, 5, (300, 3)), 0.5)
    assert finder.backend == "cpu"
    del finder
    assert_array_equal(first, kept)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"positions": np.zeros((3, 4))}, r"positions has the shape \(3, 4\)"),
        ({"positions": [[0, 0], [0]]}, "positions is not a regular array"),
        ({"positions": [["a", "b"]]}, "must hold real numbers"),
        ({"positions": [[0, 0, 0], [0, np.nan, 0]]}, r"positions\[1\] is .*nan"),
        ({"positions": [[1e200, 0, 0]]}, "positions.*body 0"),
        ({"radii": [1, 1]}, r"radii has the shape \(2,\), and for 3 bodies"),
        ({"radii": [1, 1, -1]}, r"radii\[2\] is -1"),
        ({"radii": -1}, "radii is -1"),
        ({"radii": None}, "radii is missing"),
        ({"against": [[0, 0, np.inf]]}, r"against.positions\[0\]"),
        ({"against": [[0, 0]]}, r"must have \(N, 3\)"),
        ({"margin": -0.1}, "margin is -0.1"),
        ({"periodic": True}, "periodic needs a box"),
        ({"box": (1, 1), "periodic": True}, "box has the shape"),
        ({"box": (1, 0, 1), "periodic": True}, "y runs from 0.0 to 0.0"),
        ({"backend": "cuda"}, 'backend is "cuda"'),
        ({"max_pairs": 2}, "max_pairs"),
        ({"max_pairs": -1}, "max_pairs is -1"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        cellide.pairs(**{"positions": np.zeros((3, 3)), "radii": 0.5, **changes})


def test_a_box_alone_is_not_silently_open():
    with pytest.warns(UserWarning, match="periodic=True"):
        cellide.pairs([[0, 0]], 1, box=(5, 5))


def test_worlds_and_exclusions(random):
    positions = random.uniform(0, 6, (400, 3))
    worlds, ids = random.integers(0, 3, 400), random.integers(-1, 12, (400, 2))
    touch = np.triu(cdist(positions, positions) <= 1.0, 1) & (worlds[:, None] == worlds)
    shared = (ids[:, None, :, None] == ids[None, :, None, :]) & (ids >= 0)[:, None, :, None]
    expected = np.argwhere(touch & ~shared.any(axis=(2, 3)))
    assert 0 < len(expected) < touch.sum()
    spheres = cellide.Spheres(positions, 0.5, worlds=worlds, exclusions=ids)
    assert np.array_equal(cellide.pairs(spheres), expected)
    with pytest.raises(ValueError, match="k up to 4"):
        cellide.pairs(cellide.Spheres(positions, 0.5, exclusions=np.zeros((400, 5), int)))
    with pytest.raises(ValueError, match="only one of the two sets"):
        cellide.pairs(spheres, against=cellide.Spheres(positions, 0.5))


def test_cutoffs_lists_and_clusters_agree_with_scipy(random):
    x, y = random.uniform(0, 9, (2, 500, 3))
    tree = cKDTree(x)
    assert_array_equal(cellide.pairs(x, cutoff=0.9), ordered(list(tree.query_pairs(0.9))))
    lists = cellide.neighbours(x, cutoff=0.9, against=y).lists
    assert [row.tolist() for row in lists] == list(
        map(sorted, tree.query_ball_tree(cKDTree(y), 0.9))
    )
    labels = sparse.csgraph.connected_components(cdist(x, x) <= 0.9)[1]
    assert_array_equal(cellide.clusters(x, cutoff=0.9), labels)
    assert len(cellide.pairs(cellide.Frame(x, 5.0), cutoff=0.9)) == len(tree.query_pairs(0.9))
    with pytest.raises(ValueError, match="give margin"):
        cellide.pairs(x, 0.5, cutoff=1)


def test_a_pickled_finder_keeps_its_settings():
    finder = pickle.loads(pickle.dumps(cellide.PairFinder(max_pairs=2)))
    with pytest.raises(cellide.TooManyPairsError, match="more than 2"):
        finder.pairs(np.zeros((3, 2)), 1)


def test_warns_once_that_images_are_left_out():
    silicon = ase.build.bulk("Si", cubic=True) * 2
    finder, box = cellide.PairFinder(), cellide.Domain.from_edges(silicon.cell)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        finder.pairs(silicon.positions, cutoff=5.4, box=box)
        assert not caught
        for cutoff in (6, 6.01):
            assert finder.neighbours(silicon.positions, cutoff / 2, box=box).counts[0] == 43
    assert len(caught) == 1
    assert "neighbour_list" in str(caught[0].message)
    assert caught[0].filename == __file__


def test_edges_that_are_zero_or_backward():
    graphene = ase.build.graphene() * (6, 6, 1)
    for signs in ([1, 1, 1], [-1, 1, 1], [1, -1, -1]):
        box = cellide.Domain.from_edges(graphene.cell * np.c_[signs])
        assert len(cellide.pairs(graphene.positions, 0.8, box=box, periodic=graphene.pbc)) == 108


def test_warns_of_corners_that_look_like_edges(random):
    cell = np.array([[5.0, -8.66], [10.0, 0.0]])
    fractions = random.random((200, 2))
    with pytest.warns(UserWarning, match="two corners"):
        cellide.pairs(fractions @ cell, 0.5, box=cell, periodic=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        cellide.pairs(cell[0] + fractions * (cell[1] - cell[0]), 0.5, box=cell, periodic=True)
