import numpy as np
import pytest
import trimesh
from samples import boxes

import bitvox

ROW = np.arange(1, 701).reshape(700, 1, 1)


def load(path):
    return [*trimesh.load_scene(path, process=False).geometry.values()]


@pytest.mark.parametrize("ending", ["glb", "obj"])
def test_a_file_has_the_triangles_of_the_arrays(tmp_path, ending):
    cells = boxes(np.random.default_rng(0), (70, 9, 8), np.int32([0, 1, -2]))
    cells[0] = 0  # The origin does not move to the first voxel.
    m = bitvox.mesh(cells, ao=True, spacing=(0.5, 2, 3))
    m.save(tmp_path / f"a.{ending}")
    [file] = load(tmp_path / f"a.{ending}")
    arrays = trimesh.Trimesh(m.positions, m.indices, process=False)
    assert len(file.faces) == len(arrays.faces)
    assert (file.area, file.volume) == pytest.approx((arrays.area, 3 * np.count_nonzero(cells)))
    assert np.array_equal(np.unique(file.vertices, axis=0), np.unique(m.positions, axis=0))


@pytest.mark.parametrize("form", ["bytes", "floats", "dict"])
def test_each_of_700_ids_has_its_colour(tmp_path, form):
    rgb = np.random.default_rng(0).integers(256, size=(701, 3))
    cells, palette = {
        "bytes": (ROW, np.column_stack([rgb, np.full(701, 255)]).astype(np.uint8)),
        "floats": (ROW, rgb / 255),
        "dict": ((ROW * -(2**40)).astype(">i8"), {id * -(2**40): rgb[id] for id in range(701)}),
    }[form]
    bitvox.mesh(cells).save(str(tmp_path / "a.obj"), palette=palette)
    [file] = load(tmp_path / "a.obj")
    sides = file.face_normals[:, 0] == 0
    ids = file.triangles_center[sides, 0].astype(int) + 1
    assert {*ids} == {*range(1, 701)}
    assert np.array_equal(file.visual.vertex_colors[file.faces[sides, 0], :3], rgb[ids])


@pytest.mark.parametrize(("water", "alpha"), [((0, 0, 255), 153), ((0, 0, 255, 51), 51)])
def test_translucent_ids_blend(tmp_path, water, alpha):
    m = bitvox.mesh([[[1, 9]]], translucent=[9])
    m.save(tmp_path / "a.glb", palette={1: (255, 0, 0), 9: water})
    stone, glass = load(tmp_path / "a.glb")
    assert (len(stone.faces), len(glass.faces)) == (12, 10)
    assert (stone.visual.material.alphaMode, glass.visual.material.alphaMode) == (None, "BLEND")
    assert glass.visual.material.baseColorFactor[3] == alpha
    assert (stone.visual.vertex_attributes["color"] == [65_535, 0, 0, 65_535]).all()


@pytest.mark.parametrize("translucent", [[], [2, 3]])
def test_an_stl_is_one_watertight_solid_with_z_up(tmp_path, translucent):
    cells = boxes(np.random.default_rng(3), (70, 10, 12), np.uint8([0, 1, 2, 3]))
    cells[0, 0, 0] = cells[-1, -1, -1] = 1
    bitvox.mesh(cells, ao=True, translucent=translucent, spacing=(1, 2, 3)).save(tmp_path / "a.STL")
    solid = trimesh.load_mesh(tmp_path / "a.STL")
    assert solid.is_volume
    assert solid.volume == pytest.approx(6 * np.count_nonzero(cells), rel=1e-3)
    assert solid.bounds.tolist() == [[0, 0, 0], [70, 36, 20]]


@pytest.mark.parametrize(
    ("cells", "name", "palette", "error", "words"),
    [
        ([[[0]]], "a.glb", None, ValueError, "no voxels"),
        ([[[1]]], "a.ply", None, ValueError, r"a\.ply.*must end in \.glb"),
        ([[[1]]], "missing/a.glb", None, FileNotFoundError, "missing"),
        ([[[2]]], "a.glb", [[0, 0, 0]] * 2, ValueError, "2 rows.*id 2"),
        ([[[-1]]], "a.glb", [[0, 0, 0]] * 2, ValueError, "id -1"),
        ([[[2]]], "a.glb", {1: (0, 0, 0)}, ValueError, "no colour for id 2"),
        ([[[1]]], "a.glb", [1, 2, 3], ValueError, r"shape.*\(3,\)"),
        ([[[1]]], "a.glb", np.zeros((2, 5)), ValueError, r"shape \(5,\)"),
        ([[[1]]], "a.glb", {1: (0, 256, 0)}, ValueError, "0 to 255"),
        ([[[1]]], "a.glb", {1: (0, np.nan, 0)}, ValueError, "floats 0 to 1"),
        ([[[1]]], "a.glb", {1: "red"}, TypeError, "integers or floats"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(
    tmp_path, cells, name, palette, error, words
):
    (tmp_path / "a.glb").write_text("old")
    with pytest.raises(error, match=words):
        bitvox.mesh(cells).save(tmp_path / name, palette=palette)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
