//! Tests with generated and public Minecraft worlds, and the helpers that they share.

#[path = "../../support/anvil.rs"]
mod anvil;
mod block_models;
mod coplanar_faces;
mod damaged_files;
mod exports;
mod input_files;
mod io_errors;
mod live_worlds;
mod lod;
mod map_view;
mod mods;
#[path = "../../support/overlaps.rs"]
mod overlaps;
#[path = "../../support/packs.rs"]
mod packs;
mod publishing;
mod remote_workers;
mod rendering;
mod resource_packs;
mod schematic_export;
mod schematic_formats;
mod site_format;
mod site_packs;
mod site_visibility;
mod world_formats;
mod zipped_worlds;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bitvox::internal::*;
use glam::{DVec3, Vec2, Vec3};
use serde_json::Value;

use self::anvil::ChunkFormat;
use self::packs::{Pack, sponge};
use crate::command::{bitvox, decode_png, statistics};

/// Runs `bitvox info` in `folder`, and returns its JSON report.
fn info(folder: &Path, arguments: &str) -> Value {
    statistics(&mut bitvox(folder, &format!("info {arguments}")))
}

fn dimension(path: &Path) -> Dimension {
    Dimension::open(disk(), path, None, None).unwrap()
}

fn disk() -> Arc<dyn FileSystem> {
    Arc::new(Disk)
}

/// A block registry with `pack` layered over the built-in pack.
fn registry(pack: &Pack) -> Arc<Registry> {
    let folder = tempfile::TempDir::new().unwrap();
    pack.write(&folder.path().join("pack.zip"));
    Registry::open(&disk(), &[folder.path().join("pack.zip")]).unwrap()
}

/// The catalogue entry of a block state.
fn entry(registry: &Registry, state: &str) -> BlockEntry {
    let id = registry.id(state);
    registry.catalogue().snapshot()[id].clone()
}

/// The text by which a catalogue knows a state. Unlike an id, it is the same in every catalogue.
fn baked_text(registry: &Registry, state: &str) -> Arc<str> {
    let id = registry.id(state);
    registry.catalogue().snapshot().state(id).clone()
}

/// The [`baked_text`] of the block in a cell of `source`.
fn text_of(source: &dyn Source, cell: Option<Cell>) -> Arc<str> {
    let id = if let Some(Cell::Block(id)) = cell { id } else { 0 };
    source.catalogue().unwrap().snapshot().state(id).clone()
}

/// A voxel source for a schematic of `size`, where `state` gives the block state at each position.
pub fn build(
    registry: &Arc<Registry>,
    size: [i32; 3],
    state: impl Fn([i32; 3]) -> &'static str,
) -> Arc<dyn Source> {
    let schematic = Schematic::parse(&fastnbt::to_bytes(&sponge(2, size, state)).unwrap()).unwrap();
    Arc::new(SchematicSource::new(schematic, Aabb::EVERYWHERE, registry.clone(), Vec::new()))
}

pub fn write_schematic<S: AsRef<str>>(path: &Path, size: [i32; 3], state: impl Fn([i32; 3]) -> S) {
    std::fs::write(path, anvil::gzip(&fastnbt::to_bytes(&sponge(3, size, state)).unwrap()))
        .unwrap();
}

/// A `.glb` export of blocks, read back for inspection.
struct Glb {
    json: Value,
    /// Each triangle's material name, corner positions and texture coordinates.
    triangles: Vec<(String, [Vec3; 3], [Vec2; 3])>,
    /// The RGBA texels of each texture, by material name.
    textures: BTreeMap<String, Vec<[u8; 4]>>,
    widths: BTreeMap<String, usize>,
}

impl Glb {
    fn open(path: &Path) -> Self {
        let file = gltf::Gltf::open(path).unwrap();
        let mut triangles = Vec::new();
        let mut textures = BTreeMap::new();
        let mut widths = BTreeMap::new();
        let blob = file.blob.as_deref().unwrap();
        for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive.reader(|_| Some(blob));
            let material = primitive.material();
            let name = material.name().unwrap().to_owned();
            let positions = Vec::from_iter(reader.read_positions().unwrap().map(Vec3::from));
            let uvs = Vec::from_iter(reader.read_tex_coords(0).unwrap().into_f32().map(Vec2::from));
            let indices =
                Vec::from_iter(reader.read_indices().unwrap().into_u32().map(|it| it as usize));
            let triangle = |corners: &[usize; 3]| {
                (name.clone(), corners.map(|it| positions[it]), corners.map(|it| uvs[it]))
            };
            triangles.extend(indices.as_chunks().0.iter().map(triangle));

            let image =
                material.pbr_metallic_roughness().base_color_texture().unwrap().texture().source();
            let gltf::image::Source::View { view, .. } = image.source() else {
                panic!("it is not inside")
            };
            let picture = decode_png(&blob[view.offset()..][..view.length()]);
            let texels =
                picture.pixels.iter().zip(picture.alpha).map(|(&[r, g, b], a)| [r, g, b, a]);
            widths.insert(name.clone(), picture.size.x as usize);
            textures.insert(name, texels.collect());
        }
        Self {
            json: serde_json::to_value(file.document.into_json()).unwrap(),
            triangles,
            textures,
            widths,
        }
    }

    /// The texel at `point` on the triangle that faces along `normal`.
    fn texel_at(&self, point: Vec3, normal: Vec3) -> [u8; 4] {
        let found = self.triangles.iter().find_map(|(name, [a, b, c], uvs)| {
            let area = |a: &Vec3, b: &Vec3, c: &Vec3| (b - a).cross(c - a).dot(normal);
            let shares = Vec3::new(area(&point, b, c), area(a, &point, c), area(a, b, &point))
                / area(a, b, c);
            let is_on = (b - a).cross(c - a).normalize().dot(normal) > 0.99
                && (point - a).dot(normal).abs() < 1e-4
                && shares.min_element() > -1e-5;
            is_on.then(|| (name, uvs[0] * shares.x + uvs[1] * shares.y + uvs[2] * shares.z))
        });
        let (name, uv) = found.expect("the point is on the surface");
        let texels = &self.textures[name];
        let width = self.widths[name];
        let at =
            ((uv - uv.floor()) * Vec2::new(width as f32, (texels.len() / width) as f32)).as_uvec2();
        texels[at.x as usize + width * at.y as usize]
    }

    /// The total area of the triangles whose material names satisfy `is_wanted`.
    fn area(&self, is_wanted: impl Fn(&str) -> bool) -> f64 {
        let wanted = self.triangles.iter().filter(|triangle| is_wanted(&triangle.0));
        wanted.map(|(_, [a, b, c], _)| 0.5 * f64::from((b - a).cross(c - a).length())).sum()
    }
}

/// The text of each of a source's notes to the user.
fn texts(source: &WorldSource) -> Vec<String> {
    source.notes().into_iter().map(|note| note.text).collect()
}

/// Opens the dimension at `path`, and runs its background import to the end.
fn imported(path: &Path, cache: LodCache) -> Arc<WorldSource> {
    import(dimension(path), cache)
}

fn import(dimension: Dimension, cache: LodCache) -> Arc<WorldSource> {
    let source = WorldSource::new(dimension, cache);
    let import = source.background_import().unwrap();
    import.focus(DVec3::ZERO, f64::INFINITY);
    while import.work() {}
    source.take_changes();
    assert_eq!(import.progress(), None);
    Arc::new(source)
}

fn no_cache() -> LodCache {
    LodCache::new(None, 0)
}

/// The position and compressed bytes of a chunk: stone up to y = 30 with a cave in it, under one
/// layer of the block `top`.
fn meadow(at: [i32; 2], top: &str) -> ([i32; 2], Vec<u8>) {
    let name = |[x, y, z]: [i32; 3]| match y {
        8..14 if (x & 15).min(z & 15) > 3 && (x & 15).max(z & 15) < 12 => "minecraft:cave_air",
        ..31 => "minecraft:stone",
        31 => top,
        _ => "minecraft:air",
    };
    (
        at,
        anvil::zlib(&anvil::chunk(ChunkFormat::Flat, at, 0..3, ("minecraft:plains", 1), |at| {
            name(at).to_owned()
        })),
    )
}

/// A square of `side` by `side` identical `meadow` chunks, starting at the origin.
fn meadows(side: i32, top: &str) -> impl Iterator<Item = ([i32; 2], Vec<u8>)> + use<> {
    let (_, chunk) = meadow([0, 0], top);
    (0..side * side).map(move |place| ([place % side, place / side], chunk.clone()))
}

/// Writes a world with flat stone in its overworld and in its Nether.
pub fn two_dimensions(world: &Path) {
    anvil::write(&world.join("region"), meadows(3, "minecraft:stone"));
    anvil::write(&world.join("DIM-1/region"), meadows(1, "minecraft:stone"));
    std::fs::write(world.join("level.dat"), "").unwrap();
}

pub fn red_stone_pack(path: &Path) {
    Pack::default().cube("stone", "stone").plain("stone", [220, 10, 10, 255]).write(path);
}
