// Follows paths of light from the camera, and adds them to the pixels' sums. At each bounce, one shadow
// ray goes to the sun or to a lamp (next-event estimation).

// The cosine of the angle from the middle of the sun to its edge.
const SUN_COSINE = 0.99985;
// The albedo of the ground under a model, as the model sees it.
const GROUND_ALBEDO = 0.42;
// A path whose throughput is below this may be ended by Russian roulette.
const ROULETTE_THROUGHPUT = 0.3;
// Each square of 8×8 pixels is this many squares from the one traced before it, so that every dispatch
// and every thread gets its share of the sky. It is a prime above any tile's number of squares.
const SQUARE_STRIDE = 65521u;

struct Path {
    origin: vec3f,
    ray: vec3f,
    // The share of the light along `ray` that reaches the pixel, without the first surface's albedo.
    throughput: vec3f,
    // The light that has been found so far, on the same scale.
    light: vec3f,
    // The albedo of the first surface, as `PixelSums` has it.
    albedo: vec4f,
    travelled: f32,
    // The share of light that the haze has let through so far.
    visibility: f32,
    // A lamp that the ray hits within this distance counts. A shadow ray has stood in for the others.
    lamp_reach: f32,
    // The index of refraction of what the ray is in.
    medium: f32,
    bounce: u32,
    // Whether the path has bounced off a matte surface.
    is_diffuse: bool,
}

var<private> random_state: u32;
var<private> pixel_seed: u32;
var<private> sample_number: u32;

// O'Neill's PCG generator.
fn random_bits() -> u32 {
    random_state = random_state * 747796405u + 2891336453u;
    let word = ((random_state >> ((random_state >> 28u) + 4u)) ^ random_state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn fractions(bits: vec2u) -> vec2f {
    return vec2f(vec2i(bits >> vec2u(8u))) / 16777216.0;
}

fn random_pair() -> vec2f {
    return fractions(vec2u(random_bits(), random_bits()));
}

// Two numbers that spread evenly over a pixel's samples. `steps` are irrational fractions in 32 bits, and
// each use needs its own.
fn even_pair(steps: vec2u) -> vec2f {
    return fractions(steps * sample_number + (vec2u(pixel_seed) ^ (steps >> vec2u(7u))) * (steps | vec2u(1u)));
}

// Even numbers at the first bounce, where they matter most, and random ones after it.
fn bounce_pair(bounce: u32, steps: vec2u) -> vec2f {
    return select(random_pair(), even_pair(steps), bounce == 0u);
}

fn start_path(pixel: vec2f, sample: u32) -> Path {
    sample_number = sample;
    random_state = hash(vec3i(vec3u(pixel_seed, sample, 1u)));
    let is_focusing = trace.is_focusing == 1u;
    let at = select(pixel + even_pair(vec2u(0x6a09e667u, 0xbb67ae85u)), 0.5 * view.size, is_focusing);
    // An orthographic view also shows what is behind the camera.
    var origin = pixel_position(at, select(0.0, -view.parallel - 2048.0, view.parallel > 0.0));
    var ray = select(normalize(pixel_ray(at)), view.forward, view.parallel > 0.0);
    if trace.aperture > 0.0 && !is_focusing {
        let sharp = pixel_position(at, select(accumulator.middle_depth, trace.focus, trace.focus > 0.0));
        let dice = even_pair(vec2u(0x1f83d9abu, 0x5be0cd19u));
        let on_lens = 0.5 * trace.aperture * sqrt(dice.x) * around(view.forward, 0.0, dice.y);
        // An orthographic ray starts far back, and must pass the lens at the same angle.
        origin += on_lens * select(1.0, dot(sharp - origin, view.forward) / view.parallel, view.parallel > 0.0);
        ray = normalize(sharp - origin);
    }
    let medium = select(1.0, WATER_INDEX, view.underwater > 0.0);
    return Path(origin, ray, vec3f(1.0), vec3f(0.0), vec4f(0.0), 0.0, 1.0, FAR, medium, 0u, false);
}

// The light along a ray that has left the scene after a bounce.
fn outer_light(path: Path) -> vec3f {
    if EVEN_SKY {
        return trace.even_sky;
    }
    // The sky's gradient is made to be looked at. By itself, it would make shadows far too blue.
    let seen = backdrop(path.ray);
    let lighting = mix(view.top_light.rgb, seen, select(0.4, 0.0, MODEL));
    return select(seen, lighting, path.is_diffuse);
}

// The light that a surface reflects to the eye straight from the sun or a lamp. `diffuse` and `specular`
// are the colours of its two lobes.
fn direct_light(path: Path, position: vec3f, normal: vec3f, diffuse: vec3f, specular: vec3f, alpha: f32) -> vec3f {
    var light = LightSample(view.light, FAR, vec3f(0.0));
    if !EVEN_SKY {
        let dice = bounce_pair(path.bounce, vec2u(0x510e527fu, 0x9b05688cu));
        light.direction = around(view.light, mix(1.0, SUN_COSINE, dice.x * select(1.0, 12.0, STUDIO)), dice.y);
        light.light = diffuse * max(dot(normal, light.direction), 0.0);
        if GLOSS || FACES {
            // After a matte bounce, a sharp highlight would be a rare and very bright sample.
            let blurred = max(alpha, select(0.04, 0.5, path.is_diffuse));
            light.light += specular * (PI * highlight(normal, -path.ray, light.direction, blurred));
        }
        light.light *= view.light_colour;
    }
    if LAMPS {
        let dice = bounce_pair(path.bounce, vec2u(0xcbbb9d5du, 0x629a292au));
        var lamp = sample_lamps(position, normal, dice.x, random_pair());
        lamp.light *= diffuse * (max(dot(normal, lamp.direction), 0.0) / PI);
        // The weaker light gets more than its share of the rays, since the stronger may be in shadow.
        let strengths = sqrt(vec2f(mean(lamp.light), mean(light.light)));
        let share = strengths.x / max(strengths.x + strengths.y, 1e-20);
        light.light /= max(1.0 - share, 1e-9);
        if dice.y < share {
            light = LightSample(lamp.direction, lamp.distance, lamp.light / share);
        }
    }
    if EVEN_SKY && !LAMPS {
        return vec3f(0.0);
    }
    let shadow = cast_ray(position, light.direction, select(0.0, light.distance, greatest(light.light) > 0.0), true);
    return select(vec3f(0.0), light.light * shadow.transmittance, shadow.distance == FAR);
}

// Adds the direct light at a surface to a path, and sends the path on. `albedo` is the colour that has
// been taken out of its throughput.
fn scatter(path: ptr<function, Path>, hit: Hit, material: Material, albedo: vec3f) {
    let ray = (*path).ray;
    let is_entering = dot(hit.normal, ray) < 0.0;
    let side = select(-1.0, 1.0, is_entering);
    let flat_normal = side * hit.normal;
    let normal = select(flat_normal, side * material.normal, side * dot(material.normal, ray) < -0.02);
    let dice = bounce_pair((*path).bounce, vec2u(0xc13fa9a9u, 0x91e10da5u));
    let picks = bounce_pair((*path).bounce, vec2u(0x3c6ef372u, 0xa54ff53au));
    let alpha = max(material.roughness * material.roughness, 1e-4);

    // The chances of the lobes, which are also their shares of the light.
    var metal = 0.0;
    var coat = 0.0;
    var clear = 0.0;
    var micro_normal = normal;
    if GLOSS {
        micro_normal = microfacet_normal(normal, -ray, alpha, dice);
    }
    let cosine = max(-dot(micro_normal, ray), 0.0);
    let next_medium = select(1.0, material.refraction, is_entering);
    let is_thin = material.refraction == 1.0;
    let ratio = select((*path).medium / next_medium, 1.0, is_thin);
    if GLOSS || FACES {
        let opaque = 1.0 - material.clearness;
        let reflectance = fresnel_reflectance(cosine, select(ratio, 1.0 / GLASS_INDEX, is_thin));
        metal = opaque * material.metal;
        coat = reflectance * (material.clearness + (opaque - metal) * (1.0 - material.roughness));
        clear = material.clearness * (1.0 - reflectance);
    }
    let metal_colour = schlick(material.colour, cosine);
    let diffuse = material.colour * max(1.0 - metal - coat - clear, 0.0);
    (*path).throughput /= albedo;
    (*path).light += (*path).throughput * direct_light(*path, hit.position, normal, diffuse, metal * metal_colour + coat, alpha);

    (*path).origin = hit.position;
    if picks.x >= metal + coat + clear {
        (*path).ray = around(flat_normal, sqrt(1.0 - dice.x), dice.y);
        (*path).throughput *= material.colour;
        (*path).lamp_reach = select(NEAR_LAMP, 0.0, BLOCKS);
        (*path).is_diffuse = true;
    } else if picks.x >= metal + coat {
        (*path).ray = normalize(refract(ray, micro_normal, ratio) - 1e-6 * flat_normal);
        (*path).origin -= 2.0 * clearance(hit.position) * flat_normal;
        (*path).throughput *= material.tint;
        (*path).lamp_reach -= hit.distance;
        (*path).medium = select(next_medium, (*path).medium, is_thin);
    } else {
        let reflected = reflect(ray, micro_normal);
        // A ripple may reflect a ray into the surface, and then reflects it again.
        (*path).ray = reflected - 2.0 * min(dot(reflected, flat_normal), 0.0) * flat_normal;
        (*path).throughput *= select(vec3f(1.0), metal_colour * unmasked(dot(reflected, normal), alpha), picks.x < metal);
        (*path).lamp_reach = FAR;
    }
}

// Moves a path on by one bounce. It returns false once the path has ended. The first bounce also adds
// to `sums`.
fn extend(path: ptr<function, Path>, sums: ptr<function, PixelSums>) -> bool {
    let origin = (*path).origin;
    let ray = (*path).ray;
    let is_first = (*path).bounce == 0u;

    // The ground under a model, or a speck in the water, may come before any voxel.
    var limit = FAR;
    let to_ground = (frame.ground.y - origin.y) / ray.y;
    let has_ground = MODEL && !EVEN_SKY && ray.y < 0.0 && to_ground > 0.0
        && distance((origin + to_ground * ray).xz, frame.ground.xz) < frame.ground.w;
    limit = select(limit, to_ground, has_ground);
    let is_in_water = FACES && (*path).medium == WATER_INDEX;
    if is_in_water {
        limit = min(limit, -log(1.0 - random_pair().x) / WATER_SCATTERING);
    }
    var hit = cast_ray(origin, ray, limit, false);
    let is_voxel = hit.distance < FAR;
    let is_ground = !is_voxel && has_ground && limit == to_ground;
    if !is_voxel && limit == FAR {
        if is_first {
            (*sums).haze.a += 1.0;
        } else {
            (*path).light += (*path).throughput * outer_light(*path);
        }
        return false;
    }
    if !is_voxel {
        hit.distance = limit;
        hit.position = origin + limit * ray;
        hit.position.y += clearance(hit.position);
        hit.normal = vec3f(0.0, 1.0, 0.0);
    }

    let line = line_of_sight(hit.position, view.forward, view.parallel);
    (*path).travelled = select((*path).travelled + hit.distance, length(line), is_first);
    let point = surface_point(hit, ray, (*path).travelled);
    var material = matte(select(WATER_ALBEDO, vec3f(GROUND_ALBEDO), is_ground), hit.normal);
    if is_voxel {
        material = material_at(hit, point);
    }
    if is_in_water {
        (*path).throughput *= exp2(-WATER_ABSORPTION * hit.distance);
    }

    let is_front = dot(hit.normal, ray) < 0.0;
    let emitted = (*path).throughput * material.colour * (material.emission * f32(is_front && hit.distance < (*path).lamp_reach));
    var albedo = vec3f(1.0);
    var haze = vec4f(0.0);
    if !EVEN_SKY && !MODEL {
        haze = aerial_perspective(point, 0.12);
    }
    if is_first {
        (*path).visibility = 1.0 - haze.a;
        // A highlight or a view through glass does not have the surface's colour.
        albedo = select(material.colour + 0.04 * f32(material.roughness < 1.0), albedo, material.clearness > 0.0 || is_in_water);
        (*path).albedo = vec4f(albedo * (1.0 - haze.a), 0.0);
        if is_ground {
            // The ground looks like the background, except where it is in shadow.
            // Its light stays on the scale of the model's, since the denoiser mixes them at an edge.
            let full_light = view.top_light.rgb + view.light_colour * view.top_light.w;
            (*path).albedo = select(vec4f(backdrop(ray) / full_light, 0.0), vec4f(0.0, 0.0, 0.0, 1.0), PLAIN_BACKGROUND);
            (*path).throughput /= select(vec3f(1.0), full_light, PLAIN_BACKGROUND);
        }
        (*sums).guide += vec4f(hit.normal, dot(hit.position, view.forward));
        (*sums).haze += vec4f(haze.rgb * haze.a, 0.0);
        (*sums).emitted += vec4f(emitted * (1.0 - haze.a), 0.0);
    } else {
        // What a lake or a mirror shows is as hazy as if it were seen directly.
        let visibility = min((1.0 - haze.a) / max((*path).visibility, 1e-6), 1.0);
        let hidden = select(1.0 - visibility, 0.0, (*path).is_diffuse || is_in_water);
        (*path).light += mix(emitted, (*path).throughput * haze.rgb, hidden);
        (*path).throughput *= 1.0 - hidden;
        (*path).visibility *= 1.0 - hidden;
    }
    if (*path).bounce > trace.bounces {
        return false;
    }

    if !is_voxel {
        // A speck is lit from above, whichever way the ray came.
        (*path).ray = -hit.normal;
    }
    scatter(path, hit, material, albedo);
    (*path).bounce++;
    let survival = min(greatest((*path).throughput) / ROULETTE_THROUGHPUT, 1.0);
    (*path).throughput /= max(survival, 1e-20);
    return random_pair().x < survival;
}

@compute @workgroup_size(8, 8)
fn trace_paths(@builtin(global_invocation_id) id: vec3u) {
    read_uniforms();
    let squares = (vec2u(trace.tile_size) + 7u) / 8u;
    let square = (trace.first_square + id.x / 8u) * SQUARE_STRIDE % (squares.x * squares.y);
    let in_tile = vec2i(8u * vec2u(square % squares.x, square / squares.x) + id.xy % 8u);
    if any(in_tile >= trace.tile_size) || (trace.is_focusing == 1u && any(id.xy != vec2u(0u))) {
        return;
    }
    let pixel = trace.tile_low + in_tile;
    pixel_seed = hash(vec3i(pixel, 0));
    pixel_seed ^= pixel_seed >> 15u;
    var sums: PixelSums;
    if trace.first_sample > 0u {
        sums = accumulator.pixels[pixel_index(in_tile)];
    }

    // A new path starts as soon as the last has ended, so that a short one does not wait for the long
    // ones of the pixels beside it.
    var sample = trace.first_sample;
    var path = start_path(vec2f(pixel), sample);
    while sample < trace.end_sample {
        if !extend(&path, &sums) {
            sums.light += path.albedo * vec4f(path.light, path.light.g);
            sums.albedo += path.albedo;
            sums.emitted.a += mean(path.light) * mean(path.light);
            sample++;
            path = start_path(vec2f(pixel), sample);
        }
    }

    if trace.is_focusing == 1u {
        // If there is only sky in the middle, the middle of the scene is in focus.
        let middle = dot(0.5 * (trace.low + trace.high), view.forward);
        accumulator.middle_depth = select(sums.guide.w, select(1e6, max(middle, 1.0), MODEL), sums.haze.a > 0.0);
    } else {
        accumulator.pixels[pixel_index(in_tile)] = sums;
    }
}
