"""Renders one picture with Blender's Cycles. It runs in Blender, or in a Python that has `bpy`.

Its last argument is a job as JSON, which `compare.py` describes. It saves linear RGB as a `.npy`
file, with the top row first, and prints the seconds that each render took.
"""

import json
import math
import sys
import time
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

vars(np).setdefault("bool", bool)  # The glTF importer of Blender 3.4 needs it.


def direction(yaw: float, pitch: float) -> Vector:
    """The direction of bitvox's `--look`, in Blender's axes, which have z up."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return Vector(
        (math.sin(yaw) * math.cos(pitch), math.cos(yaw) * math.cos(pitch), math.sin(pitch))
    )


def match_material(material: bpy.types.Material) -> None:
    """Makes an imported material scatter light as bitvox's does."""
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.distribution = "GGX"
    inputs = shader.inputs
    if material.name.removeprefix("glass_").isdigit():
        glass = tree.nodes.new("ShaderNodeBsdfGlass")
        glass.inputs["IOR"].default_value = 1.5
        glass.inputs["Roughness"].default_value = 0
        output = next(node for node in tree.nodes if node.type == "OUTPUT_MATERIAL")
        tree.links.new(glass.outputs[0], output.inputs["Surface"])
    elif inputs["Metallic"].default_value == 0:
        (inputs.get("Specular IOR Level") or inputs["Specular"]).default_value = 0
        # Blender 3's diffuse lobe is nearest to Lambert's at this roughness.
        inputs["Roughness"].default_value = 0.5


def set_up(job: dict[str, Any]) -> bpy.types.Scene:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=job["mesh"])
    for material in bpy.data.materials:
        match_material(material)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    if bpy.app.version < (5,):
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*job["sky"], 1)
    if job["sun"]:
        bpy.ops.object.light_add(type="SUN")
        sun = bpy.context.object
        sun.data.energy, sun.data.angle = 1.7 * math.pi, 0.035
        sun.rotation_euler = (-direction(180, 54)).to_track_quat("-Z", "Y").to_euler()

    x, y, z = job["position"]
    bpy.ops.object.camera_add(location=(x, -z, y))
    scene.camera = bpy.context.object
    scene.camera.rotation_euler = direction(*job["look"]).to_track_quat("-Z", "Y").to_euler()
    lens = scene.camera.data
    lens.sensor_fit, lens.angle_y, lens.clip_end = "VERTICAL", math.radians(job["fov"]), 1e5

    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = job["size"]
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.use_persistent_data = True
    cycles = scene.cycles
    cycles.use_adaptive_sampling, cycles.use_denoising = False, job["denoise"]
    cycles.pixel_filter_type, cycles.sample_clamp_indirect, cycles.blur_glossy = "BOX", 0, 0
    for kind in ["max", "diffuse", "glossy", "transmission"]:
        setattr(cycles, f"{kind}_bounces", job["bounces"])
    cycles.transparent_max_bounces = 64
    cycles.seed = job["seed"]
    return scene


def main() -> None:
    job = json.loads(sys.argv[-1])
    scene = set_up(job)
    seconds = []
    for samples in job["samples"]:
        scene.cycles.samples, scene.render.filepath = samples, job["output"] + ".exr"
        start = time.perf_counter()
        bpy.ops.render.render(write_still=True)
        seconds.append(time.perf_counter() - start)
    width, height = job["size"]
    pixels = np.array(bpy.data.images.load(job["output"] + ".exr").pixels, np.float32)
    np.save(job["output"], pixels.reshape(height, width, 4)[::-1, :, :3])
    print("seconds:", json.dumps(seconds))


main()
