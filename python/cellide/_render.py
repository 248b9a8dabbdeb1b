"""Pictures."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import whole
from ._frame import Frame, to_columns
from ._simulation import Simulation


def render(
    subject: Frame | Simulation,
    *,
    size: tuple[int, int] = (1280, 720),
    colour: Literal["speed", "type", "contacts", "forces"] | None = None,
    colour_limit: float | None = None,
    camera: tuple[float, float] | None = None,
    zoom: float = 1.0,
    cut: str | tuple[str, float] | None = None,
    legend: bool = True,
) -> NDArray[np.uint8]:
    """The viewer's picture, as a (height, width, 3) array of red, green and blue.

    It needs a GPU adapter, which may be a software one.

    Args:
        size: The width and the height.
        colour: What the colours show. The default is the type if there are several, or the speed.
        colour_limit: The speed, number of contacts or relative force that takes the last colour.
        camera: The eye's azimuth and elevation, in degrees.
        cut: Hides the bodies before a plane: "y" for the middle, or ("y", 0.25).
    """
    width, height = (whole("size", side, 1, 4096) for side in size)
    options = {
        "size": (width, height),
        "colour": colour,
        "colour_limit": colour_limit,
        "camera": camera,
        "zoom": zoom,
        "cut": (cut, 0.5) if isinstance(cut, str) else cut,
        "legend": legend,
    }
    if isinstance(subject, Simulation):
        return subject._job.draw(options).reshape(height, width, 3)
    return _native.draw_frame(to_columns(subject), options).reshape(height, width, 3)
