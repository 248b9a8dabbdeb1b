"""Particles in motion."""

import os
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import blaming, numbers, vectors, whole
from ._domain import BoxLike, Periodic, domain_of
from ._files import Path
from ._frame import Frame, from_columns, to_columns
from ._pairs import Backend
from ._scene import check_length, scene_keys

Solver: TypeAlias = Literal["impulse", "event", "soft", "rigid"]
Floats: TypeAlias = NDArray[np.float64]


class Simulation:
    """Bodies and their physics, under any solver. One thread may use it at a time.

    Args:
        positions: (N, 2) or (N, 3) centres, or a `Frame`, which can also give spins, types, frozen
            bodies and boxes.
        box: As for `cellide.pairs`. Axes that are not periodic have walls.
        **settings: Keys of a scene file, such as `gravity=9.81`, `restitution=0.5`, `dt=0.001`,
            `material={"modulus": 1e7}` or `wall=[{"shape": "plane", ...}]`.
    """

    def __init__(
        self,
        positions: ArrayLike | Frame,
        radii: ArrayLike | None = None,
        *,
        velocities: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        box: BoxLike = None,
        periodic: Periodic = None,
        solver: Solver | None = None,
        backend: Backend = "auto",
        **settings: Any,
    ) -> None:
        given: dict[str, Any] = {"radii": radii, "velocities": velocities, "masses": masses}
        frame = (
            positions
            if isinstance(positions, Frame)
            else Frame(np.asarray(vectors("positions", positions)))
        )
        frame = replace(
            frame, **{name: value for name, value in given.items() if value is not None}
        )
        if frame.radii is None and frame.half_extents is None and frame.corners is None:
            raise ValueError("radii is missing; give one for all the bodies, or one for each")
        dim = vectors("positions", frame.positions).shape[1]
        frame.domain = domain_of(frame.domain if box is None else box, periodic, dim)
        self._start(None, {"solver": solver, "dim": dim, **settings}, frame, backend)

    @classmethod
    def preset(cls, name: str, *, backend: Backend = "auto", **settings: Any) -> "Simulation":
        """One of gas, mix, pile, bed, hopper, heap and boxes.

        `settings` may hold `bodies`, `packing`, `dim`, `seed`, `solver` and any key of a scene.
        """
        return cls.__new__(cls)._start(None, {"preset": name, **settings}, None, backend)

    @classmethod
    def open(cls, path: Path, *, backend: Backend = "auto", **settings: Any) -> "Simulation":
        """A scene file, with `settings` over its keys. Only `cellide.run` writes its `[output]`."""
        return cls.__new__(cls)._start(os.fspath(path), settings, None, backend)

    @classmethod
    def resume(
        cls, path: Path, *, changes: Path | None = None, backend: Backend = "auto", **settings: Any
    ) -> "Simulation":
        """Carries on, bit for bit, from a checkpoint of this package or of the command line.

        The scene file `changes`, and the `settings`, change it first: for example
        `material={"friction": 0.2}`. Contacts keep their history.
        """
        self = cls.__new__(cls)
        further = None if changes is None else os.fspath(changes)
        keys = scene_keys(settings, is_branch=True)
        self._job = _native.Job.resume(os.fspath(path), further, keys, backend)
        return self

    def _start(
        self, path: str | None, settings: dict[str, Any], frame: Frame | None, backend: Backend
    ) -> "Simulation":
        columns = None if frame is None else to_columns(frame)
        self._job = _native.Job(path, scene_keys(settings), columns, backend)
        return self

    def checkpoint(self, path: Path) -> None:
        """Saves everything, whole or not at all."""
        self._job.checkpoint(os.fspath(path))

    def run(
        self,
        steps: int | None = None,
        *,
        time: float | None = None,
        sample_every: int | None = None,
    ) -> dict[str, Floats]:
        """Takes so many further steps, or runs for exactly that time, or with neither to the end of
        the scene. After Ctrl-C it can go on. It stands at a whole step, unless a step of the event
        or the impulse solver was still going a second later, and was cut short.

        With `sample_every`, returns an array for each observable, sampled at the start, after every
        so many steps and at the end. A warm-up comes first, and is not sampled.
        """
        every = None if sample_every is None else whole("sample_every", sample_every, 1)
        self._set_length(check_length(steps, time), time)
        samples = [_observables(sample) for sample in self._job.run(every)]
        names = samples[0] if samples else ()
        return {name: np.array([sample[name] for sample in samples]) for name in names}

    def _set_length(self, steps: int | None, time: float | None) -> None:
        if steps is not None or time is not None:
            self._job.stop_after(steps, time)
        elif self._job.status()["is_finished"]:
            # An earlier call's length has run out, but the scene may have stages left.
            self._job.stop_after(None, None)
            if self._job.status()["is_finished"]:
                raise ValueError("the scene has come to its end; give steps or time")

    def observe(self) -> dict[str, float]:
        """The observables now, with NaN where one has no meaning.

        Rates and pressures are since the last sample, and means since the first.
        """
        return _observables(self._job.sample())

    def state(self) -> Frame:
        """A copy of the bodies as they are now."""
        return from_columns(self._job.state())

    def distribution(
        self,
        kind: Literal["rdf", "speeds", "heights"],
        bins: int = 100,
        rdf_range: float | None = None,
    ) -> tuple[Floats, Floats]:
        """The centres of the bins and their values, in the present state."""
        flat = self._job.distribution(kind, whole("bins", bins), rdf_range)
        return flat[0::2].copy(), flat[1::2].copy()

    def contact_forces(self) -> dict[str, NDArray[Any]]:
        """Under the soft solver, a row for each contact.

        The keys are `i`, `j` and `wall`, one of which is -1; and `point`, `normal`, `force` on i
        and `overlap`.
        """
        sides, flat = self._job.contact_forces()
        values, dim = flat.reshape(-1, 10), self._job.dim()
        found: dict[str, NDArray[Any]] = {"i": sides[0::3], "j": sides[1::3], "wall": sides[2::3]}
        for name, start in (("point", 0), ("normal", 3), ("force", 6)):
            found[name] = values[:, start : start + dim]
        return found | {"overlap": values[:, 9]}

    def update(
        self, *, positions: ArrayLike | None = None, velocities: ArrayLike | None = None
    ) -> None:
        """Gives every body a new place or velocity. After an error nothing has changed."""
        tables = {
            name: vectors(name, values, self._job.dim()).astype(np.float64, copy=False)
            for name, values in (("positions", positions), ("velocities", velocities))
            if values is not None
        }
        with blaming(tables):
            self._job.update(tables.get("positions"), tables.get("velocities"))

    def set_gravity(self, gravity: ArrayLike) -> None:
        """A vector, or a number that pulls down."""
        given, dim = numbers("gravity", gravity), self._job.dim()
        if given.shape not in ((), (dim,)):
            raise ValueError(f"gravity has the shape {given.shape}, and must have () or ({dim},)")
        vector = given if given.ndim else 0.0 - given * np.eye(dim)[-1]
        self._job.set_gravity(np.pad(vector, (0, 3 - dim)).tolist())

    def set_wall_motion(
        self,
        number: int,
        *,
        velocity: ArrayLike | None = None,
        spin: ArrayLike | None = None,
        pivot: ArrayLike | None = None,
        amplitude: ArrayLike | None = None,
        frequency: float | None = None,
        surface_velocity: ArrayLike | None = None,
        force: ArrayLike | None = None,
        max_speed: float | None = None,
    ) -> None:
        """Gives a wall a new motion where it stands, or stops it if none is given.

        Walls are numbered from zero, without the box's own. The keywords are those of a scene's
        `[[wall]]`. The pivot stays unless it is given, and contacts keep their history.
        """
        if (amplitude is None) != (frequency is None) or (force is None) != (max_speed is None):
            raise ValueError("amplitude goes with frequency, and force with max_speed")
        given = {
            "velocity": velocity,
            "spin": spin,
            "pivot": pivot,
            "amplitude": amplitude,
            "surface_velocity": surface_velocity,
            "force": force,
        }
        dim = self._job.dim()
        padded: dict[str, list[float]] = {}
        for name, value in given.items():
            if value is not None:
                vector = numbers(name, value)
                shape = () if name == "spin" and dim == 2 else (dim,)
                if vector.shape != shape:
                    raise ValueError(f"{name} has the shape {vector.shape}, and must have {shape}")
                whole_vector = np.pad(vector, (0, 3 - dim)) if shape else vector * np.eye(3)[2]
                padded[name] = whole_vector.tolist()
        self._job.set_wall_motion(
            whole("number", number), padded, frequency or 0.0, max_speed or 0.0
        )

    def max_overlap(self) -> float:
        """The deepest overlap, as a share of the smaller diameter or shortest side."""
        return self._job.max_overlap()

    def state_hash(self) -> str:
        """A fingerprint of every bit of the state, as the command line prints it."""
        return f"{self._job.state_hash():016x}"

    @property
    def time(self) -> float:
        """The simulated time so far."""
        return float(self._job.status()["time"])

    @property
    def dt(self) -> float:
        """The time step."""
        return float(self._job.status()["dt"])

    @property
    def steps(self) -> int:
        """The steps so far."""
        return int(self._job.status()["steps"])

    @property
    def collisions(self) -> int:
        """The impacts between bodies so far."""
        return int(self._job.status()["collisions"])

    @property
    def solver(self) -> str:
        """How the bodies are moved."""
        return str(self._job.status()["solver"])

    @property
    def backend(self) -> str:
        """Where the work runs: "cpu" or "gpu"."""
        return str(self._job.status()["backend"])

    @property
    def stage(self) -> str | None:
        """The scene's stage that took the last step."""
        stage: str | None = self._job.status()["stage"]
        return stage


def _observables(sample: list[tuple[str, float | None]]) -> dict[str, float]:
    return {name: np.nan if value is None else value for name, value in sample}
