"""Keyword arguments as the keys of a scene file."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import whole

SOLVER_KEYS = ("dt", "response", "max_rounds", "law", "limit_damping")
BODY_KEYS = ("packing", "sizes", "lattice")
LISTS = ("wall", "material", "interaction", "inlet", "outlet", "probe", "stage")


def scene_keys(settings: Mapping[str, Any], is_branch: bool = False) -> list[str]:
    """A line of TOML for each setting. Common keys may be given bare: `dt` means `solver.dt`.

    A single dict for a list of tables adds one, except in a branch, where it edits one.
    """
    lines = []
    for key, value in settings.items():
        if value is None:
            continue
        if key == "solver" and isinstance(value, str):
            path = "solver.name"
        elif key == "bodies" and not isinstance(value, list | tuple):
            path = "bodies.count"
        else:
            table = "solver." if key in SOLVER_KEYS else "bodies." if key in BODY_KEYS else ""
            path = table + _text(key)
        if key in LISTS and isinstance(value, Mapping) and not is_branch:
            value = [value]
        lines.append(f"{path} = {_value(key, value)}")
    return lines


def check_length(steps: int | None, time: float | None) -> int | None:
    """Checks the two ways to give a run's length, and returns `steps` as a plain integer."""
    if steps is not None and time is not None:
        raise ValueError("give steps or time, and not both")
    if time is not None and not 0 <= time < np.inf:
        raise ValueError(f"time is {time}, and must be finite and not negative")
    return None if steps is None else whole("steps", steps)


def _text(text: str) -> str:
    # A JSON string is a valid TOML string, except that TOML also wants DEL escaped.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _value(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | os.PathLike):
        return _text(os.fspath(value))
    if isinstance(value, int | float):
        return repr(value).lower()
    if isinstance(value, Mapping):
        parts = (f"{_text(key)} = {_value(key, part)}" for key, part in value.items())
        return "{" + ", ".join(parts) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_value(name, part) for part in value) + "]"
    raise ValueError(f"{name} is {value!r}, and must be a number, text, a list or a dict")
