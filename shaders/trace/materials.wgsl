// What the surface at a hit is made of, and how it scatters light: as a Lambertian surface, as a GGX
// microfacet metal or coat, or as glass or water that refracts.

const GLASS_INDEX = 1.5;
const WATER_INDEX = 1.333;
// How fast water absorbs red, green and blue: the number of halvings in each voxel.
const WATER_ABSORPTION = vec3f(0.18, 0.045, 0.036);
// The chance that a ray is scattered in each voxel of water, and the colour that it then takes.
const WATER_SCATTERING = 0.06;
const WATER_ALBEDO = vec3f(0.03, 0.3, 0.5);
// The least albedo. The denoiser divides light by it.
const MIN_ALBEDO = 1e-4;

struct Material {
    colour: vec3f,
    // The light that it emits, as a multiple of its colour.
    emission: f32,
    metal: f32,
    roughness: f32,
    // The share of light that meets glass or water, and not an opaque surface.
    clearness: f32,
    // The colour by which that light is multiplied as it crosses the surface.
    tint: vec3f,
    // The index of refraction behind the surface. It is 1 for a thin pane, which bends no light.
    refraction: f32,
    normal: vec3f,
}

fn matte(colour: vec3f, normal: vec3f) -> Material {
    return Material(max(colour, vec3f(MIN_ALBEDO)), 0.0, 0.0, 1.0, 0.0, vec3f(1.0), 1.0, normal);
}

// Glass that is up to half opaque is clear, and only tints. Above that it grows milky.
fn clearness_of(opacity: f32) -> f32 {
    let milkiness = saturate(2.0 * opacity - 1.0);
    return 1.0 - milkiness * milkiness;
}

// The tint of one face of glass. Light crosses two of them.
fn tint_of(colour: vec3f, opacity: f32) -> vec3f {
    return sqrt(mix(vec3f(1.0), colour / sqrt(max(greatest(colour), 1e-3)), saturate(1.8 * opacity)));
}

// The share of a shadow ray's light that crosses a translucent face. It goes straight through, so there
// are no caustics. `inside` is the distance that it has come, if it is leaving the face's body.
fn shadow_tint(surface: u32, glass: vec4f, inside: f32) -> vec3f {
    if (surface & IS_WATER) != 0u {
        return exp2(-WATER_ABSORPTION * inside);
    }
    return clearness_of(glass.a) * tint_of(glass.rgb, glass.a);
}

// A hit as the rasteriser's functions take it. `travelled` is the length of the path to it.
fn surface_point(hit: Hit, ray: vec3f, travelled: f32) -> SurfacePoint {
    let axes = abs(hit.normal);
    let axis = select(select(4u, 2u, axes.y >= axes.z), 0u, axes.x >= max(axes.y, axes.z));
    let face = axis + u32(hit.normal.x + hit.normal.y + hit.normal.z < 0.0);
    // A pixel is the mean of many samples, so each needs only half as much filtering.
    let footprint = 0.5 * view.pixel * travelled;
    return SurfacePoint(hit.position, 0.0, ray, travelled, hit.normal, footprint, cell_shift(hit.scale), hit.surface & 65535u, face, KIND_SOLID, 1.0, BLOCK_NONE, vec2u(0u), 0u);
}

fn material_at(hit: Hit, point: SurfacePoint) -> Material {
    var appearance = material_appearance(point.material & select(255u, 65535u, WIDE_PALETTE));
    appearance.colour = surface_colour(point, appearance);
    if BLOCKS && (hit.surface & (IS_BLOCK | IS_FACET)) != 0u {
        let is_facet = (hit.surface & IS_FACET) != 0u;
        var cube = point;
        cube.variants = table_entry(hit.surface & 65535u).xy;
        let paint = table_entry(select(cube_paint(cube), FIRST_FACET + 5u * (hit.surface & 0xfffffu) + 4u, is_facet));
        // A cut-out was found solid in its finest mip level.
        let footprint = select(point.footprint, 1e-6, is_facet);
        let texel = paint_texel(paint, select(cube_uv(cube, paint), hit.uv, is_facet), footprint, hit.position);
        appearance = plain_appearance(texel.rgb, texel.a, glow_of(texel.rgb, paint.w));
    }

    var material = matte(appearance.colour, hit.normal);
    material.emission = appearance.emission;
    if GLOSS {
        material.metal = appearance.metal;
        material.roughness = appearance.roughness;
    }
    if FACES && (hit.surface & IS_TRANSLUCENT) != 0u {
        let is_water = (hit.surface & IS_WATER) != 0u;
        let opacity = select(appearance.opacity, WATER_OPACITY, is_water);
        material.clearness = clearness_of(opacity);
        material.tint = tint_of(appearance.colour, opacity);
        // Glass that was given no roughness is polished.
        material.roughness = select(material.roughness, 0.0, material.roughness == 1.0);
        material.refraction = select(GLASS_INDEX, 1.0, (hit.surface & IS_FACET) != 0u);
        if is_water {
            material.tint = tint_of(appearance.colour / max(greatest(appearance.colour), 1e-3), 0.3);
            material.refraction = WATER_INDEX;
            material.normal = water_normal(hit.position, hit.normal, point.footprint);
        }
    }
    return material;
}

// The unit vector whose cosine with the unit vector `axis` is `cosine`, a share `turn` of the way round it.
// The frame is that of Duff and others, "Building an Orthonormal Basis, Revisited".
fn around(axis: vec3f, cosine: f32, turn: f32) -> vec3f {
    let side = select(-1.0, 1.0, axis.z >= 0.0);
    let a = -1.0 / (side + axis.z);
    let b = axis.x * axis.y * a;
    let tangent = vec3f(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x);
    let bitangent = vec3f(b, side + axis.y * axis.y * a, -axis.y);
    let angle = 2.0 * PI * turn;
    return cosine * axis + sqrt(max(1.0 - cosine * cosine, 0.0)) * (cos(angle) * tangent + sin(angle) * bitangent);
}

// The share of GGX microfacets that can be seen at an angle with this cosine (Smith's G1).
fn unmasked(cosine: f32, alpha: f32) -> f32 {
    let c = max(cosine, 0.0);
    return 2.0 * c / (c + sqrt(mix(alpha * alpha, 1.0, c * c)) + 1e-9);
}

// The GGX reflectance times the cosine of the light's angle, without the Fresnel term.
fn highlight(normal: vec3f, towards_eye: vec3f, towards_light: vec3f, alpha: f32) -> f32 {
    let cosine = dot(normal, normalize(towards_eye + towards_light));
    let spread = mix(1.0, alpha * alpha, cosine * cosine);
    let density = alpha * alpha / (PI * spread * spread);
    let facing = max(dot(normal, towards_eye), 1e-4);
    return density * unmasked(facing, alpha) * unmasked(dot(normal, towards_light), alpha) / (4.0 * facing);
}

// Picks the normal of a microfacet that the eye can see, by the method of Dupuy and Benyoub, "Sampling
// Visible GGX Normals with Spherical Caps".
fn microfacet_normal(normal: vec3f, towards_eye: vec3f, alpha: f32, dice: vec2f) -> vec3f {
    let stretched = normalize(mix(dot(towards_eye, normal) * normal, towards_eye, alpha));
    let height = dot(stretched, normal);
    let half_way = stretched + around(normal, (1.0 - dice.x) * (1.0 + height) - height, dice.y);
    return normalize(mix(max(dot(half_way, normal), 1e-6) * normal, half_way, alpha));
}

fn schlick(straight_on: vec3f, cosine: f32) -> vec3f {
    let grazing = 1.0 - saturate(cosine);
    return mix(straight_on, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
}

// The share of light that a dielectric reflects. `ratio` is the index of refraction on the light's side
// over that on the other.
fn fresnel_reflectance(cosine: f32, ratio: f32) -> f32 {
    let inner = sqrt(max(1.0 - ratio * ratio * (1.0 - cosine * cosine), 0.0));
    let waves = vec2f(ratio * cosine - inner, cosine - ratio * inner) / (vec2f(ratio * cosine + inner, cosine + ratio * inner) + 1e-9);
    return 0.5 * dot(waves, waves);
}
