// Hi-Z occlusion culling of single quads. The Hi-Z pyramid holds the farthest depth in ever larger
// blocks of pixels, and a quad that is behind that depth everywhere is hidden. Quads are drawn in
// two phases (steps 1 and 3), so that nothing pops in:
//
// 1. Draw the quads that the last frame's pyramid does not hide from the last frame's camera.
// 2. Build a new pyramid from that depth, with `hi_z_from_depth` and `hi_z_downsample`.
// 3. Draw the remaining quads that the new pyramid does not hide.
//
// Each phase writes the indices of its quads in four steps, which keep the quads in order:
// `test_groups`, `test_quads` in the groups that pass, `count_quads` to find their places, and
// `write_indices`. `src/render/culling/occlusion_culling.rs` dispatches them.

// The uniforms of one dispatch.
struct Phase {
    // The projection of the view that the Hi-Z pyramid shows. That view has `size` pixels.
    projection: mat4x4f,
    // Add this to a candidate's box to make it relative to the camera. It is zero unless the camera
    // that is used for culling has been frozen.
    shift: vec3f,
    // The margin round each tested quad, in pixels.
    margin: f32,
    size: vec2u,
    // The range of spans to process: the first, and one past the last.
    spans: vec2u,
    candidates: u32,
    // The number of candidates that the first phase has tested already. It is 0 in the first phase.
    already_tested: u32,
    draws: u32,
}

// A group of quads that has passed frustum culling, with its bounding box.
struct Candidate {
    low: vec3f,
    quads: u32,
    high: vec3f,
    first_span: u32,
    // The origin and scale of the group's chunk, as in `Chunk`.
    origin: vec3i,
    scale: u32,
    first_vertex: u32,
    // The index of the draw command that draws the group.
    draw: u32,
}

// A span is a run of up to this many quads of one group. Its masks have one bit for each quad.
const SPAN_QUADS = 32u;

struct Span {
    candidate: u32,
    draw: u32,
    // Bit masks: `kept` has the quads to draw in this phase, and `done` those that the second phase
    // can skip.
    kept: u32,
    done: u32,
    // The position in the index buffer of the span's first kept quad, counted in quads.
    place: u32,
}

struct Spans {
    quads_drawn: atomic<u32>,
    all: array<Span>,
}

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

@group(2) @binding(11) var<uniform> phase: Phase;
@group(2) @binding(12) var<storage, read> candidates: array<Candidate>;
@group(2) @binding(13) var<storage, read_write> draws: array<Draw>;
@group(2) @binding(14) var<storage, read_write> spans: Spans;
// The output index buffer, with two 16-bit indices in each word.
@group(2) @binding(15) var<storage, read_write> indices: array<u32>;
// The Hi-Z pyramid. Its levels lie side by side in one texture.
@group(2) @binding(16) var hi_z: texture_storage_2d<r32float, read_write>;
// The depth buffer, bound as a float texture because OpenGL cannot load texels from a depth
// texture.
@group(2) @binding(10) var depth_buffer: texture_2d<f32>;

// A texel of the first Hi-Z level covers 4×2 pixels, since distant land is seen in flat strips. A
// texel of each further level covers 4×4 texels of the level before.
const HI_Z_LEVELS = 3u;
override HI_Z_LEVEL: u32 = 0;

fn hi_z_shift(level: u32) -> vec2u {
    return vec2u(2u, 1u) + 2u * level;
}

fn hi_z_size(level: u32) -> vec2u {
    return ((phase.size - 1u) >> hi_z_shift(level)) + 1u;
}

fn hi_z_origin(level: u32) -> vec2u {
    return vec2u(hi_z_size(0u).x * u32(level > 0u) + hi_z_size(1u).x * u32(level > 1u), 0u);
}

fn farthest_in_row(x: vec4u, row: u32) -> f32 {
    let left = min(textureLoad(depth_buffer, vec2u(x.x, row), 0).r, textureLoad(depth_buffer, vec2u(x.y, row), 0).r);
    return min(left, min(textureLoad(depth_buffer, vec2u(x.z, row), 0).r, textureLoad(depth_buffer, vec2u(x.w, row), 0).r));
}

// Builds the first Hi-Z level. Depth is reversed, so the smallest value is the farthest.
@compute @workgroup_size(32, 8)
fn hi_z_from_depth(@builtin(global_invocation_id) id: vec3u) {
    let x = min(4u * id.x + vec4u(0u, 1u, 2u, 3u), vec4u(phase.size.x - 1u));
    let y = min(2u * id.y + vec2u(0u, 1u), vec2u(phase.size.y - 1u));
    if all(id.xy < hi_z_size(0u)) {
        textureStore(hi_z, id.xy, vec4f(min(farthest_in_row(x, y.x), farthest_in_row(x, y.y))));
    }
}

// The farthest depth in a rectangle of Hi-Z texels. The search stops early at the first depth that
// is no nearer than `limit`, and returns that depth.
fn farthest_in(level: u32, low: vec2u, high: vec2u, limit: f32) -> f32 {
    let start = hi_z_origin(level);
    var farthest = 1.0;
    for (var at = low; at.y <= high.y && farthest > limit; at = select(vec2u(low.x, at.y + 1u), at + vec2u(1u, 0u), at.x < high.x)) {
        farthest = min(farthest, textureLoad(hi_z, start + at).r);
    }
    return farthest;
}

@compute @workgroup_size(32, 8)
fn hi_z_downsample(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < hi_z_size(HI_Z_LEVEL)) {
        let last = min(4u * id.xy + 3u, hi_z_size(HI_Z_LEVEL - 1u) - 1u);
        textureStore(hi_z, hi_z_origin(HI_Z_LEVEL) + id.xy, vec4f(farthest_in(HI_Z_LEVEL - 1u, 4u * id.xy, last, 0.0)));
    }
}

// The screen-space bounds of some points: a rectangle from −1 to 1, and their nearest depth.
struct ScreenBounds {
    low: vec2f,
    high: vec2f,
    nearest: f32,
}

const EMPTY_BOUNDS = ScreenBounds(vec2f(2.0), vec2f(-2.0), 0.0);

fn with_point(bounds: ScreenBounds, projection: mat4x4f, position: vec3f) -> ScreenBounds {
    let clip = projection * vec4f(position, 1.0);
    // A point behind the camera has no place on the screen, so count it as very near.
    let inside = vec3f(clip.x, -clip.y, clip.z) / max(clip.w, 1e-6);
    return ScreenBounds(min(bounds.low, inside.xy), max(bounds.high, inside.xy), max(bounds.nearest, inside.z));
}

fn quad_bounds(projection: mat4x4f, corners: mat4x3f) -> ScreenBounds {
    let half = with_point(with_point(EMPTY_BOUNDS, projection, corners[0]), projection, corners[1]);
    return with_point(with_point(half, projection, corners[2]), projection, corners[3]);
}

// How far a rasteriser's sub-pixel rounding may move a vertex, in pixels.
const ROUNDING = 0.04;

// The top left and bottom right corners of the rectangle of pixels whose centres `bounds` may
// cover, in an image of `size` pixels.
fn pixels_of(bounds: ScreenBounds, size: vec2f, margin: f32) -> mat2x2f {
    let first = ceil(max((bounds.low + 1.0) * 0.5 * size - 0.5 - margin, vec2f(0.0)));
    return mat2x2f(first, floor(min((bounds.high + 1.0) * 0.5 * size - 0.5 + margin, size - 1.0)));
}

fn covers_nothing(bounds: ScreenBounds, pixels: mat2x2f) -> bool {
    return any(pixels[0] > pixels[1]) && bounds.nearest < 1.0;
}

// Whether every pixel within `bounds` is covered by a surface nearer than `bounds.nearest`. The
// test uses the finest Hi-Z level at which the bounds are under `4 << effort` texels a side.
fn is_occluded(bounds: ScreenBounds, margin: f32, effort: u32) -> bool {
    let pixels = pixels_of(bounds, vec2f(phase.size), margin);
    let first = pixels[0];
    let last = pixels[1];
    if any(first > last) {
        return covers_nothing(bounds, pixels);
    }
    let extent = vec2u(last - first) >> hi_z_shift(0u);
    let level = min(firstLeadingBit((max(extent.x, extent.y) >> effort) | 1u) / 2u, HI_Z_LEVELS - 1u);
    let limit = bounds.nearest * (1.0005 + margin * frame.shot.pixel) + select(0.0, DEPTH_ERROR, COARSE_DEPTH);
    return farthest_in(level, vec2u(first) >> hi_z_shift(level), vec2u(last) >> hi_z_shift(level), limit) > limit;
}

@compute @workgroup_size(64)
fn test_groups(@builtin(global_invocation_id) id: vec3u) {
    if id.x + phase.already_tested == 0u {
        atomicStore(&spans.quads_drawn, 0u);
    }
    if id.x >= phase.candidates {
        return;
    }
    let group = candidates[id.x];
    let projection = phase.projection;
    var bounds = EMPTY_BOUNDS;
    for (var corner = 0u; corner < 8u; corner++) {
        let is_high = (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u(0u);
        bounds = with_point(bounds, projection, select(group.low, group.high, is_high) + phase.shift);
    }
    // The margin is wide because `expand_quad` may push quads out of their group's box.
    let visible = select(0xffffffffu, 0u, is_occluded(bounds, 2.0, 2u));
    for (var quad = 0u; quad < group.quads; quad += SPAN_QUADS) {
        let span = &spans.all[group.first_span + quad / SPAN_QUADS];
        let done = select(0u, span.done, id.x < phase.already_tested);
        let present = 0xffffffffu >> (SPAN_QUADS - min(group.quads - quad, SPAN_QUADS));
        *span = Span(id.x, group.draw, visible & present & ~done, done, 0u);
    }
}

// How the quads of this dispatch are stored. PATCHES: they are patches (see `patch.wgsl`).
// REPEATED: each quad is stored once for each of its vertices. VERTICES: they are packed vertices.
override PATCHES: bool = false;
override REPEATED: bool = false;
override VERTICES: bool = false;

// The position that the vertex shader gives to corner `nth` of the quad whose first vertex is
// `first`.
fn corner_position(chunk: Chunk, first: u32, nth: u32) -> vec3f {
    let words = quads[select(select(first >> 2u, first, REPEATED), (first + nth) >> 1u, VERTICES)];
    if PATCHES {
        return expand_patch(patch_corner(chunk, words, nth));
    }
    var corner = bitvox_quad_corner(words, nth);
    if VERTICES {
        corner = unpack_vertex(nth, words[nth & 1u]);
    }
    return expand_quad(from_camera(chunk, corner), corner.face, corner.side);
}

fn first_vertex_of(span: u32) -> u32 {
    let group = &candidates[spans.all[span].candidate];
    return group.first_vertex + 4u * SPAN_QUADS * (span - group.first_span);
}

@compute @workgroup_size(64)
fn test_quads(@builtin(global_invocation_id) id: vec3u) {
    let at = phase.spans.x + id.x;
    if at >= phase.spans.y {
        return;
    }
    let span = &spans.all[at];
    let group = &candidates[span.candidate];
    let chunk = Chunk(group.origin, group.scale, 0u);
    let first = first_vertex_of(at);
    let now = frame.view_projection;
    let projection = phase.projection;
    var kept = 0u;
    var done = span.done;
    for (var remaining = span.kept; remaining != 0u; remaining &= remaining - 1u) {
        let quad = firstTrailingBit(remaining);
        let at = first + 4u * quad;
        let corners = mat4x3f(corner_position(chunk, at, 0u), corner_position(chunk, at, 1u), corner_position(chunk, at, 2u), corner_position(chunk, at, 3u));
        // Small primitive culling: many distant quads fall between the centres of pixels.
        let drawn = quad_bounds(now, corners);
        let covers_no_pixel = covers_nothing(drawn, pixels_of(drawn, frame.shot.size, ROUNDING));
        let is_visible = !covers_no_pixel && !is_occluded(quad_bounds(projection, corners), phase.margin, 1u);
        kept |= u32(is_visible) << quad;
        done |= u32(is_visible || covers_no_pixel) << quad;
    }
    span.kept = kept;
    span.done = done;
}

// Gives each span its place in the index buffer, and each draw command its index count. A command's
// first index is the same as it would be with no culling.
@compute @workgroup_size(64)
fn count_quads(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= phase.draws {
        return;
    }
    let first = draws[id.x].first_index / 6u;
    var place = first;
    for (var at = first / SPAN_QUADS; at < phase.spans.y && spans.all[at].draw == id.x; at++) {
        spans.all[at].place = place;
        place += countOneBits(spans.all[at].kept);
    }
    draws[id.x].index_count = 6u * (place - first);
    atomicAdd(&spans.quads_drawn, place - first);
}

@compute @workgroup_size(64)
fn write_indices(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= phase.spans.y {
        return;
    }
    let span = &spans.all[id.x];
    let first = first_vertex_of(id.x) - draws[span.draw].base_vertex;
    var word = 3u * span.place;
    for (var remaining = span.kept; remaining != 0u; remaining &= remaining - 1u) {
        // Write the corners 0, 1, 2 and 0, 2, 3, as pairs of 16-bit indices.
        let twice = (first + 4u * firstTrailingBit(remaining)) * 0x10001u;
        indices[word] = twice + 0x10000u;
        indices[word + 1u] = twice + 0x00002u;
        indices[word + 2u] = twice + 0x30002u;
        word += 3u;
    }
}
