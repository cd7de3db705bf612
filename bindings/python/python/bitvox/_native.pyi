from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

__all__ = [
    "ChunkMesh",
    "Mesher",
    "Scene",
    "StoredChunk",
    "Surface",
    "Triangles",
    "__version__",
    "dirty_chunks",
    "label_colours",
    "mesh",
    "mesh_labels",
    "run_command",
    "save_labels",
]

__version__: str

_MeshFields: TypeAlias = tuple[
    NDArray[np.float32],
    NDArray[np.float32],
    NDArray[np.float32],
    NDArray[np.unsignedinteger[Any]],
    NDArray[np.float32],
    NDArray[np.uint32],
    int,
    Surface,
]

_Descriptions: TypeAlias = tuple[NDArray[np.uint8] | None, list[str | None] | None]

_ArrayFields: TypeAlias = tuple[
    NDArray[np.uint16] | None,
    list[int],
    str,
    NDArray[np.uint8],
    list[str],
    tuple[int, int, int],
    list[str],
]

def run_command(arguments: list[str]) -> int: ...
def label_colours(labels: list[int]) -> NDArray[np.uint8]: ...
def mesh(
    cells: NDArray[Any],
    ao: bool,
    watertight: bool,
    translucent: Sequence[int],
    spacing: Sequence[float],
) -> _MeshFields: ...
def mesh_labels(
    cells: NDArray[Any], watertight: bool, spacing: Sequence[float]
) -> list[tuple[int, NDArray[np.float32], NDArray[np.uint32], Surface]]: ...
def save_labels(
    path: str | PathLike[str], labels: Sequence[tuple[Surface, str, list[int]]]
) -> None: ...

@final
class Scene:
    def __new__(cls, encoded: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    @staticmethod
    def load(path: str | PathLike[str], flags: list[str]) -> tuple[Scene, list[str]]: ...
    @staticmethod
    def from_array(
        cells: NDArray[Any], describe: Callable[[list[int]], _Descriptions] | None, flags: list[str]
    ) -> Scene: ...
    def with_ids(self, cells: NDArray[Any], flags: list[str]) -> Scene: ...
    @staticmethod
    def has_flag(name: str) -> bool: ...
    @staticmethod
    def from_points(
        points: NDArray[np.int32], colours: NDArray[np.uint8] | None, flags: list[str]
    ) -> Scene: ...
    @property
    def name(self) -> str: ...
    @property
    def spacing(self) -> list[float]: ...
    def read(self, with_cells: bool) -> _ArrayFields: ...
    def save(self, flags: list[str]) -> list[str]: ...
    def save_picture(self, path: str | PathLike[str], flags: list[str]) -> list[str]: ...
    def render(self, flags: list[str]) -> tuple[NDArray[np.uint8], list[str]]: ...
    @staticmethod
    def check_window_flags(flags: list[str]) -> None: ...
    def show(self, flags: list[str]) -> None: ...

@final
class Surface:
    def __new__(cls, id_bytes: int, encoded: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[int, bytes]: ...
    def fields(self) -> _MeshFields: ...
    def ids(self) -> list[int]: ...
    def save(self, path: str | PathLike[str], palette: dict[int, list[int]]) -> None: ...

def dirty_chunks(
    voxel: Sequence[int], chunk_size: Sequence[int], reach: int
) -> list[tuple[int, int, int]]: ...

@final
class StoredChunk:
    @staticmethod
    def dense(ids: NDArray[Any], light: NDArray[Any] | None) -> StoredChunk: ...
    @staticmethod
    def paletted(
        palette: NDArray[np.uint16],
        words: NDArray[np.uint64],
        bits: int,
        size: Sequence[int],
        light: NDArray[Any] | None,
    ) -> StoredChunk: ...
    @staticmethod
    def uniform(id: int, size: Sequence[int], light: NDArray[Any] | None) -> StoredChunk: ...

@final
class Mesher:
    def __new__(
        cls,
        ao: bool,
        watertight: bool,
        air: Sequence[int],
        translucent: Sequence[int],
        custom: Sequence[int],
    ) -> Self: ...
    def mesh(self, chunk: NDArray[Any], light: NDArray[Any] | None) -> ChunkMesh: ...
    def mesh_chunk(self, chunks: Sequence[StoredChunk | None]) -> ChunkMesh: ...

@final
class ChunkMesh:
    @property
    def quads(self) -> NDArray[np.uint32]: ...
    @property
    def groups(self) -> list[int]: ...
    @property
    def light(self) -> NDArray[np.uint8]: ...
    @property
    def custom(self) -> NDArray[np.uint16]: ...
    @property
    def opaque(self) -> Triangles: ...
    @property
    def translucent(self) -> Triangles: ...

@final
class Triangles:
    @property
    def positions(self) -> NDArray[np.float32]: ...
    @property
    def normals(self) -> NDArray[np.float32]: ...
    @property
    def uvs(self) -> NDArray[np.float32]: ...
    @property
    def ids(self) -> NDArray[np.uint32]: ...
    @property
    def occlusion(self) -> NDArray[np.float32]: ...
    @property
    def light(self) -> NDArray[np.uint32]: ...
    @property
    def indices(self) -> NDArray[np.uint32]: ...
