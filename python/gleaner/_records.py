"""The plain records that go into a scene and come out of it."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: The JSON that the program's `--json` writes, as dictionaries and lists.
Report: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Mesh:
    """A model for `build`. Triangles are seen from the side on which their corners run anticlockwise."""

    name: str
    #: (n, 3), in metres, with +Y up.
    positions: ArrayLike
    #: (m, 3) indices into the positions.
    triangles: ArrayLike
    #: Linear red, green and blue from 0 to 1: one colour, or one for each vertex.
    color: ArrayLike = (0.6, 0.6, 0.6)
    #: (n, 3). Without them, each triangle is shaded flat.
    normals: ArrayLike | None = None
    double_sided: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. Its arrays have the top row first, and equal those that `gleaner render` writes."""

    #: (height, width, 3), in sRGB.
    color: NDArray[np.uint8]
    #: (height, width): the distance along the view's axis in metres, and infinite for sky.
    depth: NDArray[np.float32]
    #: (height, width): the instance's id, and 0 for sky.
    ids: NDArray[np.uint32]
    #: (height, width, 3), along the world's axes and zero for sky; None unless they were asked for.
    normals: NDArray[np.float32] | None
    #: `gpu_ms`; the `instances`, `triangles` and `shadow_triangles` that were drawn; and `models`, if asked for.
    figures: Report


@dataclass(frozen=True, eq=False)
class Instances:
    """The instances that are loaded, in the order of their ids."""

    ids: NDArray[np.uint32]
    #: Indices into `Scene.models`.
    models: NDArray[np.uint32]
    #: (n, 3), in metres.
    positions: NDArray[np.float64]
    #: (n, 4) quaternions, as x, y, z and w.
    rotations: NDArray[np.float32]
    #: (n, 3).
    scales: NDArray[np.float32]
