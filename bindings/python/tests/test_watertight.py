import itertools

import numpy as np
import pytest
import trimesh

import bitvox


def hills(shape):
    """Returns smooth ground of three ids, in which no two cells touch only along an edge."""
    x, y, z = np.indices(shape)
    is_solid = y < 2 + abs(x - 40) // 5 + abs(z - 30) // 7
    return is_solid * (1 + (x // 9 + y // 4 + z // 11) % 3)


@pytest.mark.parametrize("ao", [False, True])
def test_trimesh_finds_a_volume_watertight_only_with_the_option(ao, tmp_path):
    cells = hills((130, 40, 70))
    for watertight in [False, True]:
        m = bitvox.mesh(cells, ao=ao, spacing=(0.1, 1, 3), watertight=watertight)
        m.save(tmp_path / "hills.glb")
        saved = trimesh.load_mesh(tmp_path / "hills.glb")
        for positions, indices in [(m.positions, m.indices), (saved.vertices, saved.faces)]:
            solid = trimesh.Trimesh(positions, indices)
            assert solid.is_watertight == watertight
            assert solid.volume == pytest.approx(0.3 * np.count_nonzero(cells), rel=1e-5)


def test_the_documented_check_merges_vertices_whatever_their_normals(tmp_path):
    bitvox.mesh(hills((20, 20, 20)), watertight=np.True_).save(tmp_path / "hills.glb")
    solid = trimesh.load_mesh(tmp_path / "hills.glb")
    solid.merge_vertices(merge_tex=True, merge_norm=True)
    assert solid.is_watertight


def test_watertight_chunks_join_into_one_solid():
    cells = np.pad(hills((48, 32, 48)), 1)
    mesher = bitvox.Mesher(ao=True, watertight=True)
    parts = []
    for x, y, z in itertools.product([0, 16, 32], [0, 16], [0, 16, 32]):
        m = mesher.mesh(cells[x : x + 18, y : y + 18, z : z + 18]).opaque
        parts.append(trimesh.Trimesh(m.positions + np.array([x, y, z]), m.indices, process=False))
    solid = trimesh.util.concatenate(parts)
    solid.merge_vertices()
    assert solid.is_watertight
