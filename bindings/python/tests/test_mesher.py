import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle import faces_of_chunk, faces_of_triangles
from samples import LAYOUTS, boxes

import bitvox

ARRAYS = ["positions", "normals", "uvs", "ids", "occlusion", "light", "indices"]


def sample(seed):
    return boxes(np.random.default_rng(seed), (18, 18, 18), np.uint16([0, 1, 900]))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i8"])
def test_kinds_and_light_in_any_layout(dtype, layout):
    random = np.random.default_rng([ord(dtype[1]), [*LAYOUTS].index(layout)])
    top = 255 if dtype == "u1" else 65_535
    shape = random.permutation([64, 18, random.integers(3, 35)])
    chunk = LAYOUTS[layout](boxes(random, shape, np.array([0, 1, 2, 3, 4, 5, top], dtype)))
    levels = boxes(random, chunk.shape, np.uint8([0, 15, 255]))
    alike = levels if layout == "overlapping" else LAYOUTS[layout](levels)
    ao = random.random() < 0.5
    mesher = bitvox.Mesher(ao=ao, translucent=[2, top], custom=[3], air=[4])
    for light in [levels, alike, None]:
        m = mesher.mesh(chunk, light)
        expected = faces_of_chunk(chunk, ao=ao, translucent=[2, top], air=[0, 3, 4], light=light)
        assert np.array_equal(faces_of_triangles(m.opaque, m.translucent), expected)
        assert {*m.opaque.ids} <= {1, 5}
        assert {*m.translucent.ids} <= {2, top}
        custom = np.argwhere(chunk[1:-1, 1:-1, 1:-1] == 3).tolist()
        assert sorted(m.custom.tolist()) == [[*cell, 3] for cell in custom]
        assert len(m.light) == (0 if light is None else len(m.quads))


def test_the_packed_quads_are_the_triangles():
    chunk = sample(0)
    m = bitvox.Mesher(translucent=[900]).mesh(chunk, light=sample(1) % 256)
    shape, look = m.quads.T
    both = {
        name: np.concatenate([getattr(m.opaque, name), getattr(m.translucent, name)])
        for name in ARRAYS
    }
    assert np.array_equal(look & 255 | look >> 24 << 8, both["ids"][::4])
    assert np.array_equal(m.light, both["light"][::4])
    low = both["positions"].reshape(-1, 4, 3).min(axis=1) - both["normals"][::4].clip(0)
    assert np.array_equal(np.column_stack([shape, shape >> 12, shape >> 6]) & 63, low)
    groups = np.repeat(np.arange(12), np.diff(m.groups))
    assert np.array_equal(groups, (look >> 16 & 7) + 6 * (both["ids"][::4] == 900))


def test_an_array_that_is_kept_never_changes():
    mesher = bitvox.Mesher()
    m = mesher.mesh(sample(0))
    kept = [m.quads, *(getattr(m.opaque, name)[1:] for name in ARRAYS)]
    copies = [array.copy() for array in kept]
    del m
    for chunk in [sample(1), np.indices((64, 64, 64)).sum(axis=0) % 2, sample(2)]:
        assert len(mesher.mesh(chunk).opaque.positions)
    del mesher
    gc.collect()
    for array, copy in zip(kept, copies, strict=True):
        assert np.array_equal(array, copy)
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True


def test_a_loop_takes_turns_with_two_sets_of_buffers():
    mesher, chunk, places, others = bitvox.Mesher(), sample(0), set(), []
    for _ in range(10):
        m = mesher.mesh(chunk)
        positions = m.opaque.positions
        places.add((m.quads.ctypes.data, positions.ctypes.data))
        others.append(positions.copy())  # The copy would overwrite any buffer freed too early.
    assert len(places) == 2


def test_threads_may_share_one():
    mesher, chunks = bitvox.Mesher(ao=True), [sample(seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        meshes = pool.map(lambda chunk: mesher.mesh(chunk).opaque, chunks)
    for chunk, m in zip(chunks, meshes, strict=True):
        assert np.array_equal(faces_of_triangles(m), faces_of_chunk(chunk, ao=True))


@pytest.mark.parametrize("kind", ["translucent", "custom"])
def test_id_0_is_air_even_if_a_list_names_it(kind):
    cells = np.pad([[[5]]], 2)
    m = bitvox.Mesher(**{kind: [0]}, air=[0]).mesh(cells)
    assert (len(m.quads), len(m.custom), len(m.translucent.ids)) == (6, 0, 0)
    assert [*bitvox.mesh(cells, translucent=[0]).ids] == [5] * 24


def test_a_chunk_of_air_has_empty_arrays():
    m = bitvox.Mesher().mesh(np.zeros((3, 3, 3), bool))
    assert (m.quads.shape, m.custom.shape, m.opaque.indices.shape) == ((0, 2), (0, 4), (0, 3))


CUBE = np.ones((3, 3, 3), int)


@pytest.mark.parametrize(
    ("kinds", "chunk", "light", "error", "words"),
    [
        ({}, np.ones((3, 65, 3), int), None, ValueError, r"\(3, 65, 3\).*3 to 64"),
        ({}, CUBE[:2], None, ValueError, r"\(2, 3, 3\)"),
        ({}, CUBE[0], None, ValueError, "chunk must have three dimensions"),
        ({}, CUBE / 2, None, TypeError, "chunk.*float64"),
        ({}, CUBE * 65_536, None, ValueError, "chunk holds 65536"),
        ({}, -CUBE.astype("i1"), None, ValueError, "chunk holds -1"),
        ({}, CUBE, CUBE[:2], ValueError, "the light's shape"),
        ({}, CUBE, CUBE * 256, ValueError, "light holds 256"),
        ({}, CUBE, CUBE / 2, TypeError, "light.*float64"),
        ({"custom": [65_536]}, CUBE, None, ValueError, "custom holds 65536"),
        ({"watertight": "no"}, CUBE, None, TypeError, "watertight must be True or False, not 'no'"),
        ({"ao": None}, CUBE, None, TypeError, "ao must be True or False"),
        ({"air": "a"}, CUBE, None, TypeError, "air must be"),
        ({"air": [4], "translucent": [4]}, CUBE, None, ValueError, "id 4 is in more than one"),
    ],
)
def test_a_wrong_argument_is_named(kinds, chunk, light, error, words):
    with pytest.raises(error, match=words):
        bitvox.Mesher(**kinds).mesh(chunk, light)
