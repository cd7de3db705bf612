"""Times a closed mesh for each label of a segmentation, against zmesh. They take turns.

Usage: python benches/labels.py [SIDE…]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import zmesh
from numpy.typing import NDArray
from scipy.spatial import KDTree

import bitvox

LABELS = 600
ROUNDS = 5


def segmentation(side: int) -> NDArray[np.uint32]:
    """Fills a cube with the Voronoi cells of some random points."""
    tree = KDTree(np.random.default_rng(1).uniform(0, side, (LABELS, 3)))
    y, z = np.indices((side, side)).reshape(2, -1)
    layers = [tree.query(np.stack([np.full_like(y, x), y, z], 1))[1] for x in range(side)]
    return (1 + np.reshape(layers, (side,) * 3)).astype(np.uint32)


def ours(cells: NDArray[Any]) -> int:
    return sum(len(mesh.indices) for mesh in bitvox.mesh_labels(cells).values())


def with_zmesh(padded: NDArray[Any]) -> int:
    mesher = zmesh.Mesher((1, 1, 1))
    mesher.mesh(padded, preserve_order=False)
    return sum(len(mesher.get(label).faces) for label in mesher.ids())


def race(side: int) -> None:
    cells = segmentation(side)
    jobs: dict[str, Callable[[], int]] = {
        "bitvox": partial(ours, cells),
        "zmesh, C order": partial(with_zmesh, np.pad(cells, 1)),
        "zmesh, Fortran order": partial(with_zmesh, np.asfortranarray(np.pad(cells, 1))),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    triangles = {}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.perf_counter()
            triangles[name] = job()
            times[name].append(time.perf_counter() - start)
    print(f"\n{f'{side}³':24}{'ms':>8}{'ratio':>8}{'triangles':>11}")
    for name in jobs:
        ratio = statistics.median(np.divide(times[name], times["bitvox"]))
        milliseconds = 1e3 * statistics.median(times[name])
        print(f"{name:24}{milliseconds:8.0f}{ratio:8.1f}{triangles[name]:11}")


if __name__ == "__main__":
    for side in sys.argv[1:] or ["128", "512"]:
        race(int(side))
