import multiprocessing
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from oracle import faces_of_triangles, faces_of_volume
from samples import LAYOUTS, boxes

import bitvox

TYPES = ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"]


def assert_is_right(cells, *, ao=False, translucent=(), spacing=(1, 1, 1)):
    m = bitvox.mesh(cells, ao=ao, translucent=translucent, spacing=spacing)
    expected = faces_of_volume(cells, ao=ao, translucent=translucent)
    assert np.array_equal(faces_of_triangles(m, spacing=spacing), expected)
    is_glass = np.isin(m.ids[m.indices[:, 0]], np.array(translucent, m.ids.dtype))
    assert np.array_equal(is_glass, np.arange(len(m.indices)) >= m.opaque_triangles)
    return m


def test_one_cell_is_the_cube_from_0_to_1():
    m = bitvox.mesh([[[7]]])
    assert {*map(tuple, m.positions)} == {*np.ndindex(2, 2, 2)}
    arrays = [m.positions, m.normals, m.uvs, m.ids, m.occlusion, m.indices]
    assert [array.shape for array in arrays] == [(24, 3), (24, 3), (24, 2), (24,), (24,), (12, 3)]
    assert [array.dtype for array in arrays] == ["f4", "f4", "f4", int, "f4", "u4"]
    assert all(array.flags.c_contiguous and array.flags.writeable for array in arrays)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", TYPES)
def test_any_type_and_layout(dtype, layout):
    random = np.random.default_rng([TYPES.index(dtype), [*LAYOUTS].index(layout)])
    ids = np.array([False, True])
    if dtype != "bool":
        limits = np.iinfo(dtype)
        extremes = [limits.max, limits.min, limits.max // 2 + 1, -1 if limits.min else 3]
        ids = np.array([0, 1, 2, *extremes], dtype)
    shape = random.permutation([random.choice([62, 63, 64, 125]), random.choice([7, 65]), 4])
    # Wide integer types take a different code path when all their ids are small.
    for used in [ids, ids[:3]]:
        cells = LAYOUTS[layout](boxes(random, shape, used))
        translucent = [id for id in ids.tolist() if id and random.random() < 0.3]
        ao = random.random() < 0.5
        m = assert_is_right(cells, ao=ao, translucent=translucent, spacing=(0.1, 1, 2.5))
        assert m.ids.dtype == ("u1" if dtype == "bool" else dtype)


def test_seams_along_all_three_axes_on_several_threads():
    cells = np.zeros((130, 126, 70), np.int32)
    ids = np.int32([0, 1, 2, -9])
    cells[55:, 55:, 55:] = boxes(np.random.default_rng(1), (75, 71, 15), ids)
    m = assert_is_right(cells, ao=True, translucent=[-9])
    assert np.array_equal(m.positions, bitvox.mesh(cells, ao=True, translucent=[-9]).positions)


def test_faces_merge():
    assert len(bitvox.mesh(np.ones((62, 62, 124), bool)).indices) == 2 * 10


@pytest.mark.parametrize("shape", [(0, 0, 0), (5, 0, 5), (1, 1, 1), (70, 70, 70)])
def test_no_cells_or_only_air_make_empty_arrays(shape):
    m = bitvox.mesh(np.zeros(shape, np.int16))
    assert (m.positions.shape, m.indices.shape, m.ids.dtype) == ((0, 3), (0, 3), np.int16)


def test_true_is_one_id_whatever_its_byte():
    m = bitvox.mesh(np.uint8([[[1, 255, 2]]]).view(bool))
    assert m.ids.tolist() == [1] * 24


def test_65535_different_ids_and_no_more():
    ids = np.arange(65_537) * -(2**33 + 1)
    assert_is_right(ids[:-1].reshape(256, 1, 256), translucent=ids[5:400].tolist())
    with pytest.raises(ValueError, match="more than 65,535 different ids"):
        bitvox.mesh(ids[1:].reshape(256, 1, 256))


def test_the_array_is_not_copied():
    cells = np.zeros((200, 200, 200), ">i4")[::-1].T
    tracemalloc.start()
    bitvox.mesh(cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_other_threads_run_meanwhile():
    cells = np.broadcast_to(np.uint8(1), (500, 500, 500))
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    # With this switch interval, the other thread gets the GIL only when this thread releases it.
    sys.setswitchinterval(1000)
    try:
        bitvox.mesh([[[1]]])
        other.start()
        go.set()
        assert any(bitvox.mesh(cells) and ran for _ in range(50))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def count_triangles(side):
    return len(bitvox.mesh(np.ones((side, side, side), bool)).indices)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_process_can_mesh_after_its_parent_has():
    expected = count_triangles(124)
    method = "spawn" if sys.platform == "win32" else "fork"
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(count_triangles, [124]).get(timeout=300) == expected == 48


ONE = np.ones((1, 1, 1), np.uint8)


@pytest.mark.parametrize(
    ("cells", "options", "error", "words"),
    [
        (np.ones((2, 3), int), {}, ValueError, r"three dimensions.*\(2, 3\)"),
        (np.ones((1, 2, 3, 4), int), {}, ValueError, r"\(1, 2, 3, 4\)"),
        (np.ones((2, 2, 2)), {}, TypeError, "integers, not float64"),
        (ONE.astype("m8[s]"), {}, TypeError, "not timedelta64"),
        (None, {}, TypeError, "not object"),
        (np.ma.masked_equal(ONE, 1), {}, TypeError, "masked"),
        (np.broadcast_to(ONE, (1, 2**24 + 1, 1)), {}, ValueError, "a side may be at most"),
        (np.broadcast_to(ONE, (2**20,) * 3), {}, ValueError, "1048576, 1048576"),
        (ONE, {"translucent": 9}, TypeError, "translucent must be a collection"),
        (ONE, {"translucent": [1.5]}, TypeError, "translucent.*float"),
        (ONE, {"translucent": [256]}, ValueError, "translucent holds 256"),
        (ONE, {"watertight": "no"}, TypeError, "watertight must be True or False, not 'no'"),
        (ONE, {"ao": 0.5}, TypeError, "ao must be True or False"),
        (ONE, {"spacing": (1, 1)}, ValueError, "spacing must be three"),
        (ONE, {"spacing": "abc"}, TypeError, "spacing must be three"),
        (ONE, {"spacing": (1, 0, 1)}, ValueError, "spacing is"),
        (ONE, {"spacing": (1, np.nan, 1)}, ValueError, "spacing is"),
        (ONE, {"spacing": (1, 1e300, 1)}, ValueError, "spacing is"),
    ],
)
def test_a_wrong_argument_is_named(cells, options, error, words):
    with pytest.raises(error, match=words):
        bitvox.mesh(cells, **options)
