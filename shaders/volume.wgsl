// Reads the light volume, which `src/light` fills: 4×4×4 bricks round the camera, each of
// 64³ texels with its padding. A texel has lamp light in red, green and blue, and sky light in
// alpha, which is 0 in a solid, even in a bulky block such as a slab, and otherwise odd.

@group(0) @binding(4) var volume: texture_3d<u32>;

// What a brick holds. Any other value is the sky light of every voxel, with no lamp.
const BRICK_UNKNOWN = 0u;
const BRICK_STORED = 256u;

struct Local {
    lamps: vec3f,
    sky: f32,
    // 1 well inside the volume, and 0 where it knows nothing.
    trust: f32,
}

fn texel(at: vec3i) -> vec4f {
    return unpack4x8unorm(textureLoad(volume, at, 0).x);
}

// Blends the four voxels in front of a face that are nearest to a point of it. Solid ones do not
// count, and nor does one that is reached only across an edge, so nothing leaks through a wall.
fn local_light(at: Spot) -> Local {
    if !LIGHT || !NEAR {
        return Local(vec3f(0.0), 0.0, 0.0);
    }
    // Quads are grown a little, so a point may be just past a corner. The way to the eye is open.
    // A patch may lie anywhere in its cell, and takes that cell's light unless it looks out of it.
    let lift = select(f32(1u << at.shift.y) - 0.5, 0.03, at.block == BLOCK_PAINTED);
    let front = at.position - at.ray * min(shot.pixel * at.distance + 0.002, 0.25) + at.normal * lift;
    let within = clamp(front - frame.volume, vec3f(0.0), vec3f(247.99));
    let place = vec3u(within) / 62u;
    let brick = frame.bricks[place.x + 4u * place.y + 16u * place.z];
    let own = vec3i(brick.xyz + vec3u(within) - 62u * place + 1u);

    let off_centre = to_xyz(at.face, fract(within) - 0.5).xy;
    let towards = select(vec2f(-1.0), vec2f(1.0), off_centre > vec2f(0.0));
    let u = vec3i(to_xyz(at.face, vec3f(towards.x, 0.0, 0.0)));
    let v = vec3i(to_xyz(at.face, vec3f(0.0, towards.y, 0.0)));
    let four = mat4x4f(texel(own), texel(own + u), texel(own + v), texel(own + u + v));
    var open = saturate(1e3 * vec4f(four[0].a, four[1].a, four[2].a, four[3].a));
    if BLOCKS {
        // A slab in a roof has the sky's light, and must not give it to the wall under it.
        let is_odd = vec4u(vec4f(four[0].a, four[1].a, four[2].a, four[3].a) * 255.0 + 0.5) & vec4u(1u);
        open *= vec4f(is_odd | vec4u(1u - is_odd.x));
    }
    open.w *= max(open.y, open.z);
    let t = abs(off_centre);
    let weights = open * vec4f(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4f(1.0 - t.y, 1.0 - t.y, t.y, t.y);
    var level = four * weights / max(dot(weights, vec4f(1.0)), 1e-4);
    var trust = open.x;
    if brick.w != BRICK_STORED {
        level = vec4f(0.0, 0.0, 0.0, f32(brick.w) / 255.0);
        trust = f32(brick.w != BRICK_UNKNOWN);
    }
    let out = abs(front - frame.lit.xyz);
    trust *= saturate((frame.lit.w - max(out.x, max(out.y, out.z))) / 16.0);
    // Levels fall evenly with distance. A lamp's light halves six times on the way.
    return Local(trust * 0.085 * (exp2(6.0 * level.rgb) - 1.0), level.a * level.a * (2.0 - level.a), trust);
}
