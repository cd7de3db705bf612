// Occlusion culling, in two phases so that nothing pops in. `src/render/culler.rs` runs it.
//
// 1. The draws that were visible when last tested are drawn.
// 2. `first_tier` and `next_tier` make a pyramid of the farthest depth in each texel.
// 3. `judge` tests every group against it, and those that were missed are drawn.

struct Culling {
    view_projection: mat4x4f,
    size: vec2u,
    // Of candidates.
    count: u32,
}

struct Candidate {
    low: vec3f,
    // The command that draws it.
    draw: u32,
    high: vec3f,
}

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

@group(0) @binding(0) var<uniform> culling: Culling;
@group(0) @binding(1) var<storage, read> candidates: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(3) var<storage, read_write> verdicts: array<u32>;
@group(0) @binding(4) var<storage, read_write> pyramid: array<f32>;
// OpenGL loads from depth only as from floats.
@group(0) @binding(5) var depth: texture_2d<f32>;

// A texel of the first tier is 4×4 pixels, and one of each next tier 4×4 texels.
const TIERS = 4u;
override TIER: u32 = 0;

fn tier_size(tier: u32) -> vec2u {
    return ((culling.size - 1u) >> vec2u(2u * tier + 2u)) + 1u;
}

fn tier_start(tier: u32) -> u32 {
    let area = vec3u(tier_size(0u).x * tier_size(0u).y, tier_size(1u).x * tier_size(1u).y, tier_size(2u).x * tier_size(2u).y);
    return dot(area, vec3u(vec3u(tier) > vec3u(0u, 1u, 2u)));
}

// Depth is reversed, so the least is the farthest.
@compute @workgroup_size(8, 8)
fn first_tier(@builtin(global_invocation_id) id: vec3u) {
    var farthest = 1.0;
    for (var y = 0u; y < 4u; y++) {
        let row = min(4u * id.y + y, culling.size.y - 1u);
        let x = min(4u * id.x + vec4u(0u, 1u, 2u, 3u), vec4u(culling.size.x - 1u));
        let left = min(textureLoad(depth, vec2u(x.x, row), 0).r, textureLoad(depth, vec2u(x.y, row), 0).r);
        let right = min(textureLoad(depth, vec2u(x.z, row), 0).r, textureLoad(depth, vec2u(x.w, row), 0).r);
        farthest = min(farthest, min(left, right));
    }
    if all(id.xy < tier_size(0u)) {
        pyramid[id.x + id.y * tier_size(0u).x] = farthest;
    }
}

// Whether everything drawn in a rectangle of texels is nearer than `limit`, and if so the farthest.
// Otherwise the result is some depth that is not.
fn farthest_in(tier: u32, low: vec2u, high: vec2u, limit: f32) -> f32 {
    let start = tier_start(tier);
    let width = tier_size(tier).x;
    var farthest = 1.0;
    for (var y = low.y; y <= high.y && farthest > limit; y++) {
        for (var x = low.x; x <= high.x; x++) {
            farthest = min(farthest, pyramid[start + x + y * width]);
        }
    }
    return farthest;
}

@compute @workgroup_size(8, 8)
fn next_tier(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < tier_size(TIER)) {
        let last = min(4u * id.xy + 3u, tier_size(TIER - 1u) - 1u);
        pyramid[tier_start(TIER) + id.x + id.y * tier_size(TIER).x] = farthest_in(TIER - 1u, 4u * id.xy, last, 0.0);
    }
}

fn is_hidden(box: Candidate) -> bool {
    var low = vec2f(1.0);
    var high = vec2f(-1.0);
    var nearest = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let point = select(box.low, box.high, (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u(0u));
        let clip = culling.view_projection * vec4f(point, 1.0);
        // A corner behind the camera has no place in the picture: count it as very near.
        let inside = clip.xyz / max(clip.w, 1e-6);
        low = min(low, inside.xy);
        high = max(high, inside.xy);
        nearest = max(nearest, inside.z);
    }
    // A pixel and a hundredth of the distance allow for rounding, and for quads being grown.
    let size = vec2f(culling.size);
    let first = vec2u(clamp((vec2f(low.x, -high.y) + 1.0) * 0.5 * size - 1.0, vec2f(0.0), size - 1.0));
    let last = vec2u(clamp((vec2f(high.x, -low.y) + 1.0) * 0.5 * size + 1.0, vec2f(0.0), size - 1.0));
    // The finest tier at which the box is within about 16 texels a side.
    let extent = max(last.x - first.x, last.y - first.y);
    let tier = min(firstLeadingBit((extent >> 4u) | 1u) / 2u, TIERS - 1u);
    let shift = vec2u(2u * tier + 2u);
    return farthest_in(tier, first >> shift, last >> shift, 1.01 * nearest) > 1.01 * nearest;
}

// A draw of the second phase starts with no instance, and gets one if any of its groups shows.
@compute @workgroup_size(64)
fn judge(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= culling.count {
        return;
    }
    let box = candidates[id.x];
    let hidden = is_hidden(box);
    verdicts[id.x] = u32(hidden);
    if !hidden {
        draws[box.draw].instance_count = 1u;
    }
}
