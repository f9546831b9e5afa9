"""Gleaner draws huge instanced maps with Vulkan, and is a lab for culling them.

>>> import gleaner
>>> scene = gleaner.open("demo:city", size=(320, 180), plain=True)
>>> scene.render().depth.shape
(180, 320)

Keyword options are those of the `gleaner` program, with `_` for `-`. `docs/python.md` is the manual.
"""

from ._native import GleanerError, LoadError, ShaderError, __version__
from ._options import Option
from ._records import Frame, Instances, Mesh, Report
from ._scene import Scene, SceneWarning, build, open

__all__ = [
    "Frame",
    "GleanerError",
    "Instances",
    "LoadError",
    "Mesh",
    "Option",
    "Report",
    "Scene",
    "SceneWarning",
    "ShaderError",
    "__version__",
    "build",
    "open",
]
