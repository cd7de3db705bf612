"""Converts the colours that users give into RGBA bytes."""

import re
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Palette: TypeAlias = ArrayLike | Mapping[int, Any]

# The alpha, from 0 to 255, of a translucent id whose palette colour is only RGB.
TRANSLUCENT_ALPHA = 153


def colours_of(
    palette: Palette | None,
    ids: list[int],
    translucent: Collection[int] = (),
    name: str = "the palette",
) -> NDArray[np.uint8]:
    """Returns a row of red, green, blue and opacity for each id. `name` is for errors."""
    alphas = np.array([TRANSLUCENT_ALPHA if id in translucent else 255 for id in ids], np.uint8)
    if palette is None:
        return as_rgba(name, _native.label_colours(ids)[:, :3], alphas)
    if isinstance(palette, Mapping):
        if missing := [id for id in ids if id not in palette]:
            raise ValueError(f"{name} has no colour for id {missing[0]}")
        rows = np.zeros((len(ids), 4), np.uint8)
        for row, id, alpha in zip(rows, ids, alphas, strict=True):
            colour = as_rgba(name, palette[id], alpha)
            if colour.ndim != 1:
                raise _shape_error(name, np.shape(palette[id]))
            row[:] = colour
        return rows
    table = np.asarray(palette)
    if table.ndim != 2:
        raise ValueError(f"{name} must have shape (n, 3) or (n, 4), not {table.shape}")
    if missing := [id for id in ids if not 0 <= id < len(table)]:
        raise ValueError(
            f"{name} has {len(table)} rows, and so none for id {missing[0]}. "
            "It may also be a dict from ids to colours"
        )
    return as_rgba(name, table[ids], alphas)


def with_one_as_full(colours: Palette) -> Palette:
    """Returns colours as floats if no number in them is over 1, as in `(1, 0, 0)` for red."""
    rows = [*colours.values()] if isinstance(colours, Mapping) else [colours]
    arrays = [np.asarray(row) for row in rows]
    if not all(array.dtype.kind in "iuf" and np.all(array <= 1) for array in arrays):
        return colours
    floats = [array.astype(float) for array in arrays]
    return dict(zip(colours, floats, strict=True)) if isinstance(colours, Mapping) else floats[0]


def as_rgba(name: str, value: ArrayLike, alpha: ArrayLike = 255) -> NDArray[np.uint8]:
    """Checks colours whose last axis is RGB or RGBA, and returns them as a new array of bytes."""
    if isinstance(value, str):
        if not re.fullmatch("#?([0-9a-fA-F]{2}){3,4}", value):
            raise TypeError(f"{name} must hold integers or floats, or text such as '#ff8000'")
        value = list(bytes.fromhex(value.removeprefix("#")))
    colours = np.asarray(value)
    if colours.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold integers or floats, not {colours.dtype}")
    if colours.shape[-1:] not in [(3,), (4,)]:
        raise _shape_error(name, colours.shape[-1:])
    is_float = colours.dtype.kind == "f"
    maximum = 1 if is_float else 255
    if colours.size and not 0 <= float(colours.min()) <= float(colours.max()) <= maximum:
        wrong = colours[~((colours >= 0) & (colours <= maximum)).all(-1)][0].tolist()
        raise ValueError(f"{name} has {wrong}, but integers are 0 to 255, and floats 0 to 1")
    rgba = np.empty((*colours.shape[:-1], 4), np.uint8)
    rgba[..., 3] = alpha
    rgba[..., : colours.shape[-1]] = np.rint(255 * colours) if is_float else colours
    return rgba


def _shape_error(name: str, shape: tuple[int, ...]) -> ValueError:
    return ValueError(f"{name} has a colour of shape {shape}, not (3,) or (4,)")
