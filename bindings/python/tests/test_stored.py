import itertools

import numpy as np
import pytest
from oracle import faces_of_chunk, faces_of_triangles
from samples import LAYOUTS, boxes

import bitvox
from bitvox import ChunkView

OFFSETS = [*itertools.product([-1, 0, 1], repeat=3)]
IDS = np.uint16([0, 1, 2, 900])


def pack(cells, bits):
    """Returns the palette and the words of a chunk."""
    palette, indices = np.unique(cells.transpose(1, 2, 0).ravel(), return_inverse=True)
    per_word = 64 // bits
    rows = np.pad(indices, (0, -len(indices) % per_word)).astype(np.uint64).reshape(-1, per_word)
    return palette, (rows << np.arange(per_word, dtype=np.uint64) * np.uint64(bits)).sum(axis=1)


def store(random, cells, light):
    """Returns a view of `cells` in a random format. It may first overwrite them with one id."""
    kind = random.integers(5)
    if kind == 0:
        cells[...] = 0
        if light is not None:
            light[...] = 0
        return None
    if kind == 1:
        cells[...] = random.choice(IDS)
        return ChunkView.uniform(cells.flat[0], cells.shape, light)
    if kind == 2:
        layout = random.choice([*LAYOUTS][:-2])
        return ChunkView.dense(LAYOUTS[layout](cells), light)
    bits = random.integers(2, 17)
    palette, words = pack(cells, bits)
    forms = [words, words.view(np.int64), words.astype(">u8"), words.tolist()]
    return ChunkView.paletted(palette, forms[random.integers(4)], bits, cells.shape, light)


@pytest.mark.parametrize("is_lit", [False, True])
@pytest.mark.parametrize("size", [(1, 1, 1), (5, 9, 3), (16, 16, 16), (64, 1, 7), (3, 62, 33)])
def test_stored_chunks_give_the_faces_of_a_padded_array(size, is_lit):
    random = np.random.default_rng(size)
    mesher = bitvox.Mesher(ao=True, translucent=[2])
    for _ in range(4):
        world = boxes(random, np.multiply(size, 3), IDS)
        light = boxes(random, world.shape, np.uint8([0, 9]))
        views = {}
        for offset in OFFSETS:
            box = tuple(
                slice((at + 1) * n, (at + 2) * n) for at, n in zip(offset, size, strict=True)
            )
            views[offset] = store(random, world[box], light[box] if is_lit else None)
        padded = tuple(slice(side - 1, 2 * side + 1) for side in size)
        levels = light[padded] if is_lit else None
        expected = faces_of_chunk(world[padded], ao=True, translucent=[2], light=levels)
        for chunks in [views, views.get]:
            m = mesher.mesh_chunk(chunks)
            assert np.array_equal(faces_of_triangles(m.opaque, m.translucent), expected)


def test_a_view_sees_edits_to_its_arrays():
    ids = np.zeros((4, 4, 4), np.uint8)
    palette, words = np.uint16([0, 7]), np.zeros(1, np.int64)
    views = [
        ChunkView.dense(ids, np.ones((4, 4, 4), int).T),
        ChunkView.paletted(palette, words, 1, 4),
    ]
    ids[1, 0, 0], words[0], palette[1] = 8, 2, 8
    for view in views:
        assert bitvox.Mesher().mesh_chunk({(0, 0, 0): view}).opaque.ids.tolist() == [8] * 24


def test_a_side_of_one_may_have_any_stride():
    row = np.uint8([1, 1, 1])
    for ids in [row[None, :, None], row.reshape(1, 3, 1)[::-1, :, ::-1]]:
        m = bitvox.Mesher().mesh_chunk({(0, 0, 0): ChunkView.dense(ids, ids)})
        assert len(m.quads) == 6


def mesh_alone(view):
    return bitvox.Mesher().mesh_chunk({(0, 0, 0): view})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ChunkView.dense(np.zeros((65, 1, 1), "u1")), ValueError, r"\(65, 1, 1\).*1 to 64"),
        (lambda: ChunkView.dense([[[70_000]]]), ValueError, "ids holds 70000"),
        (lambda: ChunkView.uniform(1, (4, 4)), TypeError, "size must be three integers"),
        (lambda: ChunkView.uniform(-1, 4), ValueError, "id is -1"),
        (lambda: ChunkView.uniform(1, 4, [[[1]]]), ValueError, "the light's shape"),
        (lambda: ChunkView.paletted([], [0], 1, 4), ValueError, "the palette is empty"),
        (lambda: ChunkView.paletted([0], [0], 17, 4), ValueError, "bits is 17"),
        (lambda: ChunkView.paletted([0], [0], 4, 4), ValueError, "need 4 words"),
        (lambda: ChunkView.paletted([0], np.zeros(8, "u4"), 4, 4), TypeError, "64-bit integers"),
        (lambda: mesh_alone(ChunkView.paletted([1], [12], 2, 2)), ValueError, "palette index 3"),
        (lambda: mesh_alone(np.zeros((4, 4, 4))), TypeError, r"\(0, 0, 0\) must be a ChunkView"),
        (lambda: bitvox.Mesher().mesh_chunk({(2, 0, 0): None}), ValueError, r"key \(2, 0, 0\)"),
        (lambda: bitvox.Mesher().mesh_chunk([]), TypeError, "a dict or a function"),
        (
            lambda: bitvox.Mesher().mesh_chunk(lambda at: ChunkView.uniform(1, 4 + at[0])),
            ValueError,
            "the neighbour at offset",
        ),
        (lambda: bitvox.dirty_chunks((0, 0, 0), 0), ValueError, "chunk_size is"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_edit_dirties_the_chunks_that_it_touches():
    assert bitvox.dirty_chunks((5, 5, 5), 32) == [(0, 0, 0)]
    assert bitvox.dirty_chunks(np.array([-1, 5, 5]), (16, 32, 8)) == [(-1, 0, 0), (0, 0, 0)]
    assert len(bitvox.dirty_chunks((8, 8, 8), 16, reach=15)) == 27
