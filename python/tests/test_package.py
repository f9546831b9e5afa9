"""The installed package. GLEANER_PROGRAM names the program that it is set against."""

import os
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import gleaner
import matplotlib.image
import numpy as np
import pytest

SQUARE = gleaner.Mesh("square", [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2), (0, 2, 3)], (1, 0, 0))
STUDY = Path(__file__).parent.parent / "examples" / "visible_set_study.py"


@pytest.fixture
def squares():
    """Three in a row, and a fourth behind the middle one."""
    positions = [(-3, 0, 0), (0, 0, 0), (3, 0, 0), (0, 0, -4)]
    with gleaner.build(
        [SQUARE], positions, size=(64, 48), camera=((0, 0, 10), (0, 0, 0)), plain=True, validate=True
    ) as scene:
        yield scene


def seen(frame):
    return set(np.unique(frame.ids).tolist()) - {0}


def test_arrays_equal_those_of_the_program(tmp_path):
    command = [os.environ["GLEANER_PROGRAM"], "render", "demo:arena", "--size", "96x64", "--time", "0.5"]
    outputs = ["-o", "c%d.png", "--depth", "d%d.npy", "--ids", "i%d.npy", "--normals", "n%d.npy"]
    subprocess.run([*command, "--path", "orbit", "--frames", "3", *outputs], cwd=tmp_path, check=True)
    scene = gleaner.open("demo:arena", size=(96, 64), time=0.5, validate=True)
    frames = [scene.render(normals=True), *scene.frames("orbit", 3, normals=True, settle=True)]
    for number, frame in zip([0, 0, 1, 2], frames, strict=True):
        assert np.array_equal(frame.color, np.round(matplotlib.image.imread(tmp_path / f"c{number}.png") * 255))
        assert np.array_equal(frame.depth, np.load(tmp_path / f"d{number}.npy"))
        assert np.array_equal(frame.ids, np.load(tmp_path / f"i{number}.npy"))
        assert np.array_equal(frame.normals, np.load(tmp_path / f"n{number}.npy"))
    assert not np.array_equal(frames[1].ids, frames[2].ids)


def test_a_built_scene_has_its_depth_normals_colour_and_costs(squares):
    frame = squares.render(normals=True, costs=True)
    assert (frame.ids[24, 32], frame.ids[0, 0], frame.depth[0, 0]) == (2, 0, np.inf)
    assert frame.depth[24, 32] == pytest.approx(10)
    assert frame.normals[24, 32] == pytest.approx([0, 0, 1], abs=1e-3)
    assert frame.color[24, 32, 0] > 2 * int(frame.color[24, 32, 1])
    assert [(model["name"], model["pixels"]) for model in frame.figures["models"]] == [
        ("square", (frame.ids > 0).sum())
    ]
    assert (squares.models, squares.instance_count) == (["square"], 4)


def test_instances_move_in_bulk_or_not_at_all(squares):
    squares.move([1, 2], positions=[(-3, 50, 0), (0, 50, 0)])
    squares.move(4, scales=2)
    with pytest.raises(ValueError, match="id 9"):
        squares.move([3, 9], positions=(0, 50, 0))
    with pytest.raises(ValueError):
        squares.move([3, 4], positions=[(0, 50, 0), (np.nan, 0, 0)])
    instances = squares.instances()
    assert instances.positions[:, 1].tolist() == [50, 50, 0, 0]
    assert instances.scales[:, 0].tolist() == [1, 1, 1, 2]
    assert seen(squares.render()) == {3, 4}


def test_a_mask_and_a_shader_cull_and_verify_counts_what_they_lose(squares):
    visible = np.array([False, True, True, False, True])
    assert seen(squares.render(visible=visible)) == {1, 2}
    report = squares.verify(visible=visible, strategy="none", frames=1)
    assert report["visible_set"] == {"drawn": 3, "visible": 3, "false_positives": 1, "false_negatives": 1}
    assert [lost["id"] for lost in report["wrongly_culled"]] == [3]
    shader = """
        #pragma buffer uint allowed[8]
        #pragma buffer float distances[8]
        bool keep(Instance instance, View view) {
            distances(instance.id) = length(instance.center);
            return allowed(instance.id) != 0;
        }"""
    assert seen(squares.render(shader=shader, buffers={"allowed": ~visible})) == {3}
    assert squares.buffer("distances", np.float32)[2] == pytest.approx(10)
    assert seen(squares.render()) == {1, 2, 3}


def test_bench_gives_the_programs_report_and_options_last_for_one_call(squares):
    report = squares.bench(frames=3, strategy="instanced", size=(32, 24))
    assert (len(report["samples"]), report["counts"]["triangles"], report["settings"]["size"]) == (3, 24, [32, 24])
    assert seen(squares.render(hide=["square"])) == set()
    assert squares.render().ids.shape == (48, 64)
    assert seen(squares.render()) == {1, 2, 3}


def test_faults_are_exceptions_that_name_their_cause(squares, tmp_path):
    with pytest.raises(gleaner.LoadError, match="absent.glb"):
        gleaner.open(tmp_path / "absent.glb")
    with pytest.raises(gleaner.ShaderError, match="shader:2"):
        squares.render(shader="\nbool keep(Instance i, View v) { return i.weight; }")
    for options, cause in [
        ({"lod_eror": 2}, "lod-error"),
        ({"size": (0, 4)}, "expected a size"),
        ({"tile": 2}, "opened"),
        ({"visible": np.ones(4, bool)}, "5 values"),
        ({"visible": [1, 2]}, "booleans"),
    ]:
        with pytest.raises(ValueError, match=cause):
            squares.render(**options)
    for arguments, cause in [
        ({"positions": [(0, 0)]}, "shape"),
        ({"positions": [(0, 0, 0)], "mesh_indices": 1}, "no mesh 1"),
        ({"positions": [(0, 0, 0)], "rotations": (0, 0, 0, 0)}, "rotation"),
    ]:
        with pytest.raises(ValueError, match=cause):
            gleaner.build([SQUARE], **arguments)
    with pytest.raises(ValueError, match="vertex"):
        gleaner.build([gleaner.Mesh("torn", [(0, 0, 0)], [(0, 0, 1)])], [(0, 0, 0)])
    assert seen(squares.render()) == {1, 2, 3}


def test_a_scenes_warnings_are_pythons(tmp_path):
    (tmp_path / "models").mkdir()
    node = '{"name": "ghost", "type": "Object3D", "position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}'
    (tmp_path / "map.json").write_text(f"[{node}]")
    with pytest.warns(gleaner.SceneWarning, match="ghost"):
        gleaner.open(tmp_path / "map.json")
    with pytest.raises(gleaner.GleanerError, match="strict"):
        gleaner.open(tmp_path / "map.json", strict=True)


def test_another_thread_runs_during_a_bench_and_its_ctrl_c_ends_that(squares):
    """The timer needs the GIL, and the bench would take minutes."""
    # A process that a shell starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        squares.bench(frames=30_000)
    assert seen(squares.render()) == {1, 2, 3}


def test_the_study_runs_and_more_viewpoints_lose_less(tmp_path, monkeypatch, capsys):
    study = runpy.run_path(str(STUDY))
    study["main"].__globals__.update(SAMPLE_COUNTS=(2, 16), CHECKED_FRAMES=5, PROPS=2000)
    monkeypatch.setattr(sys, "argv", ["study", str(tmp_path)])
    study["main"]()
    rows = [line.split(":") for line in capsys.readouterr().out.splitlines()[1:]]
    wrong = {name.strip(): float(figures.split()[0]) for name, figures in rows}
    assert wrong["gpu-occlusion"] == 0 < wrong["2 viewpoints"] > wrong["16 viewpoints"]
    assert (tmp_path / "visible-sets.png").stat().st_size > 10_000
