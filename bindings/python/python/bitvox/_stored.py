"""Chunks as engines store them: unpadded, and dense, paletted or uniform."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    UINT16,
    as_cells,
    as_chunk_ids,
    as_integer,
    as_light,
    as_triple,
    check_range,
    with_same_layout,
)

Offset: TypeAlias = tuple[int, int, int]
Size: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

MAX_SIDE = 64


@dataclass(frozen=True, eq=False, repr=False)
class ChunkView:
    """A chunk of 1 to 64 voxels a side with no padding, for `Mesher.mesh_chunk`.

    Make one with `dense`, `paletted` or `uniform`. Each also takes `light[x, y, z]`, a byte for
    each voxel, as `Mesher.mesh` does.

    An array of the type that a method names is read in place, so the view sees later edits to it.
    Anything else is converted when the view is made. Light that is laid out unlike the voxels is
    copied, and the ids are then copied too if they have gaps.
    """

    size: tuple[int, int, int]
    """The number of voxels along x, y and z."""
    _chunk: _native.StoredChunk

    @staticmethod
    def dense(ids: ArrayLike, light: ArrayLike | None = None) -> ChunkView:
        """A chunk of `ids[x, y, z]`, from 0 to 65,535.

        An array of `uint8` or `uint16` is read in place, unless it is reversed, repeated or
        unaligned.
        """
        cells = as_cells("ids", ids)
        size = _as_size("the shape of ids", cells.shape)
        cells = as_chunk_ids("ids", cells)
        if light is None:
            return ChunkView(size, _native.StoredChunk.dense(cells, None))
        cells, levels = with_same_layout(cells, as_light(light, size))
        return ChunkView(size, _native.StoredChunk.dense(cells, levels))

    @staticmethod
    def paletted(
        palette: ArrayLike,
        words: ArrayLike,
        bits: SupportsIndex,
        size: Size,
        light: ArrayLike | None = None,
    ) -> ChunkView:
        """A chunk of indices into `palette`, packed as Minecraft packs them.

        x runs fastest, then z, then y. The lowest bits of a word come first, and no index spans two
        words.

        Args:
            palette: The ids. An array of `uint16` is read in place.
            words: The packed indices. An array of `uint64` or `int64` is read in place.
            bits: The size of an index, from 0 to 16. With 0, every voxel is `palette[0]`.
            size: The number of voxels along each side, or along x, y and z.
            light: A byte for each voxel.
        """
        sides = _as_size("size", size)
        width = as_integer("bits", bits, 0, 16)
        chunk = _native.StoredChunk.paletted(
            _as_palette(palette), _as_words(words), width, sides, _as_light_rows(light, sides)
        )
        return ChunkView(sides, chunk)

    @staticmethod
    def uniform(id: SupportsIndex, size: Size, light: ArrayLike | None = None) -> ChunkView:
        """A chunk whose voxels all have one id. `size` is one side, or those along x, y and z."""
        sides = _as_size("size", size)
        levels = _as_light_rows(light, sides)
        chunk = _native.StoredChunk.uniform(as_integer("id", id, 0, 65_535), sides, levels)
        return ChunkView(sides, chunk)

    def __repr__(self) -> str:
        return f"<bitvox.ChunkView of size {self.size}>"


def dirty_chunks(
    voxel: Iterable[SupportsIndex], chunk_size: Size, reach: SupportsIndex = 1
) -> list[Offset]:
    """Returns the coordinates of the chunks to mesh again after a voxel changes.

    Args:
        voxel: The voxel's x, y and z in the world. Chunk (0, 0, 0) starts at voxel (0, 0, 0).
        chunk_size: The number of voxels along each side of a chunk, or along x, y and z.
        reach: How many voxels away the change matters, from 0 to 64. For a mesh it is 1.
    """
    return _native.dirty_chunks(
        as_triple("voxel", voxel, -(2**31), 2**31 - 1),
        _as_size("chunk_size", chunk_size),
        as_integer("reach", reach, 0, MAX_SIDE),
    )


def _as_size(name: str, size: Size) -> tuple[int, int, int]:
    return as_triple(name, size if isinstance(size, Iterable) else [size] * 3, 1, MAX_SIDE)


def _as_palette(palette: ArrayLike) -> NDArray[np.uint16]:
    ids = np.asarray(palette)
    if ids.ndim != 1:
        raise ValueError(f"palette must have one dimension, but its shape is {ids.shape}")
    if ids.size and ids.dtype != UINT16:
        if ids.dtype.kind not in "iu":
            raise TypeError(f"palette must hold integers, not {ids.dtype}")
        check_range("palette", int(ids.min()), int(ids.max()), UINT16)
    return np.require(ids, np.uint16, ["C", "A"])


def _as_words(words: ArrayLike) -> NDArray[np.uint64]:
    # NumPy would turn a list that has words over 2**63 into floats.
    if isinstance(words, list | tuple):
        return np.array([_as_word(word) for word in words], np.uint64)
    array = np.asarray(words)
    if array.dtype.kind not in "iu" or array.itemsize != 8:
        raise TypeError(f"words must hold 64-bit integers, not {array.dtype}")
    if array.ndim != 1:
        raise ValueError(f"words must have one dimension, but its shape is {array.shape}")
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"]).view(np.uint64)


def _as_word(word: SupportsIndex) -> int:
    return as_integer("each of words", word, -(2**63), 2**64 - 1) % 2**64


def _as_light_rows(light: ArrayLike | None, size: tuple[int, int, int]) -> NDArray[Any] | None:
    """Returns the light in the order of a paletted chunk: x runs fastest, then z, then y."""
    if light is None:
        return None
    return np.ascontiguousarray(as_light(light, size).transpose(1, 2, 0))
