"""A scene that stays open, and all that can be done with it."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike, fspath

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arrays, _native
from ._options import FIXED_AT_OPENING, Call, Option, call_of, command_line
from ._records import Frame, Instances, Mesh, Report


class SceneWarning(UserWarning):
    """Something is not drawn as it was authored or asked for."""


class Scene:
    """A scene and its renderer. `open` and `build` make one.

    The methods that draw take the program's options as keywords, on top of those that the scene was opened with.
    They also take these three, which add to the strategy:

    - `shader`: the source of a culling shader, which is compiled once.
    - `buffers`: arrays to put into that shader's own buffers, by their names.
    - `visible`: booleans, indexed by id. An instance is left out where it is False.

    Other threads run while a method works, and Ctrl-C interrupts it.
    """

    #: The name of the Vulkan device.
    device: str
    #: Loaded or not.
    instance_count: int
    #: The models' names.
    models: list[str]
    #: The lowest and the highest corner of the scene, as it was opened.
    bounds: NDArray[np.float64]
    #: The eye and the target that are used unless `camera` is given.
    camera: NDArray[np.float64]

    def __init__(self, name: str, options: Mapping[str, Option], builder: _native.Builder | None = None) -> None:
        self._name = name
        self._options = dict(options)
        self._open: _native.Workbench | None = _native.Workbench(command_line(name, options), builder)
        with self._workbench() as workbench:
            facts = json.loads(workbench.facts())
        self.device = facts["device"]
        self.instance_count = facts["instance_count"]
        self.models = facts["models"]
        self.bounds = np.array(facts["bounds"])
        self.camera = np.reshape(facts["camera"], (2, 3))

    def __repr__(self) -> str:
        return f"<gleaner.Scene {self._name!r}, {self.instance_count:,} instances>"

    def __enter__(self) -> "Scene":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Gives back the memory and the device now, and not when the scene is collected."""
        self._open = None

    def render(
        self,
        *,
        normals: bool = False,
        costs: bool = False,
        settle: bool = True,
        shader: str | None = None,
        buffers: Mapping[str, ArrayLike] | None = None,
        visible: ArrayLike | None = None,
        **options: Option,
    ) -> Frame:
        """Draws one picture, as `gleaner render` does.

        `normals` adds those, and `costs` adds what each model cost to the figures. Without `settle`, a single frame is
        drawn as a player would get it after the last, which is faster with anti-aliasing.
        """
        call = call_of(self._words(options), shader, buffers, visible)
        return self._draw(call, None, normals=normals, costs=costs, settle=settle)

    def frames(
        self,
        path: str | PathLike[str],
        count: int | None = None,
        *,
        normals: bool = False,
        costs: bool = False,
        settle: bool = False,
        shader: str | None = None,
        buffers: Mapping[str, ArrayLike] | None = None,
        visible: ArrayLike | None = None,
        **options: Option,
    ) -> Iterator[Frame]:
        """Draws `count` frames along "still", "orbit", "walk", "fly-over" or a path's file, one for each step.

        With `settle` they equal those of `gleaner render --path`. Depths and ids do without it too, if anti-aliasing
        is off.
        """
        if count is not None and not 0 <= count <= 1_000_000:
            raise ValueError("count must be from 0 to a million")
        call = call_of(self._words(options), shader, buffers, visible)
        with self._workbench() as workbench:
            views = workbench.views(call.words, path, count)
        return (self._draw(call, view, normals=normals, costs=costs, settle=settle) for view in views)

    def bench(
        self,
        *,
        shader: str | None = None,
        buffers: Mapping[str, ArrayLike] | None = None,
        visible: ArrayLike | None = None,
        **options: Option,
    ) -> Report:
        """Times frames and returns the report of `gleaner bench`, whose options it takes, such as `path` and `frames`.

        A run that is over the scene's budget raises nothing, and says so under `over_budget`.
        """
        call = call_of(self._words(options), shader, buffers, visible)
        with self._workbench() as workbench:
            return dict(json.loads(workbench.bench(call)))

    def verify(
        self,
        *,
        shader: str | None = None,
        buffers: Mapping[str, ArrayLike] | None = None,
        visible: ArrayLike | None = None,
        **options: Option,
    ) -> Report:
        """Checks a strategy and returns the report of `gleaner verify`. Wrong pixels raise nothing: it counts them."""
        call = call_of(self._words(options), shader, buffers, visible)
        with self._workbench() as workbench:
            return dict(json.loads(workbench.verify(call)))

    def buffer(self, name: str, dtype: DTypeLike = np.uint32) -> NDArray[np.generic]:
        """What the last frame's shader left in one of its own buffers, as a flat array."""
        with self._workbench() as workbench:
            return workbench.strategy_buffer(name).view(dtype)

    def instances(self) -> Instances:
        """Those that are loaded. In a scene that streams, they are the ones around the last camera."""
        with self._workbench() as workbench:
            return Instances(**workbench.instances())

    def move(
        self,
        ids: ArrayLike,
        positions: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        """Gives the instances with these ids new positions, quaternions or scales. What is None stays as it is.

        If any id or value is wrong, nothing moves.
        """
        flat_ids = np.ascontiguousarray(_arrays.indices("ids", ids).reshape(-1))
        count = len(flat_ids)
        with self._workbench() as workbench:
            workbench.move_instances(
                flat_ids,
                None if positions is None else _arrays.table("positions", positions, count, 3, np.float64),
                None if rotations is None else _arrays.table("rotations", rotations, count, 4, np.float32),
                None if scales is None else _arrays.table("scales", scales, count, 3, np.float32),
            )

    def _words(self, options: Mapping[str, Option]) -> list[str]:
        fixed = sorted(FIXED_AT_OPENING.intersection(options))
        if fixed:
            raise ValueError(f"{fixed[0]} can be given only when the scene is opened")
        return command_line(self._name, {**self._options, **options})

    def _draw(self, call: Call, view: _native.View | None, *, normals: bool, costs: bool, settle: bool) -> Frame:
        with self._workbench() as workbench:
            fields = workbench.render(call, view, normals, costs, settle)
        fields["figures"] = json.loads(fields["figures"])
        return Frame(**fields)

    @contextmanager
    def _workbench(self) -> Iterator[_native.Workbench]:
        """Issues the warnings of what is done with it."""
        workbench = self._open
        if workbench is None:
            raise ValueError("the scene is closed")
        yield workbench
        for message in workbench.take_warnings():
            warnings.warn(message, SceneWarning, stacklevel=4)


def open(scene: str | PathLike[str], **options: Option) -> Scene:
    """Opens any file that the program does, or a demo such as "demo:city".

    The options are those that all commands that draw share, such as `size=(320, 180)` or `plain=True`.
    """
    return Scene(fspath(scene), options)


def build(
    meshes: Sequence[Mesh],
    positions: ArrayLike,
    *,
    mesh_indices: ArrayLike = 0,
    rotations: ArrayLike = (0, 0, 0, 1),
    scales: ArrayLike = 1,
    **options: Option,
) -> Scene:
    """Makes a scene with an instance at each of the (n, 3) `positions`. The first has the id 1.

    Each instance has an index into `meshes`, a quaternion (x, y, z, w) and three scales. One value stands for all
    instances, and scales of the shape (n, 1) are even. The options are those of `open`.
    """
    builder = _native.Builder()
    for mesh in meshes:
        corners = _arrays.table(f"{mesh.name}: positions", mesh.positions, None, 3, np.float32)
        given_normals = 0 if mesh.normals is None else mesh.normals
        normals = _arrays.table(f"{mesh.name}: normals", given_normals, len(corners), 3, np.float32)
        colors = _arrays.table(f"{mesh.name}: color", mesh.color, len(corners), 3, np.float32)
        if not np.all((colors >= 0) & (colors <= 1)):
            raise ValueError(f"{mesh.name}: colours must be from 0 to 1")
        name = f"{mesh.name}: triangles"
        triangles = _arrays.table(name, _arrays.indices(name, mesh.triangles), None, 3, np.uint32)
        builder.add_model(mesh.name, np.hstack([corners, normals, colors]), triangles, mesh.double_sided)
    places = _arrays.table("positions", positions, None, 3, np.float64)
    count = len(places)
    chosen = _arrays.indices("mesh_indices", mesh_indices).reshape(-1, 1)
    builder.add_instances(
        _arrays.table("mesh_indices", chosen, count, 1, np.uint32).reshape(-1),
        places,
        _arrays.table("rotations", rotations, count, 4, np.float32),
        _arrays.table("scales", scales, count, 3, np.float32),
    )
    return Scene("arrays", options, builder)
