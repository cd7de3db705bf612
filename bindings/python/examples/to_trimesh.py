"""A ball of voxels, as a trimesh."""

import numpy as np
import trimesh

import bitvox

ball = np.linalg.norm(np.indices((100, 100, 100)) - 49.5, axis=0) < 50
m = bitvox.mesh(ball, watertight=True)
solid = trimesh.Trimesh(m.positions, m.indices)

print(f"{ball.sum()} voxels, and a volume of {solid.volume:.0f}")
