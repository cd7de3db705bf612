// Samples the light volume, the flood-filled voxel light that `src/light` computes: 4×4×4 bricks
// round the camera, each of 64³ texels with its padding. A texel has lamp light in red, green and
// blue, and sky light in alpha. Alpha is 0 in a solid, an even number in a bulky block such as a
// slab, and otherwise an odd number.

@group(0) @binding(4) var volume: texture_3d<u32>;

// The states of a brick. Any other value means that the brick has no lamp light, and is the level
// of sky light in all of its voxels.
const BRICK_UNKNOWN = 0u;
const BRICK_STORED = 256u;

struct VolumeLight {
    lamps: vec3f,
    sky: f32,
    // The confidence in this sample: 1 well inside the light volume, and 0 where the light is
    // unknown.
    confidence: f32,
}

fn light_texel(at: vec3i) -> vec4f {
    return unpack4x8unorm(textureLoad(volume, at, 0).x);
}

// Smooth lighting: blends the four voxels in front of a face that are nearest to the point. Solid
// voxels do not count, and nor does the diagonal voxel if both voxels beside it are solid, so no
// light leaks through a wall.
fn sample_light_volume(surface: SurfacePoint) -> VolumeLight {
    if !LIGHT || !LIGHT_VOLUME {
        return VolumeLight(vec3f(0.0), 0.0, 0.0);
    }
    // Quads are expanded a little, so a point may be just past a corner: step towards the eye,
    // where there is air. A patch (a face of a block that is not an opaque cube) may lie anywhere
    // in its cell, and takes that cell's light unless it lies on the cell's border and faces
    // outwards.
    let lift = select(f32(1u << surface.shift.y) - 0.5, 0.03, surface.block == BLOCK_PATCH);
    let front = surface.position - surface.ray * min(view.pixel * surface.distance + 0.002, 0.25) + surface.normal * lift;
    let within = clamp(front - frame.volume, vec3f(0.0), vec3f(247.99));
    let place = vec3u(within) / 62u;
    let brick = frame.bricks[place.x + 4u * place.y + 16u * place.z];
    let own = vec3i(brick.xyz + vec3u(within) - 62u * place + 1u);

    let off_centre = bitvox_to_xyz(surface.face, fract(within) - 0.5).xy;
    let towards = select(vec2f(-1.0), vec2f(1.0), off_centre > vec2f(0.0));
    let u = vec3i(bitvox_to_xyz(surface.face, vec3f(towards.x, 0.0, 0.0)));
    let v = vec3i(bitvox_to_xyz(surface.face, vec3f(0.0, towards.y, 0.0)));
    let texels = mat4x4f(light_texel(own), light_texel(own + u), light_texel(own + v), light_texel(own + u + v));
    var open = saturate(1e3 * vec4f(texels[0].a, texels[1].a, texels[2].a, texels[3].a));
    if BLOCKS {
        // A slab in a roof is lit by the sky, and that light must not leak onto the wall under the
        // slab.
        let is_odd = vec4u(vec4f(texels[0].a, texels[1].a, texels[2].a, texels[3].a) * 255.0 + 0.5) & vec4u(1u);
        open *= vec4f(is_odd | vec4u(1u - is_odd.x));
    }
    open.w *= max(open.y, open.z);
    let t = abs(off_centre);
    let weights = open * vec4f(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4f(1.0 - t.y, 1.0 - t.y, t.y, t.y);
    var level = texels * weights / max(dot(weights, vec4f(1.0)), 1e-4);
    var confidence = open.x;
    if brick.w != BRICK_STORED {
        level = vec4f(0.0, 0.0, 0.0, f32(brick.w) / 255.0);
        confidence = f32(brick.w != BRICK_UNKNOWN);
    }
    let out = abs(front - frame.lit.xyz);
    confidence *= saturate((frame.lit.w - max(out.x, max(out.y, out.z))) / 16.0);
    // Light levels fall linearly with distance. A lamp's brightness halves six times from the top
    // level to 0.
    return VolumeLight(confidence * 0.085 * (exp2(6.0 * level.rgb) - 1.0), level.a * level.a * (2.0 - level.a), confidence);
}
