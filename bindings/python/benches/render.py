"""Times a picture of a 128³ array against pyvista off screen, on the same adapter. They take turns.

Usage: python benches/render.py [FOLDER for the pictures]

pyvista needs OpenGL: EGL, or a display such as `xvfb-run` gives.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyvista
from labels import segmentation
from numpy.typing import NDArray

import bitvox

SIDE = 128
SIZE = (640, 360)
ROUNDS = 9

Picture = NDArray[np.uint8]


def arrays() -> dict[str, NDArray[Any]]:
    x, y, z = np.indices((SIDE,) * 3) - SIDE / 2
    ball = x * x + y * y + z * z < (SIDE / 2) ** 2
    waves = (
        np.sin(x / 5) * np.cos(y / 5)
        + np.sin(y / 5) * np.cos(z / 5)
        + np.sin(z / 5) * np.cos(x / 5)
    )
    return {
        "a ball of labels": segmentation(SIDE) * ball,
        "a gyroid": (np.abs(waves) < 0.3).astype(np.uint8),
    }


def plot(cells: NDArray[Any]) -> Any:  # noqa: ANN401
    """A plotter with the array's voxels. `contour_labels` is pyvista's fastest way to those."""
    grid = pyvista.ImageData(dimensions=cells.shape)
    grid.point_data["labels"] = cells.ravel(order="F")
    surface = grid.contour_labels(smoothing=False)
    plotter = pyvista.Plotter(off_screen=True, window_size=SIZE)
    plotter.add_mesh(surface, show_scalar_bar=False)
    return plotter


def pyvista_new(cells: NDArray[Any], turn: int) -> Picture:
    plotter = plot(cells)
    picture = pyvista_again(plotter, turn)
    plotter.close()
    return picture


def pyvista_again(plotter: Any, turn: int) -> Picture:  # noqa: ANN401
    plotter.camera.azimuth = 7 * turn
    plotter.render()
    picture: Picture = plotter.screenshot(return_img=True)
    return picture


def bitvox_new(cells: NDArray[Any], turn: int) -> Picture:
    return bitvox_again(bitvox.Scene(cells), turn)


def bitvox_again(scene: bitvox.Scene, turn: int) -> Picture:
    return scene.render(size=SIZE, look=(45 + 7 * turn, -30))


def race(title: str, ours: Callable[[int], Picture], theirs: Callable[[int], Picture]) -> None:
    times: list[list[float]] = [[], []]
    for turn in range(1 + ROUNDS):
        for name, job, taken in zip(["bitvox", "pyvista"], [ours, theirs], times, strict=True):
            start = time.perf_counter()
            picture = job(turn)
            # The first picture opens a device and compiles its shaders.
            if turn > 0:
                taken.append(time.perf_counter() - start)
            elif sys.argv[1:]:
                np.save(Path(sys.argv[1], f"{title}, {name}.npy"), picture)
    own, other = (1e3 * statistics.median(taken) for taken in times)
    ratio = statistics.median(np.divide(times[1], times[0]))
    print(f"{title:40}{own:10.0f}{other:12.0f}{ratio:8.1f}")


if __name__ == "__main__":
    print(f"{'':40}{'bitvox ms':>10}{'pyvista ms':>12}{'ratio':>8}")
    for name, cells in arrays().items():
        race(f"{name}, from the array", partial(bitvox_new, cells), partial(pyvista_new, cells))
        scene = bitvox.Scene(cells)
        race(
            f"{name}, a new view", partial(bitvox_again, scene), partial(pyvista_again, plot(cells))
        )
