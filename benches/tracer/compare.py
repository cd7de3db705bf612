"""Compares the path tracer with Blender's Cycles, on the same cores. They take turns.

Usage: python compare.py pictures            converged diffuse, metal and glass scenes
       python compare.py speed WORLD         samples a second, as cubes and with shapes
       python compare.py error SCENE X,Y,Z YAW,PITCH HOUR
                                             the time to the error of 64 denoised samples in Cycles

BITVOX is the program [target/release/bitvox]. Cycles comes from this Python's `bpy`, unless BLENDER
names a Blender program.
"""

import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
BITVOX = os.environ.get("BITVOX", HERE.parents[1] / "target/release/bitvox")
ROUNDS = 3
# The greatest difference between the means of two converged pictures.
TOLERANCE = 0.03

Picture = NDArray[np.float32]


@dataclass(frozen=True)
class Shot:
    """A picture that both renderers can make. With no `hour`, the light is an even white sky."""

    scene: Path
    position: list[float]
    look: list[float]
    size: tuple[int, int]
    bounces: int
    fov: float = 60
    hour: float | None = None
    denoise: bool = False


def run(*command: object) -> str:
    return subprocess.run(
        [*map(str, command)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def scene_arguments(scene: Path) -> list[object]:
    return [scene] if scene.suffix == ".vox" else [scene, "--pack=none"]


def with_bitvox(shot: Shot, samples: int) -> tuple[Picture, float]:
    """Returns the linear picture, and the seconds that the whole command took."""
    flags = [f"--position={','.join(map(str, shot.position))}", f"--fov={shot.fov}"]
    flags += [f"--look={shot.look[0]},{shot.look[1]}", f"--size={shot.size[0]}x{shot.size[1]}"]
    flags += [f"--samples={samples}", f"--bounces={shot.bounces}", "--trace"]
    flags += ["--sky=ffffff" if shot.hour is None else f"--time={shot.hour}"]
    flags += [] if shot.denoise else ["--no-denoise"]
    start = time.perf_counter()
    run(BITVOX, "screenshot", "ours.hdr", *scene_arguments(shot.scene), *flags)
    seconds = time.perf_counter() - start
    width, height = shot.size
    rgbe = np.fromfile("ours.hdr", np.uint8)[-4 * width * height :].reshape(height, width, 4)
    return np.ldexp(rgbe[..., :3].astype(np.float32), rgbe[..., 3:].astype(int) - 136), seconds


def with_cycles(shot: Shot, *samples: int) -> tuple[Picture, list[float], float]:
    """Returns the last picture, the seconds of each render, and those from the file to the end."""
    start = time.perf_counter()
    export = ["mesh", *scene_arguments(shot.scene), "-o", "scene.glb", "--no-ao", "--json"]
    corner = json.loads(run(BITVOX, *export))["bounds"][0]
    is_day = shot.hour is not None and 6 < shot.hour < 18
    job = vars(shot) | {
        "scene": None,
        "mesh": "scene.glb",
        "position": np.subtract(shot.position, corner).tolist(),
        "sky": [1] * 3 if shot.hour is None else [0.3, 0.42, 0.66] if is_day else [0.01] * 3,
        "sun": is_day,
        "samples": samples,
        "seed": samples[-1],
        "output": str(Path("theirs.npy").absolute()),
    }
    blender = [os.environ.get("BLENDER"), "--background", "--factory-startup", "--python"]
    program = blender if "BLENDER" in os.environ else [sys.executable]
    printed = run(*program, HERE / "in_blender.py", "--", json.dumps(job))
    seconds = json.loads(printed.split("seconds:")[1].splitlines()[0])
    return np.load("theirs.npy"), seconds, time.perf_counter() - start


def write_vox(path: Path, colour: bytes, material: dict[str, str]) -> None:
    """Writes a stepped arch of one material, a little above a floor of red and white squares."""

    def section(name: bytes, contents: bytes) -> bytes:
        return name + struct.pack("<ii", len(contents), 0) + contents

    x, y, z = np.indices((24, 24, 14))
    ids = np.where(z == 0, 1 + (x // 4 + y // 4) % 2, 0)
    is_inside = (abs(x - 11.5) + z < 15) & (abs(y - 11.5) < 6) & (z > 1)
    ids[is_inside & ((abs(x - 11.5) > 3) | (z > 6))] = 3
    voxels = np.column_stack([np.argwhere(ids), ids[ids > 0]]).astype(np.uint8)
    texts = [text.encode() for pair in material.items() for text in pair]
    properties = b"".join(struct.pack("<i", len(text)) + text for text in texts)
    body = section(b"SIZE", struct.pack("<3i", *ids.shape))
    body += section(b"XYZI", struct.pack("<i", len(voxels)) + voxels.tobytes())
    body += section(b"RGBA", (b"\xc8\x32\x28\xff\xe6\xe6\xe6\xff" + colour).ljust(1024, b"\xff"))
    body += section(b"MATL", struct.pack("<ii", 3, len(material)) + properties)
    path.write_bytes(b"VOX " + struct.pack("<i4sii", 200, b"MAIN", 0, len(body)) + body)


def compare_pictures() -> None:
    print(f"{'':10}{'difference of the means':>26}{'mean difference of 4x4 blocks':>32}")
    worst = 0.0
    for name, colour, material in [
        ("diffuse", b"\x5a\xaa\xdc", {"_type": "_diffuse"}),
        ("metal", b"\xf0\xc8\x78", {"_type": "_metal", "_metal": "1", "_rough": "0.35"}),
        ("glass", b"\xff\xff\xff", {"_type": "_glass", "_trans": "0.9", "_rough": "0"}),
    ]:
        write_vox(Path(f"{name}.vox"), colour, material)
        shot = Shot(Path(f"{name}.vox"), [-2, 19, 32], [35, -34], (128, 96), 100, fov=35)
        ours, theirs = with_bitvox(shot, 256)[0], with_cycles(shot, 256)[0]
        # The sky is alike in any case, so it does not count.
        is_scene = np.any(abs(theirs - 1) > 1e-3, axis=2)
        of_means = float(np.abs(ours[is_scene].mean(0) / theirs[is_scene].mean(0) - 1).max())
        blocks = (ours - theirs).reshape(24, 4, 32, 4, 3).mean((1, 3))
        print(f"{name:10}{of_means:26.2%}{np.abs(blocks).mean() / theirs[is_scene].mean():32.2%}")
        worst = max(worst, of_means)
    if worst > TOLERANCE:
        sys.exit(f"the means differ by more than {TOLERANCE:.0%}")


def compare_speed(world: Path) -> None:
    """The time of one sample is taken off that of many, which leaves out loading and compiling."""
    cubes = Path("cubes.vox")
    bounds = json.loads(run(BITVOX, "mesh", *scene_arguments(world), "-o", cubes, "--json"))[
        "bounds"
    ]
    # Without their materials, all cubes are matte.
    cubes.write_bytes(cubes.read_bytes().replace(b"MATL", b"NONE"))
    size = np.ptp(bounds, axis=0) + 1
    shot = Shot(cubes, (size * [0.25, 0.9, 0.95]).tolist(), [30, -40], (480, 270), 4)
    shapes = replace(shot, scene=world, position=np.add(shot.position, bounds[0]).tolist())
    print(f"{'million samples a second':28}{'bitvox':>8}{'Cycles':>8}{'ratio':>8}")
    for name, timed, samples in [("cubes", shot, 48), ("shapes and textures", shapes, 24)]:
        ours, theirs = [], []
        with_bitvox(timed, 1)
        for _ in range(ROUNDS):
            ours.append(with_bitvox(timed, 1 + samples)[1] - with_bitvox(timed, 1)[1])
            _, (_, one, many), _ = with_cycles(timed, 1, 1, 1 + samples)
            theirs.append(many - one)
        own, other = (480 * 270 * samples / 1e6 / statistics.median(it) for it in (ours, theirs))
        print(f"{name:28}{own:8.2f}{other:8.2f}{statistics.median(np.divide(theirs, ours)):8.2f}")


def error(picture: Picture, reference: Picture) -> float:
    """The RMS difference of two pictures as they would be shown, at the reference's exposure."""
    light = np.maximum([picture, reference], 0) * 0.25 / np.median(reference.mean(2))
    shown = (light / (1 + light)) ** (1 / 2.2)
    return float(np.sqrt(np.mean((shown[0] - shown[1]) ** 2)))


def compare_error(scene: Path, position: str, look: str, hour: str) -> None:
    """The two have different lamps and skies, so each is measured against its own reference."""
    place, angles = ([*map(float, text.split(","))] for text in (position, look))
    shot = Shot(scene, place, angles, (320, 180), 4, hour=float(hour), denoise=True)
    picture, _, their_time = with_cycles(shot, 64)
    their_error = error(picture, with_cycles(shot, 512)[0])
    print(f"Cycles    64 samples {their_time:6.1f} s  error {their_error:.4f}")
    # These samples include those that are tested. Not denoising them keeps that from flattering us.
    reference = with_bitvox(replace(shot, denoise=False), 1024)[0]
    for samples in [8, 16, 32, 64, 128, 192, 256]:
        picture, seconds = with_bitvox(shot, samples)
        own_error = error(picture, reference)
        print(f"bitvox {samples:5} samples {seconds:6.1f} s  error {own_error:.4f}")
        if own_error <= their_error:
            print(f"bitvox takes {seconds / their_time:.2f} times as long")
            return
    print("bitvox does not reach that error")


def main() -> None:
    arguments = sys.argv[1:]
    scene = Path(*arguments[1:2]).absolute()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        match arguments:
            case ["pictures"]:
                compare_pictures()
            case ["speed", _]:
                compare_speed(scene)
            case ["error", _, position, look, hour]:
                compare_error(scene, position, look, hour)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
