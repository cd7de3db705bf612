"""Times bitvox and three other meshers on 62³ terrain, from an array to arrays.

Each peer runs in every way that might be its quickest, with no smoothing, and with its array
already in the form that it likes. The contenders take turns, each with all 16 terrains.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyvista
import sparsecubes
import zmesh
from numpy.typing import NDArray
from terrain import hills

import bitvox

Cells = NDArray[Any]
# A job returns how many triangles it made.
Job = Callable[[], int]
ROUNDS = 15


def ours(cells: Cells, ao: bool = False) -> Job:
    return lambda: len(bitvox.mesh(cells, ao=ao).indices)


def with_sparse_cubes(cells: Cells, simplify: bool) -> Job:
    voxels = np.argwhere(cells).astype(np.int32)
    return lambda: len(sparsecubes.culled_faces(voxels, simplify=simplify).faces)


def with_zmesh(cells: Cells, order: Any) -> Job:  # noqa: ANN401
    padded, mesher = np.array(np.pad(cells, 1), order=order), zmesh.Mesher((1, 1, 1))

    def job() -> int:
        mesher.mesh(padded, preserve_order=False)
        return sum(len(mesher.get(label).faces) for label in mesher.ids())

    return job


def with_pyvista(cells: Cells, is_blocky: bool) -> Job:
    padded = np.pad(cells, 1).ravel(order="F")

    def job() -> int:
        grid = pyvista.ImageData(dimensions=[side + 2 for side in cells.shape])
        grid.point_data["ids"] = padded
        if is_blocky:
            mesh = grid.contour_labels("strict_external", smoothing=False, pad_background=False)
        else:
            mesh = grid.contour([0.5], method="flying_edges", compute_scalars=False)
        _, faces = mesh.points, mesh.regular_faces
        return int(len(faces) * (faces.shape[1] - 2))

    return job


CONTENDERS: dict[str, Callable[[Cells], Job]] = {
    "bitvox": ours,
    "bitvox, with occlusion": partial(ours, ao=True),
    "bitvox, int64": lambda cells: ours(cells.astype(np.int64)),
    "sparse-cubes, culled": partial(with_sparse_cubes, simplify=False),
    "sparse-cubes, greedy": partial(with_sparse_cubes, simplify=True),
    "zmesh, C order": partial(with_zmesh, order="C"),
    "zmesh, Fortran order": partial(with_zmesh, order="F"),
    "pyvista, contour_labels": partial(with_pyvista, is_blocky=True),
    "pyvista, flying_edges": partial(with_pyvista, is_blocky=False),
}


def race(title: str, terrains: list[Cells]) -> None:
    jobs = {name: [*map(prepare, terrains)] for name, prepare in CONTENDERS.items()}
    triangles = {name: statistics.mean(job() for job in jobs[name]) for name in jobs}
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name in jobs:
            start = time.perf_counter()
            for job in jobs[name]:
                job()
            times[name].append((time.perf_counter() - start) / len(terrains))
    print(f"\n{title:28}{'ms':>8}{'ratio':>8}{'triangles':>11}")
    for name in jobs:
        ratio = statistics.median(np.divide(times[name], times["bitvox"]))
        milliseconds = 1e3 * statistics.median(times[name])
        print(f"{name:28}{milliseconds:8.3f}{ratio:8.1f}{triangles[name]:11.0f}")


if __name__ == "__main__":
    lands = [hills(62, seed) for seed in range(16)]
    race("Three ids", [*lands])
    race("One id", [np.minimum(land, 1) for land in lands])
