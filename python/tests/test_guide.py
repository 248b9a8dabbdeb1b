import doctest
import re
import runpy
from pathlib import Path

import pytest

import cellide

ROOT = Path(__file__).parent.parent


@pytest.mark.usefixtures("gpu")
def test_the_guide_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_docstring_runs():
    assert doctest.testmod(cellide) == (0, 2)


def test_the_example_finds_the_contact_value_of_hard_spheres(tmp_path):
    example = runpy.run_path(str(ROOT / "examples" / "structure.py"))
    example["simulate"](tmp_path / "gas.dump")
    r, g, coordination = example["analyse"](tmp_path / "gas.dump", 3.0)
    assert not g[r < 1].any()
    # Carnahan and Starling give 2.48 at contact, and g falls a little within the first bin.
    assert 2.2 < g.max() < 2.55
    assert coordination[-1] == pytest.approx(0.3 * 6**3 - 0.75, rel=0.02)
    example["plot"](r, g, coordination, tmp_path / "g.png")
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")


def test_the_calibration_finds_a_steeper_slope_for_rougher_grains(tmp_path):
    example = runpy.run_path(str(ROOT / "examples" / "calibrate.py"))
    checkpoint = example["fill"](tmp_path)
    friction, cohesion, angle = example["calibrate"](checkpoint, 30.0, trials=1)
    assert (friction, cohesion) == (0.8, 0)
    assert example["angle_of_repose"](checkpoint, 0.1, 0) + 10 < angle < 40
