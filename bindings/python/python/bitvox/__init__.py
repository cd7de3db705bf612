"""Voxels as NumPy arrays: load, render, mesh and save them. Axes are right-handed, with y up.

Use `Scene` or `load` for pictures and files, `mesh` for the triangles of a whole array,
`mesh_labels` for a closed mesh of each label in it, or `Mesher` for a game engine's chunks.
"""

from ._chunk import Mesher
from ._native import ChunkMesh, Triangles, __version__
from ._scene import Scene, load
from ._stored import ChunkView, dirty_chunks
from ._volume import LabelMeshes, Mesh, mesh, mesh_labels

__all__ = [
    "ChunkMesh",
    "ChunkView",
    "LabelMeshes",
    "Mesh",
    "Mesher",
    "Scene",
    "Triangles",
    "__version__",
    "dirty_chunks",
    "load",
    "mesh",
    "mesh_labels",
]
