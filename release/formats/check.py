"""Writes each format with cellide, opens it with other programs, and compares the values.

    python release/formats/check.py PATH_OF_CELLIDE

It needs LAMMPS as `lmp`, and `pip install ase gsd MDAnalysis ovito vtk`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import readers
from numpy.typing import NDArray

Frame = dict[str, Any]

# The columns of each quantity in cellide's tables.
COLUMNS = {
    "position": "x y z",
    "radius": "r",
    "velocity": "vx vy vz",
    "spin": "wx wy wz",
    "mass": "mass",
    "id": "id",
    "type": "type",
    "image": "ix iy iz",
    "half_extents": "hx hy hz",
    "orientation": "qx qy qz qw",
}


@dataclass
class Case:
    """The files `name.*`, and what they should hold."""

    name: str
    frames: list[Frame]
    # LAMMPS's commands for what a data file cannot say.
    setup: str
    suffixes: tuple[str, ...]


class Checker:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.failures = 0

    def cellide(self, arguments: str) -> str:
        """Runs the program, and returns its warnings."""
        command = [str(self.program), *arguments.split()]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if result.returncode != 0:
            sys.exit(f"cellide {arguments}: {result.stderr}")
        return result.stderr

    def report(self, is_right: bool, text: str) -> None:
        self.failures += not is_right
        print("ok    " if is_right else "FAILED", text, flush=True)

    def check(self, case: Case) -> None:
        for suffix in case.suffixes:
            path = self.folder / f"{case.name}{suffix}"
            frames = case.frames[:1] if suffix == ".data" else case.frames
            for program, read in readers_of(case, suffix).items():
                try:
                    names = compare(frames, read(path), program, suffix)
                    self.report(True, f"{path.name} in {program}: {' '.join(names)}")
                except Exception as error:
                    self.report(False, f"{path.name} in {program}: {error!r}")


def readers_of(case: Case, suffix: str) -> dict[str, readers.Reader]:
    steps = [frame.get("step", 0) for frame in case.frames]
    lammps = partial(readers.read_lammps, setup=case.setup, steps=steps)
    has_fixed_count = len({len(frame["position"]) for frame in case.frames}) == 1
    lammps_suffixes = [".data", ".dump"] if ".data" in case.suffixes else []
    programs: list[tuple[str, readers.Reader, list[str]]] = [
        ("LAMMPS", lammps, lammps_suffixes),
        ("ASE", readers.read_ase, [".xyz", ".dump"]),
        ("gsd", readers.read_gsd, [".gsd"]),
        ("VTK", readers.read_vtk, [".vtp", ".pvd"]),
        ("MDAnalysis", readers.read_mdanalysis, [".dump", ".gsd", ".xyz"] * has_fixed_count),
        ("OVITO", readers.read_ovito, [".xyz", ".dump", ".data", ".gsd"]),
    ]
    return {name: read for name, read, suffixes in programs if suffix in suffixes}


def compare(
    frames: list[Frame], views: Iterator[readers.View], program: str, suffix: str
) -> list[str]:
    """Raises at the first difference. Returns the names of the quantities that it compared."""
    is_single_precision = suffix == ".gsd" or program in ("MDAnalysis", "OVITO")
    tolerance = 1e-6 if is_single_precision else 1e-13
    names = []
    for frame, view in zip(frames, views, strict=True):
        names = [name for name in frame if name in view]
        for name in names:
            expected = np.asarray(frame[name])
            found = np.asarray(view[name]())
            if name == "type":
                np.testing.assert_array_equal(found.astype(str), expected, name)
                continue
            allowed = tolerance * np.abs(expected).max()
            np.testing.assert_allclose(found, expected, 0, allowed, err_msg=name)
    return names


def with_derived(frame: Frame, type_names: list[str], least_id: int) -> Frame:
    """Adds the quantities that some programs and formats give in place of ours."""
    count = len(frame["position"])
    frame["offset"] = readers.offsets(frame["position"])
    frame["lammps_id"] = frame.get("id", least_id + np.arange(count)) + 1 - least_id
    if "type" in frame:
        frame["type_number"] = [1 + type_names.index(name) for name in frame["type"]]
    if "radius" in frame:
        is_box = frame.get("half_extents", np.zeros((count, 3))).any(axis=1)
        frame["sphere_radius"] = np.where(is_box, 0, frame["radius"])
    return frame


def converted(
    checker: Checker, name: str, frame: Frame, setup: str, head: str | None = None
) -> Case:
    """Writes the frame as a table, or as a dump after `head`, and converts it to each format."""
    quantities = [quantity for quantity in COLUMNS if quantity in frame]
    header = " ".join(COLUMNS[quantity] for quantity in quantities)
    rows = np.column_stack([np.asarray(frame[quantity]).astype(str) for quantity in quantities])
    lines = [(head or "") + header, *map(" ".join, rows), ""]
    (checker.folder / f"{name}.txt").write_text("\n".join(lines))
    suffixes = (".xyz", ".dump", ".gsd", ".vtp") + (".data",) * ("half_extents" not in frame)
    for suffix in suffixes:
        warnings = checker.cellide(f"convert {name}.txt {name}{suffix}")
        if "reject" in warnings:
            checker.report(False, f"{name}{suffix}: {warnings}")
    type_names = sorted(set(frame.get("type", [])))
    return Case(name, [with_derived(frame, type_names, 0)], setup, suffixes)


def conversions(checker: Checker) -> Iterator[Case]:
    random = np.random.default_rng(1)
    count = 12

    def grains(types: list[str]) -> Frame:
        return {
            "position": random.uniform(0.05, 0.95, (count, 3)),
            "radius": random.uniform(0.01, 0.02, count),
            "velocity": random.normal(size=(count, 3)),
            "spin": random.normal(size=(count, 3)),
            "mass": random.uniform(1, 2, count),
            "id": 3 * np.arange(count),
            "type": np.resize(types, count),
        }

    tilted = grains(["steel", "glass", "sand"])
    cell = np.array([[4.0, 0, 0], [1, 5, 0], [-0.5, 2, 6]])
    tilted["position"] = tilted["position"] @ cell + [1, 2, 3]
    tilted |= {"cell": cell, "periodic": [1, 1, 1], "step": 70, "time": 0.35}
    tilted["image"] = random.integers(-2, 3, (count, 3))
    head = (
        f"ITEM: TIME\n0.35\nITEM: TIMESTEP\n70\nITEM: NUMBER OF ATOMS\n{count}\n"
        "ITEM: BOX BOUNDS xy xz yz pp pp pp\n0.5 6 1\n2 9 -0.5\n3 9 2\nITEM: ATOMS "
    )
    yield converted(checker, "tilted", tilted, "boundary p p p", head)
    yield converted(checker, "numbered", grains(["2", "0", "1"]), "boundary f f f")
    points = {"position": np.array([[0.0, 0, 0], [3, 1, 2]])}
    yield converted(checker, "points", points, "boundary f f f")

    boxes = grains(["brick", "tile"])
    sizes = [[2, 0.25, 0.5], [1, 1, 0.125], [0.3, 0.2, 0.1], [1, 1, 0.125], [0, 0, 0], [0, 0, 0]]
    boxes["half_extents"] = np.resize(sizes, (count, 3))
    bounds = np.linalg.norm(boxes["half_extents"], axis=1)
    boxes["radius"] = np.where(bounds > 0, bounds, boxes["radius"])
    quaternions = random.normal(size=(count, 4))
    boxes["orientation"] = quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    yield converted(checker, "boxes", boxes, "")


def read_trajectory(path: Path) -> list[Frame]:
    """The frames of a run's table, which has every digit."""
    table = np.genfromtxt(path, delimiter=",", names=True)

    def frame(rows: NDArray[Any]) -> Frame:
        values: Frame = {"step": int(rows["step"][0]), "time": rows["time"][0]}
        for quantity, columns in COLUMNS.items():
            if columns.split()[0] in (table.dtype.names or ()):
                values[quantity] = np.squeeze([rows[name] for name in columns.split()]).T
        return with_derived(values, [], 0)

    return [frame(table[table["frame"] == number]) for number in np.unique(table["frame"])]


def runs(checker: Checker) -> Iterator[Case]:
    # The first grain flies out.
    (checker.folder / "three.csv").write_text("x,y,z,r,vz\n0,0,0,.5,-1\n3,0,0,.5,0\n6,1,0,.5,.1\n")
    leaving = "--input three.csv --solver soft --stiffness 1 --dt 0.01 --outlet 0,0,-1,0,0,-1"
    for name, scene, steps, setup in [
        ("gas", "gas --bodies 50", 4, "boundary p p p"),
        ("disks", "gas --bodies 50 --dim 2", 4, "dimension 2"),
        ("hopper", "hopper --bodies 20", 10, "boundary s s s"),
        ("leaving", leaving, 2000, "boundary s s s"),
        ("rigid", "boxes --bodies 20", 4, None),
    ]:
        run = f"run {scene} --backend cpu --output"
        suffixes = (".xyz", ".dump", ".gsd")
        for suffix in (".csv", ".pvd", *suffixes):
            checker.cellide(f"{run} {name}{suffix} --steps {steps} --every {steps // 2}")
        frames = read_trajectory(checker.folder / f"{name}.csv")
        if name == "leaving":
            checker.report(list(frames[-1]["id"]) == [1, 2], "the first grain leaves")
        if setup:
            checker.cellide(f"{run} {name}.data --steps 0")
            suffixes += (".data",)
        yield Case(name, frames, setup or "", (".pvd", *suffixes))
        for suffix in (".vtp", *suffixes):
            checker.cellide(f"{run} {name}_end{suffix} --steps {steps}")
        yield Case(f"{name}_end", frames[-1:], setup or "", (".vtp", *suffixes))


def check_rejections(checker: Checker) -> None:
    """cellide must warn of just those data files that LAMMPS rejects."""
    for row, is_rejected in [
        ("2,0,3.9,1,1", False),
        ("2,2,1,1,0", True),
        ("2,5,1,1,1", True),
        ("2,1,4,1,1", True),
        ("2,1,1,-0.1,1", True),
        ("3000000000,2,1,1,1", True),
    ]:
        (checker.folder / "odd.csv").write_text(f"id,x,y,z,mass,r\n1,1,1,1,1,0.5\n{row},0.5\n")
        is_warned = "will reject" in checker.cellide("convert odd.csv odd.data --box=0,0,0,4,4,4")
        lammps = readers.run_lammps(checker.folder, "boundary f f f", "read_data odd.data")
        is_right = is_warned == (lammps.returncode != 0) == is_rejected
        checker.report(is_right, f"{row} in LAMMPS: {'rejected' if is_rejected else 'accepted'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the path of cellide")
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(program, Path(folder))
        for case in [*conversions(checker), *runs(checker)]:
            checker.check(case)
        check_rejections(checker)
    if checker.failures:
        sys.exit(f"{checker.failures} checks failed")


if __name__ == "__main__":
    main()
