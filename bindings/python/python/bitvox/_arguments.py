"""Argument checks that several functions share. Each `name` is the argument's name, for errors."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

UINT8 = np.dtype(np.uint8)
UINT16 = np.dtype(np.uint16)


def as_cells(name: str, value: ArrayLike) -> NDArray[Any]:
    """Returns `value` as a 3D array of booleans or integers, without copying a NumPy array."""
    if hasattr(value, "mask") and np.ma.isMaskedArray(value):
        raise TypeError(f"{name} is a masked array: use {name}.filled(0)")
    if hasattr(value, "with_ids"):
        raise TypeError(f"{name} is a Scene: use its `ids`")
    cells = np.asarray(value)
    if cells.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold booleans or integers, not {cells.dtype}")
    if cells.ndim != 3:
        raise ValueError(f"{name} must have three dimensions, but its shape is {cells.shape}")
    return cells


def as_ids(name: str, values: Iterable[SupportsIndex], dtype: np.dtype[Any]) -> set[int]:
    """Returns `values` as a set of integers, after checking that `dtype` can hold them."""
    try:
        ids = {
            int(value) if isinstance(value, np.bool_) else operator.index(value) for value in values
        }
    except TypeError as error:
        raise TypeError(f"{name} must be a collection of integers: {error}") from None
    if ids:
        check_range(name, min(ids), max(ids), dtype)
    return ids


def check_range(name: str, low: int, high: int, dtype: np.dtype[Any]) -> None:
    limits = np.iinfo(dtype)
    if low < limits.min or high > limits.max:
        invalid = low if low < limits.min else high
        raise ValueError(
            f"{name} holds {invalid}, but {dtype.name} is {limits.min} to {limits.max}"
        )


def as_bool(name: str, value: object) -> bool:
    """Returns `value` if it is a boolean. `bool(value)` would take the string "no" as true."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_integer(name: str, value: SupportsIndex, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not low <= number <= high:
        raise ValueError(f"{name} is {number}, but must be {low} to {high}")
    return number


def as_triple(
    name: str, values: Iterable[SupportsIndex], low: int, high: int
) -> tuple[int, int, int]:
    """Returns `values` as three integers, each from `low` to `high`."""
    try:
        x, y, z = map(operator.index, values)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be three integers, not {values!r}") from None
    if min(x, y, z) < low or max(x, y, z) > high:
        raise ValueError(f"{name} is {(x, y, z)}, but each number must be {low} to {high}")
    return x, y, z


def as_chunk_ids(name: str, cells: NDArray[Any]) -> NDArray[Any]:
    """Returns a chunk's ids as an array of `uint8` or `uint16` that the native module can read."""
    return _as_native_array(name, cells, UINT8 if cells.itemsize == 1 else UINT16)


def as_light(light: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    """Returns `light` as an array of bytes, after checking that it has its chunk's `shape`."""
    levels = as_cells("light", light)
    if levels.shape != shape:
        raise ValueError(f"the light's shape is {levels.shape}, but the chunk's is {shape}")
    return _as_native_array("light", levels, UINT8)


def with_same_layout(ids: NDArray[Any], levels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns a chunk's ids and light, copied if need be so that they have one memory layout."""
    if ids.strides == tuple(ids.itemsize * stride for stride in levels.strides):
        return ids, levels
    copy = np.empty_like(ids, UINT8)
    copy[...] = levels
    # The copy has the ids' order of axes and no gaps, so ids that have gaps must be copied too.
    axes = zip(ids.shape, ids.strides, copy.strides, strict=True)
    if any(side > 1 and stride != ids.itemsize * step for side, stride, step in axes):
        ids = ids.copy("K")
    return ids, copy


def _as_native_array(name: str, cells: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Returns `cells`, or a copy if the native module could not read them as `dtype`."""
    if cells.dtype != dtype:
        check_range(name, int(cells.min()), int(cells.max()), dtype)
    elif cells.flags.forc and cells.flags.aligned:
        return cells
    elif cells.flags.aligned:
        # A view with gaps is readable if its strides are positive and its elements do not overlap.
        axes = sorted(zip(cells.strides, cells.shape, strict=True))
        (inner, width), (middle, height), (outer, _) = axes
        if inner > 0 and middle >= inner * width and outer >= middle * height:
            return cells
    return cells.astype(dtype)
