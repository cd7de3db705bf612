"""The volume interface: meshes an array of any size in one call."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import as_bool, as_cells, as_ids
from ._palette import Palette, colours_of

DEFAULT_SPACING = (1.0, 1.0, 1.0)
LAZY_FIELDS = ("normals", "uvs", "ids", "occlusion")


@dataclass(frozen=True, eq=False, repr=False)
class Mesh:
    """The result of `mesh`. A quad has four vertices and two triangles, or more if watertight."""

    positions: NDArray[np.float32]
    """Shape (vertices, 3). Vertex positions. Cell (0, 0, 0) spans from 0 to `spacing`."""
    normals: NDArray[np.float32]
    """Shape (vertices, 3). Unit vectors that point out of the solid."""
    uvs: NDArray[np.float32]
    """Shape (vertices, 2). Texture coordinates in cells, so a texture repeats once per cell."""
    ids: NDArray[np.integer[Any]]
    """Shape (vertices,). The id of each vertex, with the input's dtype. Booleans give `uint8`."""
    occlusion: NDArray[np.float32]
    """Shape (vertices,). Ambient occlusion, from 0 (dark) to 1 (open)."""
    indices: NDArray[np.uint32]
    """Shape (triangles, 3). Vertex indices, counter-clockwise as seen from outside."""
    opaque_triangles: int
    """The number of opaque triangles, which come first. The rest are translucent."""
    _surface: _native.Surface
    _dtype: np.dtype[Any]
    _translucent: set[int]

    def save(self, path: str | PathLike[str], palette: Palette | None = None) -> None:
        """Writes `.glb`, `.obj` or `.stl`, by the path's extension. Ignores edits to the arrays.

        `palette[id]` is RGB or RGBA in sRGB: integers to 255, or floats to 1. It is an array or a
        dict, and by default each id gets a hue. Ambient occlusion darkens the colours. An `.obj`
        with translucent colours gets an `.mtl` and a `.png` beside it. An `.stl` is one watertight
        solid with no colours, rotated so that y becomes z.

        Raises:
            ValueError: If the mesh is empty, the extension is unknown, or an id has no colour.
            OSError: If the file cannot be written. An existing file is then left unchanged.
        """
        bits = self._surface.ids()
        ids = np.array(bits, _unsigned(self._dtype)).view(self._dtype).tolist()
        rows = colours_of(palette, ids, self._translucent).tolist()
        self._surface.save(path, dict(zip(bits, rows, strict=True)))

    def __repr__(self) -> str:
        return f"<bitvox.Mesh of {len(self.positions)} vertices and {len(self.indices)} triangles>"


def mesh(
    cells: ArrayLike,
    *,
    ao: bool = False,
    translucent: Iterable[SupportsIndex] = (),
    spacing: ArrayLike = DEFAULT_SPACING,
    watertight: bool = False,
) -> Mesh:
    """Meshes `cells[x, y, z]`, with air all round, on all cores and without the GIL.

    The array is read in place, so no other thread may write to it meanwhile.

    Args:
        cells: Booleans or integers of any type, shape and strides. 0 is air.
        ao: Whether to compute ambient occlusion. It about doubles the number of quads of terrain.
        translucent: Ids that hide only faces of the same id, and cast no ambient occlusion.
        spacing: The size of a cell along x, y and z.
        watertight: Whether to split the triangles so that they have no T-junctions. Once equal
            positions are merged, the opaque triangles are then a closed surface. It is manifold
            unless two cells touch only along an edge or at a corner.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If an argument is out of range, or there are more than 65,535 different ids
            besides 0, 2**24 cells along a side, 2**40 cells or 2**30 quads.
    """
    array = as_cells("cells", cells)
    dtype = _id_type(array)
    translucent_ids = as_ids("translucent", translucent, dtype)
    bits = []
    if translucent_ids:
        bits = np.array([*translucent_ids], dtype).view(_unsigned(dtype)).tolist()
    sides = DEFAULT_SPACING if spacing is DEFAULT_SPACING else _as_spacing(spacing)
    fields = _native.mesh(array, as_bool("ao", ao), as_bool("watertight", watertight), bits, sides)
    return _to_mesh(fields, dtype, translucent_ids)


class _LabelMesh(Mesh):
    """A `Mesh` whose normals, uvs, ids and occlusion are made on first use."""

    def __init__(
        self,
        positions: NDArray[np.float32],
        indices: NDArray[np.uint32],
        surface: _native.Surface,
        dtype: np.dtype[Any],
    ) -> None:
        vars(self).update(positions=positions, indices=indices, opaque_triangles=len(indices))
        vars(self).update(_surface=surface, _dtype=dtype, _translucent=set())

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in LAZY_FIELDS:
            raise AttributeError(f"'Mesh' object has no attribute {name!r}")
        whole = vars(_to_mesh(self._surface.fields(), self._dtype, set()))
        vars(self).update({field: whole[field] for field in LAZY_FIELDS})
        return np.asarray(whole[name])


class LabelMeshes(dict[int, Mesh]):
    """The result of `mesh_labels`: a dict from each label to its `Mesh`, in order of the labels."""

    def save(
        self,
        path: str | PathLike[str],
        palette: Palette | None = None,
        names: Mapping[int, str] | None = None,
    ) -> None:
        """Writes one `.glb` or `.obj`, with a node for each label that is in the dict.

        A node is named `names[label]`, or else after its label. `palette` is as in `Mesh.save`.

        Raises:
            ValueError: If there is no label, the extension is another, or a label has no colour.
            OSError: If the file cannot be written. An existing file is then left unchanged.
        """
        rows = zip(self.items(), colours_of(palette, list(self)).tolist(), strict=True)
        labels = [
            (mesh._surface, str((names or {}).get(label, label)), colour)
            for (label, mesh), colour in rows
        ]
        _native.save_labels(path, labels)

    def __repr__(self) -> str:
        return f"<bitvox.LabelMeshes of {len(self)} labels>"


def mesh_labels(
    cells: ArrayLike, *, spacing: ArrayLike = DEFAULT_SPACING, watertight: bool = True
) -> LabelMeshes:
    """Makes a closed mesh for each label of `cells[x, y, z]`, in one pass and on all cores.

    Where two labels touch, each has its own faces. Positions are in the array's coordinates.

    Args:
        cells: Booleans or integers of any type, shape and strides. 0 is air.
        spacing: The size of a cell along x, y and z.
        watertight: As in `mesh`. Without it, the surfaces are closed but have T-junctions.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: As in `mesh`.
    """
    array = as_cells("cells", cells)
    results = _native.mesh_labels(array, as_bool("watertight", watertight), _as_spacing(spacing))
    dtype = _id_type(array)
    labels = np.array([bits for bits, *_ in results], _unsigned(dtype)).view(dtype).tolist()
    meshes = [
        _LabelMesh(positions, indices, surface, dtype) for _, positions, indices, surface in results
    ]
    return LabelMeshes(sorted(zip(labels, meshes, strict=True)))


def _id_type(cells: NDArray[Any]) -> np.dtype[Any]:
    return np.dtype(np.uint8) if cells.dtype.kind == "b" else cells.dtype


def _to_mesh(fields: "_native._MeshFields", dtype: np.dtype[Any], translucent: set[int]) -> Mesh:
    positions, normals, uvs, raw, occlusion, indices, opaque, surface = fields
    ids = raw.view(dtype)
    if not dtype.isnative:
        ids = ids.byteswap(inplace=True).view(dtype.newbyteorder())
    return Mesh(
        positions, normals, uvs, ids, occlusion, indices, opaque, surface, dtype, translucent
    )


def _as_spacing(spacing: ArrayLike) -> list[float]:
    sides = np.asarray(spacing)
    if sides.dtype.kind not in "iuf":
        raise TypeError(f"spacing must be three numbers, not {spacing!r}")
    if sides.shape != (3,):
        raise ValueError(f"spacing must be three numbers, not {spacing!r}")
    return [*map(float, sides)]


def _unsigned(dtype: np.dtype[Any]) -> str:
    """Returns the dtype that the native module reads ids as, which ignores sign and byte order."""
    return f"u{dtype.itemsize}"
