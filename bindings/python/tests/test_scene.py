"""Scenes as arrays and as files. Nothing here needs a graphics adapter."""

import gzip
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from samples import boxes

import bitvox

EXAMPLES = Path(os.environ["BITVOX_CHECKOUT"], "examples")


def labels(dtype, values):
    return boxes(np.random.default_rng(1), (70, 9, 66), np.array([0, *values], dtype))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("?", [1]),
        ("u1", [1, 255]),
        ("i1", [-128, 3]),
        (">u2", [256, 65_535]),
        (">i4", [-7, 2**20]),
        ("<u4", [1, 9]),
        (">u8", [2**64 - 1, 5]),
        ("<i8", [-(2**63), 2**63 - 1]),
    ],
)
def test_labels_of_any_type_and_order_survive_memory_files_and_pickles(
    tmp_path, dtype, values, order
):
    cells = np.asarray(labels(dtype, values), order=order)
    np.save(tmp_path / "in.npy", cells)
    for scene in [bitvox.Scene(cells), bitvox.load(tmp_path / "in.npy")]:
        copy = pickle.loads(pickle.dumps(scene))
        assert copy.ids.tolist() == cells.tolist()
        assert [copy.names[id] for id in values] == [f"label {id}" for id in values]
        assert len({tuple(copy.colours[id]) for id in values}) == len(values)
        copy.save(tmp_path / "out.npy")
        assert np.load(tmp_path / "out.npy").tolist() == cells.tolist()


def test_a_view_is_copied_and_the_scene_never_changes():
    cells = labels("u1", [1, 2])
    view = cells[::-2, :, 3:]
    scene, wanted = bitvox.Scene(view), view.copy()
    cells[:] = 9
    assert np.array_equal(scene.ids, wanted)
    with pytest.raises(ValueError, match="read-only"):
        scene.ids[0, 0, 0] = 1


def test_a_vox_file_keeps_ids_colours_and_glass(tmp_path):
    cells = labels("u1", [3, 200])
    cells[0, 0, 0] = cells[-1, -1, -1] = 3
    bitvox.Scene(cells, {3: (1.0, 0.0, 0.2), 200: (9, 8, 7, 102)}).save(tmp_path / "a.vox")
    scene = bitvox.load(tmp_path / "a.vox")
    assert np.array_equal(scene.ids, cells)
    assert scene.colours[[0, 3, 200]].tolist() == [[0] * 4, [255, 0, 51, 255], [9, 8, 7, 102]]


@pytest.mark.parametrize("order", "CF")
def test_colours_are_exact_and_a_mask_keeps_black(tmp_path, order):
    rgb = np.random.default_rng(2).integers(256, size=(30, 20, 40, 3), dtype=np.uint8)
    rgb[:3] = 0
    mask = np.ones(rgb.shape[:3], bool)
    mask[-1] = False
    np.save(tmp_path / "rgb.npy", np.asarray(rgb.astype(">i2"), order=order))
    np.save(
        tmp_path / "mask.npy", np.asarray(np.concatenate([rgb, mask[..., None]], 3), order=order)
    )
    for scene, filled in [
        (bitvox.load(tmp_path / "rgb.npy"), rgb.any(3)),
        (bitvox.Scene.from_rgb(rgb), rgb.any(3)),
        (bitvox.load(tmp_path / "mask.npy"), mask),
        (bitvox.Scene.from_rgb(np.where(mask[..., None], rgb / 255, np.nan), mask), mask),
    ]:
        rgba = np.concatenate([rgb, np.full_like(rgb[..., :1], 255)], 3) * filled[..., None]
        assert np.array_equal(scene.colours[scene.ids], rgba)
        scene.save(tmp_path / "out.npy")
        assert np.array_equal(np.load(tmp_path / "out.npy"), rgba)


def test_too_many_colours_are_dithered_alike_in_either_order(tmp_path):
    rgb = (4 * np.indices((64, 64, 64))).transpose(1, 2, 3, 0).astype(np.uint8) + 1
    np.save(tmp_path / "a.npy", np.asfortranarray(rgb))
    scene, other = bitvox.Scene.from_rgb(rgb), bitvox.load(tmp_path / "a.npy")
    assert np.array_equal(scene.ids, other.ids)
    error = scene.colours[scene.ids][..., :3].astype(int) - rgb
    assert np.abs(error).max() <= 7
    assert np.abs(error[..., 0].mean((1, 2))).max() < 0.6


def test_points_cost_by_their_number(tmp_path):
    far = 2**23
    points = [(-far, 5, 0), (far - 1, 5, 0), (0, far, far), (0, far, far)]
    scene = bitvox.Scene.from_points(points, [(255, 0, 0), (0, 0, 0), (1, 1, 1), (0, 0, 255)])
    assert scene.origin == (-far, 5, 0)
    scene.save(tmp_path / "a.obj")
    mesh = trimesh.load_mesh(tmp_path / "a.obj", process=False)
    assert len(mesh.faces) == 36
    colours = {tuple(colour[:3]) for colour in mesh.visual.vertex_colors}
    assert colours == {(255, 0, 0), (0, 0, 0), (0, 0, 255)}
    with pytest.raises(ValueError, match="an array may have"):
        _ = scene.ids
    assert bitvox.Scene.from_points(np.array([[7.0, 1, 1], [9, 1, 1]])).ids.tolist() == [
        [[1]],
        [[0]],
        [[1]],
    ]


def test_a_mesh_has_the_spacing_and_the_coordinates_of_its_array(tmp_path):
    cells = np.zeros((9, 9, 9), int)
    cells[2:4, 3:6, 4:8] = 1000
    scene = bitvox.Scene(cells, spacing=(0.7, 1, 2.5))
    assert scene.spacing == (0.7, 1, 2.5)
    scene.save(tmp_path / "a.glb")
    assert np.allclose(trimesh.load_mesh(tmp_path / "a.glb").bounds, [[1.4, 3, 10], [2.8, 6, 20]])


@pytest.mark.parametrize("extension", [".schem", ".litematic"])
def test_a_schematic_can_be_edited_as_an_array(tmp_path, extension):
    shutil.copy(EXAMPLES / "cottage.schem", tmp_path)
    house = bitvox.load(tmp_path / "cottage.schem", packs="none")
    (tmp_path / "cottage.schem").unlink()
    house = pickle.loads(pickle.dumps(house))
    assert any("stairs[facing=" in name for name in house.names)
    red, green, blue, _ = house.colours[
        next(i for i, n in enumerate(house.names) if "grass_block" in n)
    ]
    assert green > max(red, blue)

    names = [*house.names, "minecraft:gold_block"]
    ids = house.ids.copy()
    ids[0, 0, 0] = len(names) - 1
    bitvox.Scene(ids, names=names).save(tmp_path / f"a{extension}")
    edited = bitvox.load(tmp_path / f"a{extension}", packs="none")
    assert np.array_equal(np.array(edited.names)[edited.ids], np.array(names)[ids])


def test_an_edited_model_keeps_its_lamps_and_cannot_replace_its_source(tmp_path):
    model = bitvox.load(shutil.copy(EXAMPLES / "lighthouse.vox", tmp_path))
    model.with_ids(model.ids[::-1]).save(tmp_path / "mirrored.vox")
    mirrored = bitvox.load(tmp_path / "mirrored.vox")
    assert np.array_equal(
        np.array(mirrored.names)[mirrored.ids], np.array(model.names)[model.ids[::-1]]
    )
    assert any("emissive" in name for name in mirrored.names)
    with pytest.raises(ValueError, match="it is the input"):
        model.save(tmp_path / "lighthouse.vox")


@pytest.mark.parametrize(
    "red", [(1, 0, 0), "#ff0000", {1: (1, 0, 0), 2: (0, 0.5, 1)}, [[0] * 3, [255, 0, 0]]]
)
def test_red_is_red_however_it_is_written(red):
    assert bitvox.Scene([[[1]]], red).colours[1].tolist() == [255, 0, 0, 255]


def test_named_blocks_are_saved_under_the_latest_version_with_its_names(tmp_path):
    bitvox.Scene([[[1]]], names={1: "minecraft:grass"}).save(tmp_path / "a.schem")
    version = gzip.decompress((tmp_path / "a.schem").read_bytes()).partition(b"DataVersion")[2][:4]
    assert int.from_bytes(version, "big") >= 4786
    assert bitvox.load(tmp_path / "a.schem", packs="none").names[1] == "minecraft:short_grass"


def test_a_box_is_that_part_of_the_whole():
    whole = bitvox.load(EXAMPLES / "lighthouse.vox")
    part = bitvox.load(EXAMPLES / "lighthouse.vox", box=((20, 2, 20), (40, 30, 999)))
    x, y, z = part.origin
    assert np.count_nonzero(part.ids) == np.count_nonzero(whole.ids[20:41, 2:31, 20:]) > 0
    sides = part.ids.shape
    assert np.array_equal(part.ids, whole.ids[x:, y:, z:][: sides[0], : sides[1], : sides[2]])


ONE = np.ones((1, 1, 1), int)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: bitvox.Scene(ONE / 2), TypeError, "not float64"),
        (lambda: bitvox.Scene(np.ones((1, 1, 1, 3), int)), ValueError, "from_rgb"),
        (lambda: bitvox.Scene(np.broadcast_to(ONE, (9999,) * 3)), ValueError, "an array may have"),
        (lambda: bitvox.Scene(np.arange(65_537).reshape(-1, 1, 1)), ValueError, "65,535"),
        (lambda: bitvox.Scene(ONE, {2: (0, 0, 0)}), ValueError, "colours has no colour for id 1"),
        (lambda: bitvox.Scene(ONE, spacing=(1, 0, 1)), ValueError, "`spacing`"),
        (lambda: bitvox.Scene.from_rgb(np.full((1, 1, 1, 3), 2.0)), ValueError, "floats 0 to 1"),
        (lambda: bitvox.Scene.from_points([[0.5, 0, 0]]), TypeError, "whole numbers"),
        (lambda: bitvox.Scene.from_points([[0, 0, 0], [2**24, 0, 0]]), ValueError, "a side may"),
        (lambda: bitvox.Scene.from_points([[0] * 3], [[0] * 3] * 2), ValueError, "1 points, but 2"),
        (lambda: bitvox.load("missing.vox"), FileNotFoundError, "missing.vox"),
        (lambda: bitvox.load(__file__), ValueError, "not in a format"),
        (lambda: bitvox.load(EXAMPLES / "cottage.schem", frame=1), ValueError, "has a `frame`"),
        (lambda: bitvox.Scene(ONE).save("a.ply"), ValueError, r"must end in one of \.glb"),
        (lambda: bitvox.Scene(ONE).save("a"), ValueError, "must end in"),
        (lambda: bitvox.Scene(ONE).save("missing/a.vox"), FileNotFoundError, "missing"),
        (lambda: bitvox.Scene(0 * ONE).save("a.vox"), ValueError, "no voxels"),
        (lambda: bitvox.Scene(ONE).save("a.glb", colour="red"), TypeError, "`colour`"),
        (lambda: bitvox.Scene(ONE).save("a.vox", scale=2), ValueError, "`scale` would do nothing"),
        (lambda: bitvox.Scene(ONE).render(size=(0, 1)), ValueError, "`size`"),
        (lambda: bitvox.Scene(ONE).render(shadows=False), TypeError, "`shadows`"),
        (lambda: bitvox.load(ONE), TypeError, "use Scene"),
        (lambda: bitvox.Scene(ONE).render(spacing=2), TypeError, "when you make or load"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_file(tmp_path, monkeypatch, call, error, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=words):
        call()
    assert not [*tmp_path.iterdir()]


def test_the_wheel_installs_the_command():
    command = Path(sys.executable).with_name("bitvox")
    info = subprocess.run(
        [command, "info", EXAMPLES / "lighthouse.vox", "--json"], capture_output=True
    )
    voxels = np.count_nonzero(bitvox.load(EXAMPLES / "lighthouse.vox").ids)
    assert json.loads(info.stdout)["voxels"] == voxels
    for arguments, status in [(["info", "missing.vox"], 1), (["--wrong"], 2)]:
        assert subprocess.run([command, *arguments], capture_output=True).returncode == status
