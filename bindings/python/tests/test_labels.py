import pickle

import numpy as np
import pytest
import trimesh

import bitvox


def boxes(dtype):
    """Labels that touch, cross the seams between chunks, and lie wholly inside one another."""
    cells = np.zeros((70, 66, 20), dtype)
    cells[:, :, :9] = 5
    cells[10:68, 3:65, 9:] = 100
    cells[12:15, 3:9, 9:12] = 7
    cells[60:64, 60:64, 3:6] = 3
    return cells


def solid(mesh):
    return trimesh.Trimesh(mesh.positions, mesh.indices)


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i4", ">i8"])
def test_each_label_is_watertight_and_in_its_place(dtype):
    cells = boxes(dtype)
    meshes = bitvox.mesh_labels(cells[::-1], spacing=(1, 1, 2))
    assert list(meshes) == [3, 5, 7, 100]
    for label, mesh in meshes.items():
        where = np.argwhere(cells[::-1] == label)
        assert solid(mesh).is_watertight
        assert solid(mesh).volume == pytest.approx(2 * len(where))
        assert solid(mesh).center_mass == pytest.approx((where.mean(0) + 0.5) * (1, 1, 2))
        assert set(mesh.ids) == {label}


@pytest.mark.parametrize("watertight", [False, True])
def test_no_label_of_a_noisy_array_is_lost_or_open(watertight):
    rng = np.random.default_rng(33)
    cells = (rng.integers(0, 41, (17, 9, 9)).repeat(4, 0) - 20) * 10**10
    meshes = bitvox.mesh_labels(cells, watertight=watertight)
    assert list(meshes) == [label for label in np.unique(cells) if label != 0]
    for label, mesh in meshes.items():
        assert solid(mesh).volume == pytest.approx((cells == label).sum())


def test_a_mask_has_one_label_and_air_has_none():
    assert list(bitvox.mesh_labels(np.ones((2, 2, 2), bool))) == [1]
    assert bitvox.mesh_labels(np.zeros((2, 2, 2), int)) == {}


def test_labels_are_saved_as_named_nodes(tmp_path):
    cells = boxes("u2")
    meshes = bitvox.mesh_labels(cells)
    del meshes[100]
    meshes.save(tmp_path / "a.glb", names={3: 'the "core"'})
    scene = trimesh.load_scene(tmp_path / "a.glb")
    assert sorted(scene.graph.nodes_geometry) == ["5", "7", 'the "core"']
    transform, name = scene.graph['the "core"']
    core = scene.geometry[name].apply_transform(transform)
    assert core.bounds.tolist() == [[60, 60, 3], [64, 64, 6]]
    with pytest.raises(ValueError, match=r"\.glb or \.obj"):
        meshes.save(tmp_path / "a.stl")


def test_meshes_can_be_pickled_and_then_saved(tmp_path):
    cells = boxes(">i4")
    for original in [bitvox.mesh(cells, ao=True, translucent=[7]), bitvox.mesh_labels(cells)]:
        original.save(tmp_path / "a.glb")
        saved = (tmp_path / "a.glb").read_bytes()
        pickle.loads(pickle.dumps(original)).save(tmp_path / "a.glb")
        assert (tmp_path / "a.glb").read_bytes() == saved


@pytest.mark.parametrize("watertight", [False, True])
def test_a_label_has_every_array_that_it_has_when_meshed_alone(watertight):
    cells = 7 * (np.random.default_rng(4).random((70, 5, 6)) < 0.7)
    label = bitvox.mesh_labels(cells, watertight=watertight, spacing=(1, 2, 3))[7]
    assert (label.ids == 7).all()
    assert len(label.uvs) == len(label.occlusion) == len(label.positions)
    corners = label.positions[label.indices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert np.array_equal(np.sign(normals), label.normals[label.indices[:, 0]])
    assert np.array_equal(label.positions, label._surface.fields()[0])
