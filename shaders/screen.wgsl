// One triangle over the whole screen, at infinite distance.
//
// It also carries the `Shot` to its pixels. A software adapter may fetch a uniform for each pixel
// anew, as Mesa 22 does, and that is a quarter of the time of shading. Any other reads the uniform.

override CARRIED: bool = false;

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) eye: vec4f,
    @location(1) @interpolate(flat, either) forward: vec4f,
    @location(2) @interpolate(flat, either) top_left: vec4f,
    @location(3) @interpolate(flat, either) right: vec4f,
    @location(4) @interpolate(flat, either) down: vec4f,
    @location(5) @interpolate(flat, either) light: vec4f,
    @location(6) @interpolate(flat, either) light_colour: vec4f,
    @location(7) @interpolate(flat, either) zenith: vec4f,
    @location(8) @interpolate(flat, either) horizon: vec4f,
    @location(9) @interpolate(flat, either) glow: vec4f,
    @location(10) @interpolate(flat, either) water: vec4f,
    @location(11) @interpolate(flat, either) top_light: vec4f,
    @location(12) @interpolate(flat, either) sizes: vec4f,
    @location(13) @interpolate(flat, either) jitter: vec4f,
}

@vertex
fn screen(@builtin(vertex_index) vertex: u32) -> Screen {
    let it = frame.shot;
    return Screen(
        vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0),
        vec4f(it.eye_fraction, it.pixel), vec4f(it.forward, it.parallel), vec4f(it.top_left, it.reach),
        vec4f(it.right, it.seconds), vec4f(it.down, it.eye_height), vec4f(it.light, it.night),
        vec4f(it.light_colour, it.exposure), vec4f(it.zenith, it.haze), vec4f(it.horizon, it.underwater),
        vec4f(it.glow, it.mist), vec4f(it.water, it.headlamp), it.top_light,
        vec4f(it.size, it.output_size), vec4f(it.jitter, it.blend, it.least_sky),
    );
}

// The first thing that a pixel of that triangle does.
fn arrive(in: Screen) -> vec2f {
    if !CARRIED {
        shot = frame.shot;
        return in.pixel.xy;
    }
    shot = Shot(
        in.eye.xyz, in.eye.w, in.forward.xyz, in.forward.w, in.top_left.xyz, in.top_left.w,
        in.right.xyz, in.right.w, in.down.xyz, in.down.w, in.light.xyz, in.light.w,
        in.light_colour.xyz, in.light_colour.w, in.zenith.xyz, in.zenith.w, in.horizon.xyz, in.horizon.w,
        in.glow.xyz, in.glow.w, in.water.xyz, in.water.w, in.top_light,
        in.sizes.xy, in.sizes.zw, in.jitter.xy, in.jitter.z, in.jitter.w,
    );
    return in.pixel.xy;
}
