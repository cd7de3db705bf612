"""Fast greedy meshing of NumPy arrays of voxels. Axes are right-handed, with y up.

Use `mesh` for a whole array, `mesh_labels` for a closed mesh of each label in it, or `Mesher` for a
game engine's chunks.
"""

from ._chunk import Mesher
from ._native import ChunkMesh, Triangles, __version__
from ._stored import ChunkView, dirty_chunks
from ._volume import LabelMeshes, Mesh, mesh, mesh_labels

__all__ = [
    "ChunkMesh",
    "ChunkView",
    "LabelMeshes",
    "Mesh",
    "Mesher",
    "Triangles",
    "__version__",
    "dirty_chunks",
    "mesh",
    "mesh_labels",
]
