"""The chunk interface, for game engines: meshes one padded or stored chunk at a time."""

from collections.abc import Callable, Iterable, Mapping
from typing import SupportsIndex

from numpy.typing import ArrayLike

from . import _native
from ._arguments import UINT16, as_bool, as_cells, as_chunk_ids, as_ids, as_light, with_same_layout
from ._stored import ChunkView, Offset

# A chunk and its neighbours, in the order that the native module takes them.
OFFSETS = [(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1)]
OFFSET_SET = frozenset(OFFSETS)


class Mesher:
    """Meshes chunks, one at a time, without the GIL. Keep one for each thread.

    A result's buffers are reused only after the result and all its arrays have been dropped, so
    it is safe to keep them. Id 0 is always air, and ids that are in no list are opaque.

    Args:
        ao: Whether to compute ambient occlusion.
        translucent: Ids that hide only faces of the same id, and cast no ambient occlusion.
        custom: Ids with a shape of your own. They are meshed as air, and listed in the result.
        air: Ids besides 0 that are empty space.
        watertight: Whether to split the triangles so that they have no T-junctions, inside a chunk
            or against its neighbours. The packed quads stay the same.
    """

    def __init__(
        self,
        *,
        ao: bool = False,
        translucent: Iterable[SupportsIndex] = (),
        custom: Iterable[SupportsIndex] = (),
        air: Iterable[SupportsIndex] = (),
        watertight: bool = False,
    ) -> None:
        air_ids = as_ids("air", air, UINT16) - {0}
        translucent_ids = as_ids("translucent", translucent, UINT16) - {0}
        custom_ids = as_ids("custom", custom, UINT16) - {0}
        shared = (air_ids & (translucent_ids | custom_ids)) | (translucent_ids & custom_ids)
        if shared:
            raise ValueError(f"id {min(shared)} is in more than one of translucent, custom and air")
        self._mesher = _native.Mesher(
            as_bool("ao", ao),
            as_bool("watertight", watertight),
            [0, *air_ids],
            [*translucent_ids],
            [*custom_ids],
        )

    def mesh(self, chunk: ArrayLike, light: ArrayLike | None = None) -> _native.ChunkMesh:
        """Meshes `chunk[x, y, z]`. Its outer layer is padding, which holds the neighbours' voxels.

        Args:
            chunk: Ids from 0 to 65,535, with 3 to 64 along each side. An array of `uint8` or
                `uint16` is read in place, unless it is reversed, repeated or unaligned.
            light: A byte of light for each voxel. A face takes the light of the voxel in front of
                it, and merges only with faces that have the same light.
        """
        ids = as_cells("chunk", chunk)
        if min(ids.shape) < 3 or max(ids.shape) > 64:
            raise ValueError(
                f"the chunk's shape is {ids.shape}, but each side must be 3 to 64, padding "
                "included. bitvox.mesh takes any shape"
            )
        ids = as_chunk_ids("chunk", ids)
        if light is None:
            return self._mesher.mesh(ids, None)
        return self._mesher.mesh(*with_same_layout(ids, as_light(light, ids.shape)))

    def mesh_chunk(
        self, chunks: Mapping[Offset, ChunkView | None] | Callable[[Offset], ChunkView | None]
    ) -> _native.ChunkMesh:
        """Meshes a stored chunk, which has no padding, among its neighbours.

        Args:
            chunks: A dict or a function that gives the chunk at each offset from (-1, -1, -1) to
                (1, 1, 1). The one at (0, 0, 0) is meshed. A chunk that is missing or `None` is air.
                All must have one size.

        Raises:
            ValueError: If the sizes differ, or a voxel's index is past the end of its palette.
        """
        if isinstance(chunks, Mapping):
            if not chunks.keys() <= OFFSET_SET:
                key = next(key for key in chunks if key not in OFFSET_SET)
                raise ValueError(f"chunks has the key {key!r}, which is not an offset from -1 to 1")
            views = [*map(chunks.get, OFFSETS)]
        elif callable(chunks):
            views = [*map(chunks, OFFSETS)]
        else:
            raise TypeError(f"chunks must be a dict or a function, not {type(chunks).__name__}")
        for offset, view in zip(OFFSETS, views, strict=True):
            if view is not None and not isinstance(view, ChunkView):
                raise TypeError(
                    f"the chunk at {offset} must be a ChunkView or None, not {type(view).__name__}"
                )
        return self._mesher.mesh_chunk([None if view is None else view._chunk for view in views])
