"""Whole jobs, with their outputs."""

import json
import os
from typing import Any

from . import _native
from ._files import Path
from ._pairs import Backend
from ._scene import check_length, scene_keys


def run(
    path: Path,
    *,
    changes: Path | None = None,
    steps: int | None = None,
    time: float | None = None,
    backend: Backend = "auto",
    **settings: Any,
) -> dict[str, Any]:
    """Runs a job and writes its `[output]`, exactly as `cellide run` does.

    Ctrl-C writes the checkpoint, if the job has one, and then raises `KeyboardInterrupt`. A
    second Ctrl-C gives that up, and leaves the old checkpoint.

    Args:
        path: A `.toml` scene file, or a checkpoint to resume with its outputs.
        changes: A scene file with further stages or other settings, for a checkpoint. With this or
            any `settings` the run is a branch, which writes only the outputs that they name.
        steps: Take this many further steps, in place of the scene's own length.
        time: Run for exactly this much further time instead.
        **settings: Keys that override the scene file's, as for `Simulation.open`. For example,
            `output={"checkpoint": "run.ckpt"}`. Their paths start at the scene file's folder.

    Returns:
        The summary, with the keys of `cellide run --json`.

    Raises:
        ValueError: If a setting is bad, or another run is writing one of the same files.
    """
    steps = check_length(steps, time)
    further = None if changes is None else os.fspath(changes)
    keys = scene_keys(settings, is_branch=not os.fspath(path).lower().endswith(".toml"))
    text = _native.run_job(os.fspath(path), further, keys, steps, time, backend)
    summary: dict[str, Any] = json.loads(text)
    return summary
