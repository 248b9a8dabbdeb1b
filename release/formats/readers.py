"""What other programs find in a file.

A reader yields a view of each frame. A view has a function for each quantity that the program
should find in that format, which fails if it is not there.
"""

import subprocess
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import ase.io
import gsd.hoomd
import MDAnalysis
import numpy as np
import ovito.io
from ase.calculators.lammps import convert
from MDAnalysis.lib.mdamath import triclinic_vectors
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

View = dict[str, Callable[[], Any]]
Reader = Callable[[Path], Iterator[View]]


def offsets(positions: NDArray[Any]) -> NDArray[Any]:
    """For programs and formats that move the origin."""
    return positions - positions[0]


def run_lammps(folder: Path, *commands: str) -> subprocess.CompletedProcess[str]:
    script = "\n".join(["units si", "atom_style sphere", "atom_modify map yes", *commands, ""])
    program = ["lmp", "-log", "none"]
    return subprocess.run(program, input=script, cwd=folder, capture_output=True, text=True)


def lammps_view(folder: Path, *commands: str) -> View:
    """The atoms that LAMMPS holds after these commands."""
    columns = "id type x y z radius mass vx vy vz omegax omegay omegaz ix iy iz"
    save = f"write_dump all custom lammps.out {columns} modify sort id format float %.17g"
    cell = "$(lx) 0 0 $(xy) $(ly) 0 $(xz) $(yz) $(lz) $(step)"
    result = run_lammps(folder, *commands, save, f'print "{cell}" file cell.out')
    if result.returncode != 0:
        raise RuntimeError(result.stdout + result.stderr)
    rows = np.loadtxt(folder / "lammps.out", skiprows=9, ndmin=2)
    numbers = np.loadtxt(folder / "cell.out")
    return {
        "lammps_id": lambda: rows[:, 0],
        "type_number": lambda: rows[:, 1],
        "position": lambda: rows[:, 2:5],
        "radius": lambda: rows[:, 5],
        "mass": lambda: rows[:, 6],
        "velocity": lambda: rows[:, 7:10],
        "spin": lambda: rows[:, 10:13],
        "image": lambda: rows[:, 13:16],
        "cell": lambda: numbers[:9].reshape(3, 3),
        "step": lambda: numbers[9],
    }


def read_lammps(path: Path, setup: str, steps: list[int]) -> Iterator[View]:
    """A dump is read over the data file of the same name, whose motion is first erased."""
    start = [setup, f"read_data {path.stem}.data"]
    if path.suffix == ".data":
        yield without(lammps_view(path.parent, *start), "step")
        return
    header = next(line for line in path.read_text().splitlines() if "ITEM: ATOMS" in line)
    fields = [name for name in "x y z vx vy vz ix iy iz".split() if name in header.split()]
    if setup == "dimension 2":
        fields = [name for name in fields if not name.endswith("z")]
    start += ["velocity all set 0 0 0", "set group all x 0 y 0 z 0"]
    for step in steps:
        read = f"read_dump {path.name} {step} {' '.join(fields)} trim yes"
        yield without(lammps_view(path.parent, *start, read), "spin")


def without(view: View, *names: str) -> View:
    return {name: get for name, get in view.items() if name not in names}


def ase_xyz_view(atoms: Any) -> View:
    columns = {
        "position": "positions",
        "radius": "radius",
        "mass": "masses",
        "id": "id",
        "type": "type",
        "spin": "omega",
        "image": "image",
        "half_extents": "half_extents",
        "orientation": "orientation",
    }
    return {name: partial(atoms.get_array, column) for name, column in columns.items()} | {
        "velocity": atoms.get_velocities,
        "cell": atoms.get_cell,
        "periodic": atoms.get_pbc,
        "step": lambda: atoms.info["Step"],
        "time": lambda: atoms.info["Time"],
    }


def ase_dump_view(atoms: Any) -> View:
    # ASE's cell is left out, since it is wrong for tilts of opposite signs.
    return {
        "position": atoms.get_positions,
        "velocity": lambda: convert(atoms.get_velocities(), "velocity", "ASE", "metal"),
        "type_number": lambda: atoms.arrays["type"],
        "step": lambda: atoms.info["timestep"],
    }


def read_ase(path: Path) -> Iterator[View]:
    view = ase_xyz_view if path.suffix == ".xyz" else ase_dump_view
    return map(view, ase.io.read(path, ":"))


def gsd_view(frame: Any) -> View:
    frame.validate()
    particles = frame.particles
    lx, ly, lz, xy, xz, yz = frame.configuration.box.astype(float)
    cell = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz or 1]])
    fractions = particles.position @ np.linalg.inv(cell)
    if not ((-0.5 <= fractions) & (fractions < 0.5)).all():
        raise ValueError("a position is outside the schema's range")

    def half_extents(type_id: int) -> NDArray[Any]:
        corners = np.array(particles.type_shapes[type_id].get("vertices", np.zeros((1, 3))))
        return np.ptp(corners, axis=0) / 2

    names = frame.log.get("cellide/unsplit_types")
    types = (
        particles.types if names is None else [bytes(row).strip(b"\0").decode() for row in names]
    )
    return {
        "offset": lambda: offsets(particles.position),
        "sphere_radius": lambda: particles.diameter / 2,
        "mass": lambda: particles.mass,
        "velocity": lambda: particles.velocity,
        "image": lambda: particles.image,
        "type": lambda: np.array(types)[particles.typeid],
        "half_extents": lambda: [half_extents(type_id) for type_id in particles.typeid],
        "orientation": lambda: np.roll(particles.orientation, -1, axis=1),
        "id": lambda: frame.log["particles/cellide/id"],
        "spin": lambda: frame.log["particles/cellide/spin"],
        "cell": lambda: cell,
        "step": lambda: frame.configuration.step,
        "time": lambda: frame.log["cellide/time"][0],
    }


def read_gsd(path: Path) -> Iterator[View]:
    with gsd.hoomd.open(path) as frames:
        yield from map(gsd_view, frames)


def vtk_view(path: Path) -> View:
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    fields = data.GetFieldData()

    def array(name: str) -> NDArray[Any]:
        return vtk_to_numpy(data.GetPointData().GetArray(name) or fields.GetArray(name))

    def types() -> list[str]:
        numbers = list(array("type_numbers"))
        names = fields.GetAbstractArray("type_names")
        return [names.GetValue(numbers.index(number)) for number in array("type")]

    same_names = ["radius", "mass", "id", "image", "half_extents"]
    return {name: partial(array, name) for name in same_names} | {
        "position": lambda: vtk_to_numpy(data.GetPoints().GetData()),
        "velocity": partial(array, "v"),
        "spin": partial(array, "omega"),
        "orientation": lambda: np.roll(array("orientation"), -1, axis=1),
        "type": types,
        "cell": partial(array, "box_edges"),
        "time": lambda: array("TimeValue")[0],
    }


def read_vtk(path: Path) -> Iterator[View]:
    if path.suffix == ".vtp":
        yield vtk_view(path)
        return
    # Only ParaView has a reader for the list itself.
    for member in ElementTree.parse(path).iter("DataSet"):
        view = vtk_view(path.with_name(member.attrib["file"]))
        yield view | {"time": partial(float, member.attrib["timestep"])}


def read_mdanalysis(path: Path) -> Iterator[View]:
    options: dict[str, dict[str, Any]] = {
        ".dump": {"format": "LAMMPSDUMP", "additional_columns": True},
        ".gsd": {},
        ".xyz": {},
    }
    # It warns of each thing that it has to guess, such as the time step.
    warnings.filterwarnings("ignore", module="MDAnalysis")
    universe = MDAnalysis.Universe(path, to_guess=(), **options[path.suffix])
    atoms = universe.atoms
    frames = universe.trajectory
    view: View = {"offset": lambda: offsets(atoms.positions)}
    if path.suffix == ".xyz":
        view["type"] = lambda: atoms.names
    else:
        view["mass"] = lambda: atoms.masses
        view["step"] = lambda: frames.ts.data["step"]
    if path.suffix == ".dump":
        view["lammps_id"] = lambda: atoms.ids
        view["type_number"] = lambda: atoms.types.astype(int)
        view["velocity"] = lambda: atoms.velocities
        view["radius"] = lambda: frames.ts.data["radius"]
        view["time"] = lambda: frames.ts.data["time"][0]
        view["cell"] = lambda: triclinic_vectors(frames.ts.dimensions)
    for _ in frames:
        yield view


def ovito_view(data: Any, suffix: str) -> View:
    def array(name: str) -> NDArray[Any]:
        return np.array(data.particles[name])

    def types() -> list[Any]:
        return [data.particles.particle_types.type_by_id(at) for at in array("Particle Type")]

    def drawn_half_extents() -> Iterator[NDArray[Any]]:
        for kind, radius in zip(types(), array("Radius"), strict=True):
            corners = np.array(kind.mesh.get_vertices()) if kind.mesh else np.zeros((1, 3))
            yield np.ptp(corners, axis=0) / 2 * (radius or kind.radius)

    view: View = {
        "mass": partial(array, "Mass"),
        "velocity": partial(array, "Velocity"),
        "orientation": partial(array, "Orientation"),
        "cell": lambda: np.array(data.cell)[:, :3].T,
    }
    if suffix == ".gsd":
        return view | {
            "offset": lambda: offsets(array("Position")),
            "sphere_radius": partial(array, "Radius"),
            "half_extents": lambda: list(drawn_half_extents()),
            "image": partial(array, "Periodic Image"),
            "step": lambda: data.attributes["Timestep"],
        }
    view |= {
        "position": partial(array, "Position"),
        "radius": partial(array, "Radius"),
        "spin": partial(array, "Angular Velocity"),
        "half_extents": partial(array, "Aspherical Shape"),
    }
    if suffix == ".xyz":
        return view | {
            "id": partial(array, "Particle Identifier"),
            "type": lambda: [kind.name or str(kind.id) for kind in types()],
            "periodic": lambda: data.cell.pbc,
            "step": lambda: data.attributes["Step"],
            "time": lambda: data.attributes["Time"],
        }
    view |= {
        "lammps_id": partial(array, "Particle Identifier"),
        "type_number": partial(array, "Particle Type"),
        "image": partial(array, "Periodic Image"),
    }
    if suffix == ".dump":
        view["step"] = lambda: data.attributes["Timestep"]
        view["time"] = lambda: array("time")[0]
    else:
        view["mass"] = lambda: array("Density") * 4 / 3 * np.pi * array("Radius") ** 3
    return view


def read_ovito(path: Path) -> Iterator[View]:
    pipeline = ovito.io.import_file(str(path))
    for number in range(pipeline.num_frames):
        yield ovito_view(pipeline.compute(number), path.suffix)
