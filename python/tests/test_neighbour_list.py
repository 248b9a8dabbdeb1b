import ase.build
import freud
import numpy as np
import pytest
from ase import Atoms
from ase.neighborlist import neighbor_list as with_ase
from numpy.testing import assert_allclose, assert_array_equal

import cellide


def random_atoms(random, most=6):
    """Rotated, of either hand and skewed, with zero edges on some open axes."""
    count, pbc = random.integers(1, most + 1), random.random(3) < 0.75
    cell = np.diag(random.uniform(1.5, 5, 3)) + random.uniform(-0.6, 0.6, (3, 3))
    x = random.uniform(-1, 2, (count, 3)) @ cell
    cell[1] += random.uniform(-2, 2) * cell[0]
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.choice([-1, 1])
    cell[~pbc & (random.random(3) < 0.5)] = 0
    return Atoms(random.choice([1, 8, 14], count), x @ turn, cell=cell @ turn, pbc=pbc)


def assert_same(found, wanted):
    """Both are "ijSdD". Ours must be in order already."""
    i, j, shifts = wanted[:3]
    order = np.lexsort([*shifts.T[::-1], j, i])
    for ours, theirs in zip(found, wanted, strict=True):
        assert ours.shape == theirs.shape
        assert np.allclose(ours, theirs[order], rtol=0, atol=1e-11)


def test_agrees_with_ase_on_random_cells(random):
    for trial in range(2000):
        atoms = random_atoms(random)
        cutoff = [
            random.uniform(1, 4),
            random.uniform(0, 2, len(atoms)),
            {("Si", "O"): 3.5, (1, 1): 2.0},
        ][trial % 3]
        wanted = with_ase("ijSdD", atoms, cutoff)
        assert_same(cellide.neighbour_list("ijSdD", atoms, cutoff), wanted)


@pytest.mark.parametrize("cutoff", [3.0, 6.0, 11.1])
def test_agrees_with_ase_on_crystals(backend, cutoff):
    crystals = [ase.build.bulk(name) for name in ("Cu", "Fe", "Mg", "Si", "Bi")]
    crystals += [ase.build.graphene(), ase.build.bulk("Si", cubic=True) * 2]
    for atoms in crystals:
        found = cellide.neighbor_list("ijSdD", atoms, cutoff, backend=backend)
        assert_same(found, with_ase("ijSdD", atoms, cutoff))
        assert [array.dtype for array in found] == [np.int64] * 3 + [np.float64] * 2


@pytest.mark.parametrize("self_interaction", [False, True])
def test_batches_in_any_order(random, backend, self_interaction):
    structures = [random_atoms(random, 40) for _ in range(60)]
    structures[5] = Atoms()
    sizes = [len(atoms) for atoms in structures]
    options = {"self_interaction": self_interaction}
    each = [with_ase("ijSdD", atoms, 3.0, **options) for atoms in structures]
    wanted = [np.concatenate(arrays) for arrays in zip(*each, strict=True)]
    firsts = np.repeat(np.cumsum(sizes) - sizes, [len(own[0]) for own in each])
    wanted[0], wanted[1] = wanted[0] + firsts, wanted[1] + firsts
    assert_same(cellide.neighbour_list("ijSdD", structures, 3, backend=backend, **options), wanted)

    rows = random.permutation(sum(sizes))
    x = np.concatenate([atoms.positions for atoms in structures])[rows]
    cells, pbc = [atoms.cell for atoms in structures], [atoms.pbc for atoms in structures]
    batch = np.repeat(np.arange(60), sizes)[rows]
    found = cellide.neighbour_list("ijSdD", x, 3, cells, pbc, batch=batch, **options)
    assert_same(found, [*np.argsort(rows)[wanted[:2]], *wanted[2:]])


def test_half_lists_and_the_nearest(random):
    atoms = ase.build.bulk("Mg") * (2, 1, 1)
    atoms.positions += random.normal(0, 0.1, (4, 3))
    i, j, shifts, d = cellide.neighbour_list("ijSd", atoms, 7)
    is_kept = (i < j) | ((i == j) & (shifts @ [10000, 100, 1] > 0))
    pairs, half = cellide.neighbour_list("PS", atoms, 7, full=False)
    assert_array_equal(np.hstack([pairs, half]), np.column_stack([i, j, shifts])[is_kept])
    nearest = cellide.neighbour_list("d", atoms, 7, k=13).reshape(4, 13)
    assert_array_equal(np.sort(nearest), [np.sort(d[i == atom])[:13] for atom in range(4)])


def test_two_dimensions_frames_and_domains():
    cell = np.array([[0.5, -np.sqrt(0.75)], [1, 0]])
    shifts, vectors = cellide.neighbour_list("SD", [[0.3, 9]], 1.1, cell, True)
    assert shifts.shape == (6, 2)
    assert_allclose(vectors, shifts @ cell)
    domain = cellide.Domain((0, 0, 0), (1, 1, 1), ("periodic", "periodic", "wall"))
    frame = cellide.Frame([[0, 0, 0], [0, 0, 0.7]], types=["a", "b"], domain=domain)
    assert cellide.neighbour_list("i", frame.positions, 1.1, domain).tolist() == [0] * 5 + [1] * 5
    assert cellide.neighbour_list("j", frame, {("b", "a"): 1.1}).tolist() == [1, 0]
    assert cellide.neighbour_list("S", np.zeros((0, 3)), 1.0).shape == (0, 3)


def test_the_guides_call_for_freud(random):
    box = freud.box.Box(9, 8, 10, xy=0.4, xz=-0.3, yz=0.6)
    x = box.make_absolute(random.uniform(0, 1, (500, 3)))
    wanted = freud.locality.AABBQuery(box, x).query(x, {"r_max": 1.2}).toNeighborList()
    pairs = cellide.neighbour_list(
        "P", x, 1.2, box.to_matrix().T, box.periodic, self_interaction=True
    )
    assert_array_equal(pairs, wanted[:])


CUBES = np.array([np.eye(3)] * 2)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ({"cell": CUBES * [1, 1, 0], "batch": [0, 1]}, r"system 0: cell.*0\.0\]\] are singular"),
        ({"cell": CUBES, "batch": [0, 2]}, "cell is given for 2 systems.*system 2"),
        ({"cell": CUBES, "batch": [0, 0]}, "cell is given for 2 systems.*system 0"),
        ({"cell": CUBES}, "there is no batch"),
        ({"batch": [0]}, r"batch has the shape \(1,\)"),
        ({"batch": [0, -1]}, r"batch\[1\] is -1"),
        ({"cell": None}, "pbc needs a cell"),
        ({"x": [[0, 0, 0], [0, np.nan, 0]]}, r"x\[1\]"),
        ({"x": [[0, 0, 0], [3e9, 0, 0]], "batch": [1, 0]}, r"x\[1\]: .* over 1e9"),
        ({"cutoff": [1, -1], "batch": [1, 0]}, r"radii\[1\] is -1"),
        ({"cutoff": -1}, "cutoff: it is -1.0"),
        ({"cutoff": [1, 2, 3]}, r"cutoff has the shape \(3,\)"),
        ({"cutoff": {(1, 2): 1}}, "give species"),
        ({"cutoff": {("H", "H"): 1}, "species": [1, 1]}, "cutoff names 'H'"),
        ({"cutoff": {(1, 2): 1, (2, 1): 2}, "species": [1, 2]}, "the other way round 2"),
        ({"quantities": "ijx"}, "quantities is 'ijx'"),
        ({"k": 1, "full": False}, "k needs full"),
    ],
)
def test_bad_input_is_named(arguments, phrase):
    usual = {"quantities": "ij", "x": np.zeros((2, 3)), "cutoff": 1, "cell": 1, "pbc": True}
    with pytest.raises(ValueError, match=phrase):
        cellide.neighbour_list(**usual | arguments)


def test_too_many_images():
    cells = CUBES * [[[1e4]], [[1]]]
    with pytest.raises(cellide.TooManyPairsError, match="5000.0, by system 1 .* max_pairs"):
        cellide.neighbour_list("i", np.zeros((2, 3)), 5000, cells, True, batch=[0, 1])
    # Gauss's problem in 3D: 113,081 lattice points are within 30, and 150 of those are at 30.
    assert len(cellide.neighbour_list("i", [[0, 0, 0]], 30, 1, True)) == 113_081 - 150 - 1


def test_the_radial_distribution_agrees_with_freud(random):
    box = freud.box.Box(9, 8, 10, xy=0.4)
    frames = box.make_absolute(random.uniform(0, 1, (3 * 400, 3))).reshape(3, 400, 3)
    wanted = freud.density.RDF(20, 3.5)
    for x in frames:
        wanted.compute((box, x), reset=False)
    r, g, coordination = cellide.radial_distribution(frames, 3.5, 20, cell=box.to_matrix().T)
    assert_allclose(r, wanted.bin_centers, rtol=1e-5)
    assert_allclose(g, wanted.rdf, rtol=1e-3)
    assert_allclose(coordination, wanted.n_r, rtol=1e-3)


def test_the_radial_distribution_between_species():
    fluorite = ase.build.bulk("CaF2", "fluorite", a=5.46)
    for between, nearest in [(("Ca", "F"), 8), (("F", "Ca"), 4), (("F", "F"), 6)]:
        assert cellide.radial_distribution(fluorite, 3, between=between).coordination[-1] == nearest
    far = cellide.radial_distribution([fluorite], 60, 2, between=("Ca", "F"))
    assert_allclose(far.g, 1, atol=0.03)
    with pytest.raises(ValueError, match="frame 1: .*periodic"):
        cellide.radial_distribution([fluorite, Atoms("H")], 3)


def test_a_primitive_cell_has_its_crystals_radial_distribution():
    silicon = ase.build.bulk("Si")
    small, large = (cellide.radial_distribution(silicon * size, 20, 4).g for size in (1, 4))
    assert_allclose(small, large)


def test_arguments_take_the_place_of_an_objects_own():
    salt = ase.build.bulk("NaCl", "rocksalt", a=5.64)
    assert len(cellide.neighbour_list("i", salt, 3, pbc=False)) == 2
    table = {("Na", "Cl"): 3.0, ("Cl", "Cl"): 1.0}
    found = cellide.neighbour_list("ijSdD", salt, table, self_interaction=True)
    assert_same(found, with_ase("ijSdD", salt, table, self_interaction=True))
    with pytest.warns(UserWarning, match="no point is of any"):
        cellide.neighbour_list("i", salt, {("NA", "CL"): 3.0})
