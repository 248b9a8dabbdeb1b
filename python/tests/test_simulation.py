import numpy as np
import pytest
from numpy.testing import assert_allclose

import cellide
from cellide import Simulation


@pytest.mark.parametrize("solver", ["impulse", "event", "soft", "rigid"])
def test_a_head_on_impact_under_every_solver(solver):
    moving = {"velocities": [[1, 0, 0], [0, 0, 0]], "masses": [1, 3], "restitution": 0.5}
    simulation = Simulation([[0, 0, 0], [2, 0, 0]], 0.5, solver=solver, **moving)
    simulation.run(time=2)
    assert (simulation.time, simulation.solver) == (2, solver)
    assert_allclose(simulation.state().velocities[:, 0], [-0.125, 0.375], atol=0.005)


@pytest.mark.parametrize("preset", ["gas", "mix", "pile", "bed", "hopper", "heap", "boxes"])
def test_a_checkpoint_resumes_bit_for_bit(tmp_path, preset):
    simulation = Simulation.preset(preset, bodies=100, seed=3, backend="cpu")
    simulation.run(10)
    while not len(simulation.state()):
        simulation.run(100)
    simulation.checkpoint(tmp_path / "run.ckpt")
    before, resumed = simulation.state_hash(), Simulation.resume(tmp_path / "run.ckpt")
    simulation.run(10)
    resumed.run(10)
    assert before != resumed.state_hash() == simulation.state_hash()
    assert resumed.steps == simulation.steps


def test_observables_match_carnahan_and_starling():
    gas = Simulation.preset("gas", bodies=500, solver="event", packing=0.3, run={"warmup": 3})
    series = gas.run(time=30, sample_every=10)
    assert series["time"][[0, -1]].tolist() == [0, 30]
    assert_allclose(series["temperature"], 1, rtol=1e-9)
    assert_allclose(series["compressibility"][-1], (1 + 0.3 + 0.3**2 - 0.3**3) / 0.7**3, rtol=0.02)
    r, g = gas.distribution("rdf", 30, 3.0)
    assert not g[r < 0.9].any()
    assert abs(g[r > 2].mean() - 1) < 0.05


def test_a_floor_bears_a_grain(backend):
    floor = {"shape": "plane", "point": (0, 0), "normal": np.array([0, 1])}
    physics = {"gravity": 2, "wall": floor, "material": {"modulus": 1e4, "restitution": 0.1}}
    simulation = Simulation([[0, 0.5]], 0.5, masses=3, solver="soft", backend=backend, **physics)
    simulation.run(time=2)
    assert simulation.backend == backend
    assert_allclose(simulation.contact_forces()["force"], [[0, 6]], atol=0.01)


def test_a_box_lands_on_its_face():
    brick = cellide.Frame([[2, 2, 2]], half_extents=[0.5, 0.4, 0.1], orientations=[0.1, 0, 0, 1])
    simulation = Simulation(brick, box=4, gravity=9.81, restitution=0.1)
    simulation.run(time=3)
    assert simulation.solver == "rigid"
    assert_allclose(simulation.state().positions[0, 2], 0.1, atol=1e-3)


def test_a_scene_file_runs_through_its_stages(tmp_path):
    stages = '[[stage]]\ntime = 1\n[[stage]]\nname = "fall"\ngravity = 2\ntime = 2\n'
    (tmp_path / "s.toml").write_text("[[bodies]]\npositions = [[0, 0]]\nradius = 1\n" + stages)
    simulation = Simulation.open(tmp_path / "s.toml", dt=0.01)
    simulation.run()
    assert (simulation.stage, simulation.dt) == ("fall", 0.01)
    assert_allclose(simulation.state().positions, [[0, -4]], atol=1e-9)


def test_states_are_copies_and_updates_take_hold():
    simulation = Simulation([[0, 0]], 0.5)
    before = simulation.state()
    simulation.update(velocities=[[1, 0]])
    simulation.set_gravity(2)
    simulation.run(time=1)
    assert before.positions.tolist() == [[0, 0]]
    assert_allclose(simulation.state().positions, [[1, -1]])
    with pytest.raises(ValueError, match=r"positions\[0\]"):
        simulation.update(positions=[[np.nan, 0]])


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="gravity"):
        Simulation([[0, 0]], 0.5, gravty=1)
    with pytest.raises(ValueError, match=r"velocities\[1\]"):
        Simulation([[0, 0], [2, 0]], 0.5, velocities=[[0, 0], [np.inf, 0]])
    with pytest.raises(ValueError, match="masses has the shape"):
        Simulation([[0, 0]], 0.5, masses=[1, 2])
    with pytest.raises(FileNotFoundError):
        Simulation.resume("missing.ckpt")


@pytest.mark.usefixtures("gpu")
def test_a_picture_shows_a_round_ball():
    image = cellide.render(cellide.Frame([[0, 0]], 1), size=(200, 100), legend=False)
    assert (image.shape, image.dtype) == ((100, 200, 3), np.uint8)
    covered = (image != image[0, 0]).any(axis=2)
    width, height = covered.any(axis=0).sum(), covered.any(axis=1).sum()
    assert width > 30
    assert_allclose([height, covered.sum()], [width, np.pi / 4 * width**2], rtol=0.06)
    assert cellide.render(Simulation.preset("boxes", bodies=8), size=(64, 64)).std() > 5


def test_a_wall_changes_its_motion_where_it_stands_and_a_probe_counts():
    lift = {"shape": "plane", "point": [0, 0], "normal": [0, 1], "velocity": [0, 0.1]}
    simulation = Simulation(
        [[0, 0.5]],
        0.5,
        solver="soft",
        gravity=1,
        material={"modulus": 1e6, "restitution": 0.1},
        wall=lift,
        probe={"point": [0, 0.6], "normal": [0, 1]},
    )
    simulation.run(time=2)
    simulation.set_wall_motion(0, surface_velocity=[0.7, 0])
    simulation.run(time=2)
    assert_allclose(simulation.state().positions[0, 1], 0.7, atol=1e-3)
    assert_allclose(simulation.state().velocities[0, 0], 0.2, atol=2e-3)
    assert simulation.observe()["probe0_mass"] == 1
    with pytest.raises(ValueError, match="force with max_speed"):
        simulation.set_wall_motion(0, force=[0, 1])
    with pytest.raises(ValueError, match="there are 1"):
        simulation.set_wall_motion(1)
