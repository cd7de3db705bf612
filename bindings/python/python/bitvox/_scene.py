"""Scenes: voxels that can be read as an array, saved, rendered and shown."""

import os
import pickle
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import as_cells, check_range
from ._flags import log_notes, reworded_errors, to_flags, to_output_flags
from ._palette import Palette, as_rgba, colours_of, with_one_as_full

AnyPath: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Sequence[str] | Mapping[int, str]

FILE_EXTENSIONS = {".glb", ".litematic", ".npy", ".obj", ".schem", ".stl", ".vox"}
PICTURE_EXTENSIONS = {".gif", ".hdr", ".jpeg", ".jpg", ".mp4", ".png"}
NOTEBOOK_SIZE = (720, 480)
# With ids up to this, names and colours are tables with a row for each id, and otherwise dicts.
MAX_TABLE_ID = 65_535


@dataclass(frozen=True)
class _Legend:
    names: Names
    colours: Any
    origin: tuple[int, int, int]


class Scene:
    """Voxels to look at or to save. A scene never changes, and can be pickled.

    Make one from labels, with `from_rgb` or `from_points`, or with `bitvox.load`. Axes are
    right-handed, with y up. A notebook shows a scene as a picture.

    Args:
        ids: `ids[x, y, z]`, booleans or integers of any type. 0 is air. The array is copied.
        colours: `colours[id]` is RGB or RGBA in sRGB: integers to 255, numbers to 1, or text such
            as "#ff8000". It is an array, a dict, or one colour for all. By default each id gets a
            hue. A colour that is not opaque is glass, and one with no opacity is not shown.
        names: `names[id]`, a list or a dict. In a schematic, an id that is named as a block state,
            such as `minecraft:oak_log[axis=y]`, becomes that block.
        spacing: The size of a cell: one number, or one each for x, y and z.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If an id has no colour, or there are more than 2**30 cells or 65,535 different
            ids besides 0.
    """

    def __init__(
        self,
        ids: ArrayLike,
        colours: Palette | None = None,
        names: Names | None = None,
        spacing: ArrayLike = 1,
    ) -> None:
        def describe(labels: list[int]) -> tuple[NDArray[np.uint8] | None, list[str | None] | None]:
            return (
                None if colours is None else _colours_of(colours, labels),
                None if names is None else _names_of(names, labels),
            )

        if np.ndim(ids) == 4:
            raise ValueError("ids must have three dimensions. For colours, use Scene.from_rgb")
        cells = as_cells("ids", ids)
        with reworded_errors():
            self._native = _native.Scene.from_array(cells, describe, to_flags({"spacing": spacing}))

    @classmethod
    def _from_native(cls, native: _native.Scene) -> "Scene":
        scene = cls.__new__(cls)
        scene._native = native
        return scene

    @classmethod
    def from_rgb(
        cls, rgb: ArrayLike, mask: ArrayLike | None = None, spacing: ArrayLike = 1
    ) -> "Scene":
        """Makes a scene with a colour for each cell. Over 65,535 colours are dithered to fit.

        Args:
            rgb: `rgb[x, y, z]` is RGB or RGBA in sRGB: integers to 255, or floats to 1.
            mask: `mask[x, y, z]` is true where there is a voxel. Without it, black is air if there
                is no alpha. An alpha of 0 is always air.
            spacing: The size of a cell: one number, or one each for x, y and z.
        """
        given = np.asarray(rgb)
        if given.ndim != 4:
            raise ValueError(f"rgb must have the shape (x, y, z, 3 or 4), not {given.shape}")
        if mask is None:
            cells = as_rgba("rgb", given)[..., : given.shape[3]]
        else:
            is_voxel = as_cells("mask", mask).astype(bool, copy=False)
            if is_voxel.shape != given.shape[:3]:
                raise ValueError(
                    f"the mask's shape is {is_voxel.shape}, but rgb's is {given.shape}"
                )
            # Cells outside the mask may hold anything, such as NaN.
            cells = as_rgba("rgb", np.where(is_voxel[..., None], given, given.dtype.type(0)))
            cells[..., 3] *= is_voxel
        with reworded_errors():
            native = _native.Scene.from_array(cells, None, to_flags({"spacing": spacing}))
        return cls._from_native(native)

    @classmethod
    def from_points(
        cls, xyz: ArrayLike, colours: ArrayLike | None = None, spacing: ArrayLike = 1
    ) -> "Scene":
        """Makes a scene from a list of voxels. Its cost follows their number, and not their box.

        The points' lowest corner becomes cell (0, 0, 0), and is kept as `origin`.

        Args:
            xyz: Shape (points, 3). Whole numbers, at most 2**24 apart. A later point replaces an
                earlier one at the same place.
            colours: RGB or RGBA for each point, or one colour for all.
            spacing: The size of a cell: one number, or one each for x, y and z.
        """
        points = _as_points(xyz)
        rgba = None
        if colours is not None:
            rgba = as_rgba("colours", colours)
            if rgba.ndim == 1:
                rgba = np.tile(rgba, (len(points), 1))
            if rgba.ndim != 2:
                raise ValueError(f"colours must have a row for each point, not {np.shape(colours)}")
        with reworded_errors():
            native = _native.Scene.from_points(points, rgba, to_flags({"spacing": spacing}))
        return cls._from_native(native)

    def with_ids(self, ids: ArrayLike) -> "Scene":
        """Makes a scene of other cells, whose ids keep the colours and names that they have here.

        Unlike `Scene(ids, colours, names)`, it also keeps a model's lamps and metals.
        """
        flags = to_flags({"spacing": self.spacing})
        with reworded_errors():
            return self._from_native(self._native.with_ids(as_cells("ids", ids), flags))

    def _read(self, with_cells: bool) -> tuple[NDArray[Any] | None, _Legend]:
        with reworded_errors():
            cells, labels, dtype, colours, names, origin, notes = self._native.read(with_cells)
        if "_legend" not in vars(self):
            log_notes(notes)
        ids = None if cells is None else _read_only(np.array(labels, dtype)[cells])
        if min(labels) < 0 or max(labels) > MAX_TABLE_ID:
            rows = dict(zip(labels, _read_only(colours), strict=True))
            return ids, _Legend(dict(zip(labels, names, strict=True)), rows, origin)
        # An id that no cell has gets the colour and the name that it would have by default.
        every_id = list(range(max(labels) + 1))
        table = _native.label_colours(every_id)
        table[labels] = colours
        known = dict(zip(labels, names, strict=True))
        listed = [known.get(id, f"label {id}") for id in every_id]
        return ids, _Legend(listed, _read_only(table), origin)

    @cached_property
    def _legend(self) -> _Legend:
        return self._read(with_cells=False)[1]

    @cached_property
    def ids(self) -> NDArray[np.integer[Any]]:
        """`ids[x, y, z]`, in the smallest type that holds them. 0 is air. It is read-only.

        It is made on first use. That fails if there are more than 2**30 cells.
        """
        ids, self._legend = self._read(with_cells=True)
        assert ids is not None
        return ids

    @property
    def names(self) -> Names:
        """`names[id]`: a list, or a dict if an id is negative or over 65,535.

        Minecraft's blocks are named by their whole states, such as `minecraft:oak_log[axis=y]`.
        """
        return self._legend.names

    @property
    def colours(self) -> NDArray[np.uint8]:
        """`colours[id]` is RGBA in sRGB, so `colours[ids]` is the colour of each cell.

        If an id is negative or over 65,535, it is a dict of rows instead.
        """
        colours: NDArray[np.uint8] = self._legend.colours
        return colours

    @property
    def origin(self) -> tuple[int, int, int]:
        """Where `ids[0, 0, 0]` is in the file, the world or the points that the scene came from."""
        return self._legend.origin

    @property
    def spacing(self) -> tuple[float, float, float]:
        """The size of a cell along x, y and z."""
        x, y, z = (float(str(np.float32(side))) for side in self._native.spacing)
        return x, y, z

    def save(self, path: AnyPath, **options: object) -> None:
        """Writes the file that the path's extension names.

        - A mesh: `.glb`, `.obj` or `.stl`. The voxels: `.vox`, `.npy`, `.schem` or `.litematic`.
          The options are the flags of `bitvox mesh`, such as `watertight=True`, `colours="baked"`,
          `objects=True`, `scale=0.1` and `box=(0, 0, 0, 9, 9, 9)`.
        - A picture: `.png`, `.jpg`, `.gif`, `.mp4` or `.hdr`. The options are those of `render`,
          and `turntable=36` or `animate=True` for an animation.

        Raises:
            TypeError: If an option is unknown.
            ValueError: If an option is wrong, the extension is unknown, or there are no voxels.
            OSError: If the file cannot be written. An existing file is then left unchanged.
        """
        flags = to_output_flags(options)
        extension = Path(path).suffix.lower()
        if extension not in FILE_EXTENSIONS | PICTURE_EXTENSIONS:
            known = ", ".join(sorted(FILE_EXTENSIONS) + sorted(PICTURE_EXTENSIONS))
            raise ValueError(f"cannot write {path}: the name must end in one of {known}")
        with reworded_errors():
            if extension in PICTURE_EXTENSIONS:
                log_notes(self._native.save_picture(path, flags))
            else:
                log_notes(self._native.save([*flags, f"--output={os.fspath(path)}"]))

    def render(
        self,
        *,
        size: Sequence[int] | None = None,
        look: Sequence[float] | None = None,
        position: Sequence[float] | None = None,
        ortho: bool = False,
        background: str | None = None,
        samples: int | None = None,
        **options: object,
    ) -> NDArray[np.uint8]:
        """Returns a picture as RGBA in sRGB, of shape (height, width, 4). It needs no display.

        The first call opens a graphics device, and later calls reuse it.

        Args:
            size: The width and height in pixels. The default is (1280, 720).
            look: The yaw and pitch in degrees. (0, 0) looks along -z, and (0, -90) straight down.
            position: Where the camera is. By default it is as near as shows the whole scene.
            ortho: Whether the projection is orthographic.
            background: "sky", "none" for transparency, or a colour such as "ffffff".
            samples: How many frames to blend, for smooth edges and soft light.
            options: Any other flag of `bitvox screenshot`, such as `trace=True`, `fov=30`,
                `wireframe=True`, `ao=False` or `box=(0, 0, 0, 63, 31, 63)` to cut the scene open.

        Raises:
            TypeError: If an option is unknown.
            ValueError: If an option is wrong.
            RuntimeError: If there is no graphics adapter. The message says what to install.
        """
        if options.keys() & {"turntable", "animate", "path"}:
            raise TypeError("render gives one picture. For an animation, `save` a .gif or a .png")
        camera = {"size": size, "look": look, "position": position, "ortho": ortho}
        flags = to_output_flags({**camera, "background": background, "samples": samples, **options})
        with reworded_errors():
            picture, notes = self._native.render(flags)
        log_notes(notes)
        return picture

    def show(self, **options: object) -> None:
        """Opens the scene in bitvox's window, and waits until that is closed.

        The options are the window's flags, which are like those of `render`.

        Raises:
            RuntimeError: If there is no display or no graphics adapter.
        """
        import subprocess

        flags = to_output_flags(options)
        with reworded_errors():
            _native.Scene.check_window_flags(flags)
        window = subprocess.run(
            [sys.executable, "-m", "bitvox._window"],
            input=pickle.dumps((self._native, flags)),
            stderr=subprocess.PIPE,
        )
        if window.returncode != 0:
            message = window.stderr.decode(errors="replace").strip()
            raise RuntimeError(message or f"the window ended with status {window.returncode}")

    def __getstate__(self) -> dict[str, object]:
        return {"_native": self._native}

    def __repr__(self) -> str:
        return f"<bitvox.Scene of {self._native.name}>"

    def _repr_png_(self) -> bytes | None:
        """The picture that a notebook shows, or `None` if there is no graphics adapter."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scene.png")
            try:
                self.save(path, size=NOTEBOOK_SIZE)
            except RuntimeError as error:
                log_notes([str(error)])
                return None
            return path.read_bytes()


def load(
    path: AnyPath,
    *,
    box: ArrayLike | None = None,
    dimension: str | None = None,
    packs: Iterable[AnyPath] | AnyPath = (),
    frame: int | None = None,
    spacing: ArrayLike | None = None,
) -> Scene:
    """Opens any scene that the `bitvox` command opens.

    A `.vox` model, a `.npy` array or a schematic is read at once. A Minecraft world, a `.bitvox`
    file or a published site stays on disk, and is read each time that it is used.

    Args:
        path: The file or folder.
        box: Two corners, both included: (x, y, z, x, y, z) or ((x, y, z), (x, y, z)).
        dimension: For a Minecraft world: "overworld", "nether", "end" or a custom one.
        packs: For Minecraft's blocks: game jars, mods and resource packs, or "none" to leave out
            the installed game. Later ones override earlier ones.
        frame: For an animated model: the frame, counted from 0.
        spacing: For an array: the size of a cell.

    Raises:
        OSError: If the path cannot be read.
        ValueError: If it is damaged or in another format, or an argument does not apply to it.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"load takes a path, not {type(path).__name__}. For an array, use Scene")
    os.stat(path)
    flags = to_flags({"box": box, "dimension": dimension, "frame": frame, "spacing": spacing})
    for pack in [packs] if isinstance(packs, str | os.PathLike) else packs:
        flags += to_flags({"pack": pack if pack in ("game", "none") else Path(pack).absolute()})
    with reworded_errors():
        native, notes = _native.Scene.load(Path(path).absolute(), flags)
    log_notes(notes)
    return Scene._from_native(native)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _colours_of(colours: Palette, labels: list[int]) -> NDArray[np.uint8]:
    if not isinstance(colours, Mapping) and np.ndim(colours) < 2:
        colours = dict.fromkeys(labels, colours)
    return colours_of(with_one_as_full(colours), labels, name="colours")


def _names_of(names: Names, labels: list[int]) -> list[str | None]:
    """Returns each label's name, or `None` if it has none."""
    if isinstance(names, str):
        raise TypeError("names must be a list or a dict of strings, not one string")
    by_label = names if isinstance(names, Mapping) else dict(enumerate(names))
    return [str(by_label[label]) if label in by_label else None for label in labels]


def _as_points(xyz: ArrayLike) -> NDArray[np.int32]:
    points = np.asarray(xyz)
    if points.size == 0:
        return np.zeros((0, 3), np.int32)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"xyz must have the shape (points, 3), not {points.shape}")
    is_whole = points.dtype.kind == "f" and np.all(
        np.isfinite(points) & (np.floor(points) == points)
    )
    if points.dtype.kind not in "iu" and not is_whole:
        raise TypeError("xyz must hold whole numbers, such as np.floor(points / cell_size)")
    check_range("xyz", int(points.min()), int(points.max()), np.dtype(np.int32))
    return np.ascontiguousarray(points, np.int32)
