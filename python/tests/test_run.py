"""`cellide.run`, and its agreement with the command line."""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

import cellide

SCENE = """
preset = "{preset}"
bodies.count = 40
run.steps = 94

[output]
file = "a.xyz"
every = 10
series = "s.csv"
speeds = "v.csv"
sample_every = 4
checkpoint = "c.ckpt"
"""
FILES = ("a.xyz", "s.csv", "v.csv")
TIMINGS = ("seconds", "stages", "grain_steps_per_second")


def scene_in(folder, preset="gas"):
    folder.mkdir()
    (folder / "job.toml").write_text(SCENE.format(preset=preset))
    return folder / "job.toml"


def contents(scene):
    return [scene.with_name(name).read_bytes() for name in FILES]


def untimed(summary):
    return {key: None if key in TIMINGS else value for key, value in summary.items()}


@pytest.fixture
def command_line():
    """Calls `cellide run`. `python/check` builds the program, and names it in CELLIDE_PROGRAM."""
    program = os.environ.get("CELLIDE_PROGRAM")
    if not program:
        pytest.skip("CELLIDE_PROGRAM does not name the cellide program")

    def run(*arguments):
        command = [program, "run", *map(str, arguments), "--backend", "cpu", "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return run


@pytest.mark.parametrize("preset", ["gas", "bed"])
def test_python_and_the_command_line_resume_each_other(tmp_path, command_line, preset):
    whole, parts = (scene_in(tmp_path / name, preset) for name in ("whole", "parts"))
    expected = command_line(whole)
    checkpoint = parts.with_name("c.ckpt")
    assert cellide.run(parts, steps=33, backend="cpu")["steps"] == 33
    assert command_line("--resume", checkpoint, "--steps", 30)["steps"] == 63
    assert untimed(cellide.run(checkpoint, steps=31, backend="cpu")) == untimed(expected)
    assert contents(parts) == contents(whole)


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_ctrl_c_writes_a_checkpoint_that_goes_on_as_if_it_never_stopped(tmp_path):
    whole, parts = (scene_in(tmp_path / name) for name in ("whole", "parts"))

    refusals = []

    def interrupt_once_running():
        deadline = time.monotonic() + 60
        while not parts.with_name("s.csv").exists():
            if time.monotonic() > deadline:
                return
            time.sleep(0.01)
        try:
            cellide.run(parts, steps=1)
        except ValueError as error:
            refusals.append(str(error))
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_running, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        cellide.run(parts, steps=10**12, backend="cpu")
    signal.signal(signal.SIGINT, previous)
    assert "in use by another run" in refusals[0]

    summary = cellide.run(parts.with_name("c.ckpt"), steps=8, backend="cpu")
    assert untimed(cellide.run(whole, steps=summary["steps"], backend="cpu")) == untimed(summary)
    assert contents(parts) == contents(whole)


def test_an_older_checkpoint_keeps_the_later_frames_and_warns(tmp_path):
    scene = scene_in(tmp_path / "job")
    checkpoint, old = scene.with_name("c.ckpt"), scene.with_name("old.ckpt")
    cellide.run(scene, steps=20)
    old.write_bytes(checkpoint.read_bytes())
    cellide.run(checkpoint, steps=30)
    with pytest.warns(UserWarning, match=r"kept in .*\.cut-1\."):
        cellide.run(old, steps=0)
    kept = cellide.trajectory(scene.with_name("a.cut-1.xyz"))
    assert [frame.step for frame in kept] == [30, 40, 50]


def test_a_simulation_writes_nothing_and_ends_in_the_same_state(tmp_path):
    scene = scene_in(tmp_path / "job")
    simulation = cellide.Simulation.open(scene, seed=4)
    simulation.run()
    assert list(scene.parent.iterdir()) == [scene]
    assert cellide.run(scene, seed=4)["state_hash"] == simulation.state_hash()


def test_errors_name_settings_and_not_flags(tmp_path):
    scene = scene_in(tmp_path / "job")
    with pytest.raises(ValueError, match=r"rdf_range: .* add `output\.rdf`"):
        cellide.run(scene, output={"rdf_range": 2})
    with pytest.raises(ValueError, match="also an input"):
        cellide.run(scene, output={"checkpoint": Path("job.toml")})
    cellide.run(scene, steps=1)
    with pytest.raises(ValueError, match="bodies: cannot change"):
        cellide.run(scene.with_name("c.ckpt"), bodies=7)


def test_a_key_without_effect_gives_a_warning_with_its_line(tmp_path):
    scene = tmp_path / "a.toml"
    scene.write_text("bodies.count = 9\nbodies.spin = [0, 0, 1]\nrun.steps = 1\n")
    for start in (cellide.run, cellide.Simulation.open):
        with pytest.warns(UserWarning, match="a.toml, line 2: spin: has no effect"):
            start(scene, backend="cpu")
