"""How many viewpoints does a precomputed visible set need?

A potentially visible set is made by drawing a town from some places along a street, and keeping every instance that
any of them shows. Between those places it loses things. This study measures how fast that loss falls as the places get
closer, and how many false positives that costs, against Gleaner's own occlusion culling.

    python visible_set_study.py [FOLDER]
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import gleaner
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

BLOCKS_A_SIDE = 24
BLOCK_METRES = 20.0
PROPS = 20_000
STREET_METRES = 200.0
EYE_HEIGHT = 1.75
SAMPLE_COUNTS = (2, 4, 8, 16, 32, 64)
#: A prime, so that the checked places fall between the sampled ones.
CHECKED_FRAMES = 23


@dataclass(frozen=True)
class Outcome:
    """The means of a frame along the street."""

    wrong_pixels: float
    false_positives: float
    visible: float


def cube(name: str, color: tuple[float, float, float]) -> gleaner.Mesh:
    """It is 1 m wide, and stands on the origin."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (0.0, 1.0) for z in (-0.5, 0.5)]
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return gleaner.Mesh(name, corners, np.vstack([faces[:, [0, 1, 2]], faces[:, [0, 2, 3]]]), color)


def build_town() -> gleaner.Scene:
    """Houses on a grid, with a street along x = 0, and crates everywhere."""
    random = np.random.default_rng(1)
    steps = (np.arange(BLOCKS_A_SIDE) - (BLOCKS_A_SIDE - 1) / 2) * BLOCK_METRES
    houses = np.array([(x, 0.0, z) for x in steps for z in steps])
    house_sizes = random.uniform((9, 5, 9), (15, 22, 15), (len(houses), 3))
    side = BLOCKS_A_SIDE * BLOCK_METRES
    crates = random.uniform(-side / 2, side / 2, (PROPS, 3)) * (1, 0, 1)
    return gleaner.build(
        [cube("ground", (0.2, 0.25, 0.15)), cube("house", (0.7, 0.6, 0.5)), cube("crate", (0.6, 0.2, 0.1))],
        np.vstack([[(0, -1, 0)], houses, crates]),
        mesh_indices=np.repeat([0, 1, 2], [1, len(houses), PROPS]),
        scales=np.vstack([[(side, 1, side)], house_sizes, np.full((PROPS, 3), 0.7)]),
        size=(480, 270),
        plain=True,
    )


def write_street(file: Path) -> Path:
    """A camera path that goes down the street, and looks a little to the right."""
    ends = [(0.0, STREET_METRES / 2), (1.0, -STREET_METRES / 2)]
    keys = [{"time": t, "eye": [0, EYE_HEIGHT, z], "target": [6, EYE_HEIGHT, z - 10], "fov": 60} for t, z in ends]
    file.write_text(json.dumps({"schema": 1, "keys": keys}))
    return file


def sample_visible_set(scene: gleaner.Scene, street: Path, samples: int) -> NDArray[np.bool_]:
    visible = np.zeros(scene.instance_count + 1, dtype=bool)
    for frame in scene.frames(street, samples):
        visible[frame.ids] = True
    return visible


def check(scene: gleaner.Scene, street: Path, strategy: str, visible: NDArray[np.bool_] | None = None) -> Outcome:
    report = scene.verify(path=street, frames=CHECKED_FRAMES, strategy=strategy, visible=visible)
    return Outcome(
        wrong_pixels=report["wrong_pixels"] / CHECKED_FRAMES,
        false_positives=report["visible_set"]["false_positives"] / CHECKED_FRAMES,
        visible=report["visible_set"]["visible"] / CHECKED_FRAMES,
    )


def plot(view: gleaner.Frame, sampled: list[Outcome], others: dict[str, Outcome], file: Path) -> None:
    figure, (picture, loss, waste) = plt.subplots(1, 3, figsize=(13, 3.4), layout="constrained")
    picture.imshow(view.color)
    picture.set(title="The street", xticks=[], yticks=[])
    loss.plot(SAMPLE_COUNTS, [outcome.wrong_pixels for outcome in sampled], "o-")
    loss.set(title="Wrong pixels in a frame", yscale="symlog", ylim=(0, None))
    waste.plot(SAMPLE_COUNTS, [outcome.false_positives for outcome in sampled], "o-", label="visible set and frustum")
    for index, (name, outcome) in enumerate(others.items(), start=1):
        waste.axhline(outcome.false_positives, linestyle="--", color=f"C{index}", label=name)
    waste.set(title="False positives in a frame", yscale="log")
    waste.legend()
    for axes in (loss, waste):
        axes.set_xscale("log", base=2)
        axes.set_xticks(SAMPLE_COUNTS, labels=[str(count) for count in SAMPLE_COUNTS])
        axes.set_xlabel(f"viewpoints along {STREET_METRES:.0f} m")
    figure.savefig(file, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("study"), help="where the results go")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    street = write_street(folder / "street.json")
    with build_town() as scene:
        others = {strategy: check(scene, street, strategy) for strategy in ("gpu-frustum", "gpu-occlusion")}
        sampled = [check(scene, street, "gpu-frustum", sample_visible_set(scene, street, n)) for n in SAMPLE_COUNTS]
        view = next(scene.frames(street, 1, plain=False, settle=True))
        print(f"On {scene.device}, {sampled[0].visible:.0f} of {scene.instance_count:,} instances are visible.")
    named = {f"{count} viewpoints": outcome for count, outcome in zip(SAMPLE_COUNTS, sampled, strict=True)}
    for name, outcome in (others | named).items():
        print(f"{name:>14}: {outcome.wrong_pixels:9.1f} wrong pixels, {outcome.false_positives:7.1f} false positives")
    plot(view, sampled, others, folder / "visible-sets.png")


if __name__ == "__main__":
    main()
