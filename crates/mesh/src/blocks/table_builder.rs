//! Checks a user's block types, and bakes them into a table.

use glam::{IVec3, Vec2, Vec3};

use super::block_type::{FluidRole, ShapeBox, ShapeQuad};
use super::geometry::{self, BOX_CORNERS, EPSILON, FaceMaterial};
use super::{
    BlockClass, BlockEntry, BlockFault, BlockTable, BlockTableError, BlockTraits, BlockType, Facet,
    Fluid, LightBlocking, Paint, Pass, SurfaceKind, Tint,
};
use crate::Face;

/// The range of the coordinates of a shape, which may reach into the neighbouring cells.
const SHAPE_RANGE: [f32; 2] = [-1.0, 2.0];
/// The range of texture coordinates. A row of the table of corners holds values under 8.
const UV_RANGE: [f32; 2] = [-7.0, 7.0];
/// The least thickness of the box that rays hit around a shape of quads, in blocks.
const MIN_THICKNESS: f32 = 1.0 / 16.0;

impl BlockTable {
    /// Builds a table in which each block's id is its index in `types`. The order does not change
    /// the meshes' surfaces.
    ///
    /// # Errors
    /// If there are no blocks or too many, or a block is wrong. The error has the block's id.
    pub fn new(types: impl IntoIterator<Item = BlockType>) -> Result<Self, BlockTableError> {
        let types = Vec::from_iter(types.into_iter().take(Self::MAX_BLOCKS + 1));
        if types.is_empty() {
            return Err(BlockTableError { id: 0, fault: BlockFault::Missing });
        }
        let mut builder = Builder::new(&types);
        let mut indices = Vec::new();
        for id in (0..=u16::MAX).take(types.len()) {
            indices.push(builder.add(id).map_err(|fault| BlockTableError { id, fault })?);
        }
        Ok(builder.finish(&indices))
    }
}

/// Collects the entries of a table, in the order of the user's ids.
struct Builder<'a> {
    types: &'a [BlockType],
    /// The id of each fluid's source block, in ascending order.
    sources: Vec<u16>,
    /// The table so far. Its entries have no sorted ids yet.
    table: BlockTable,
}

impl<'a> Builder<'a> {
    fn new(types: &'a [BlockType]) -> Self {
        let sources = (0..=u16::MAX)
            .zip(types)
            .filter(|(_, block)| matches!(block.fluid, FluidRole::Source(_)))
            .map(|(id, _)| id);
        // The table always has air, which is also what missing chunks hold.
        Self { types, sources: sources.collect(), table: BlockTable::of_air() }
    }

    /// Adds the block `id`, and returns the index of its entry.
    fn add(&mut self, id: u16) -> Result<usize, BlockFault> {
        let block = &self.types[usize::from(id)];
        check(block)?;
        let traits = self.traits(id)?;
        let is_air = traits.is_invisible && traits.fluid.is_none() && traits.lamp.0 == 0;
        // Sorted ids have 16 bits too, and air takes one of them even if the user has no air.
        if usize::from(id) == BlockTable::MAX_BLOCKS
            || !is_air && self.table.entries.len() == BlockTable::MAX_BLOCKS
        {
            return Err(BlockFault::TooManyBlocks);
        }
        if is_air {
            return Ok(0);
        }
        if let FluidRole::Source(layers) = block.fluid {
            let cube = BlockType::cube(layers).with_pass(block.pass);
            self.table.fluids.push(self.table.facets.len() as u32);
            self.table.facets.extend(geometry::fluid_facets(shape_facets(&cube, traits.lamp.0)));
        }
        let entry = self.bake_entry(block, traits);
        if self.table.facets.len() > BlockTable::MAX_FACES {
            return Err(BlockFault::TooManyFaces);
        }
        self.table.entries.push(entry);
        Ok(self.table.entries.len() - 1)
    }

    fn traits(&self, id: u16) -> Result<BlockTraits, BlockFault> {
        let block = &self.types[usize::from(id)];
        let held = match block.fluid {
            FluidRole::Dry => None,
            FluidRole::Source(_) => Some((id, BlockType::FULL_LEVEL)),
            FluidRole::Holds { source, level } => Some((source, level)),
        };
        let mut fluid = None;
        let mut light = block.light;
        if let Some((source, level)) = held {
            let index =
                self.sources.binary_search(&source).or(Err(BlockFault::UnknownFluid { source }))?;
            let index = u8::try_from(index).or(Err(BlockFault::TooManyFluids))?;
            fluid = Some((Fluid(index), Fluid::SOURCE_DROP + BlockType::FULL_LEVEL - level));
            light = light.or(self.types[usize::from(source)].light);
        }
        Ok(BlockTraits {
            fluid,
            is_source: matches!(block.fluid, FluidRole::Source(_)),
            is_glass: block.is_joined,
            is_invisible: !has_shape(block)
                && block.collision.as_ref().is_none_or(Vec::is_empty)
                && block.light_blocking.is_none_or(|blocking| blocking == LightBlocking::Clear),
            lamp: (light.unwrap_or(0), [u8::MAX; 3]),
            ..Default::default()
        })
    }

    /// Adds the facets of a block's shape to the table, and returns the block's entry.
    fn bake_entry(&mut self, block: &BlockType, traits: BlockTraits) -> BlockEntry {
        let BlockTable { facets: all_facets, joined_facets, .. } = &mut self.table;
        let facets = shape_facets(block, traits.lamp.0);
        let first = all_facets.len();
        if block.is_joined || block.pass == Pass::Translucent {
            let outlines = geometry::outlines(facets.iter());
            joined_facets.resize(first, false);
            joined_facets.extend(facets.iter().map(|facet| {
                let is_met =
                    |(side, area): (Face, _)| outlines[side.opposite() as usize].contains(&area);
                facet.hidden_by.is_some_and(is_met)
            }));
        }
        let is_leaves =
            block.pass == Pass::Cutout && !block.is_joined && geometry::is_cube(&facets);
        let covers = geometry::opaque_coverage(&facets);
        let mut parts = Vec::new();
        if !facets.is_empty() {
            parts.push([(1, first as u32..(first + facets.len()) as u32)].into());
        }
        all_facets.extend(facets);

        let traits = BlockTraits { is_leaves, ..traits };
        let mut entry = BlockEntry::new(parts, all_facets, covers, hit_boxes(block), traits);
        entry.is_passable = block.boxes.is_empty() && entry.class != BlockClass::Opaque;
        if let Some(boxes) = &block.collision {
            entry.is_passable = boxes.is_empty();
            if !entry.is_passable {
                entry.boxes.clone_from(boxes);
            }
        }
        if entry.class == BlockClass::Opaque {
            entry.fluid = None;
        }
        entry.light_blocking = block.light_blocking.unwrap_or(entry.light_blocking);
        entry
    }

    /// Gives the entries their sorted ids: by class, and then by fluid. `indices` has the index of the
    /// entry for each of the user's ids.
    fn finish(self, indices: &[usize]) -> BlockTable {
        let mut table = self.table;
        let entry = |index: u16| &table.entries[usize::from(index)];
        let mut order = Vec::from_iter(0..table.entries.len() as u16);
        order
            .sort_by_key(|&index| (entry(index).class, entry(index).fluid.map(|(fluid, _)| fluid)));
        table.class_starts = std::array::from_fn(|class| {
            order.partition_point(|&index| (entry(index).class as usize) < class) as u16
        });
        let mut sorted_ids = vec![0; order.len()];
        for (&index, sorted_id) in order.iter().zip(0..) {
            sorted_ids[usize::from(index)] = sorted_id;
        }
        table.sorted_ids = indices.iter().map(|&index| sorted_ids[index]).collect();
        table.entry_indices = order;
        table
    }
}

fn has_shape(block: &BlockType) -> bool {
    !block.boxes.is_empty() || !block.quads.is_empty()
}

/// Checks everything about a block that does not depend on the other blocks.
fn check(block: &BlockType) -> Result<(), BlockFault> {
    for (index, shape_box) in block.boxes.iter().enumerate() {
        check_box("box", index, shape_box.bounds, SHAPE_RANGE)?;
    }
    for (index, &bounds) in block.collision.iter().flatten().enumerate() {
        check_box("collision box", index, bounds, [0.0, 1.0])?;
    }
    for (index, quad) in block.quads.iter().enumerate() {
        check_range("quad", index, quad.corners.iter().flat_map(Vec3::to_array), SHAPE_RANGE)?;
        let uvs = quad.uvs.iter().flatten().flat_map(Vec2::to_array);
        check_range("the texture of quad", index, uvs, UV_RANGE)?;
        let [a, b, c, d] = quad.corners.map(geometry::snap);
        if (c - a).cross(d - b).length() <= EPSILON * EPSILON {
            return Err(BlockFault::EmptyQuad { index });
        }
    }
    match (block.fluid, block.light) {
        (FluidRole::Source(_), _) if has_shape(block) => Err(BlockFault::FluidWithShape),
        (FluidRole::Holds { level, .. }, _) if !(1..=BlockType::FULL_LEVEL).contains(&level) => {
            Err(BlockFault::FluidLevel { level })
        }
        (_, Some(level @ 16..)) => Err(BlockFault::LightLevel { level }),
        _ => Ok(()),
    }
}

fn check_range(
    part: &'static str,
    index: usize,
    mut values: impl Iterator<Item = f32>,
    range: [f32; 2],
) -> Result<(), BlockFault> {
    match values.find(|value| !(range[0]..=range[1]).contains(value)) {
        Some(value) => Err(BlockFault::Coordinate { part, index, value, range }),
        None => Ok(()),
    }
}

fn check_box(
    part: &'static str,
    index: usize,
    bounds: [Vec3; 2],
    range: [f32; 2],
) -> Result<(), BlockFault> {
    check_range(part, index, bounds.iter().flat_map(Vec3::to_array), range)?;
    let [low, high] = bounds.map(geometry::snap);
    match (0..3).find(|&axis| low[axis] >= high[axis]) {
        Some(axis) => Err(BlockFault::InvertedBox { part, index, axis }),
        None => Ok(()),
    }
}

/// The sides of a block's boxes, apart from those that are buried in another of its boxes.
fn box_sides(boxes: &[ShapeBox]) -> impl Iterator<Item = ShapeQuad> {
    boxes.iter().flat_map(move |&ShapeBox { bounds, layers }| {
        Face::ALL.into_iter().filter_map(move |face| {
            let corners = BOX_CORNERS[face as usize].map(|ends| geometry::box_corner(bounds, ends));
            let just_outside =
                corners.map(|at| at + EPSILON * IVec3::from(face.normal()).as_vec3());
            let buries = |&ShapeBox { bounds: [low, high], .. }: &ShapeBox| {
                just_outside.iter().all(|at| (at.cmpge(low) & at.cmple(high)).all())
            };
            let side = ShapeQuad { corners, uvs: None, layer: layers[face as usize] };
            (!boxes.iter().any(buries)).then_some(side)
        })
    })
}

/// The facets of a block's boxes and quads, sorted by direction.
fn shape_facets(block: &BlockType, glow: u8) -> Vec<Facet> {
    let bake = |ShapeQuad { corners, uvs, layer }| {
        let corners @ [a, b, c, d] = corners.map(geometry::snap);
        let face = geometry::nearest_face((c - a).cross(d - b));
        let material = FaceMaterial {
            paint: Paint { sprite: layer, tint: Tint::None },
            alpha: block.pass.alpha_mode(),
            surface: SurfaceKind::Plain,
            glow,
        };
        let uvs = uvs.unwrap_or_else(|| corners.map(|corner| geometry::projected(face, corner)));
        let mut facet = geometry::new_facet(corners, uvs, Some(face), material);
        // A neighbour can hide only what lies within the side that it touches.
        if !facet.is_flush || corners.iter().any(|&at| at.clamp(Vec3::ZERO, Vec3::ONE) != at) {
            facet.hidden_by = None;
        }
        facet
    };
    let quads = box_sides(&block.boxes).chain(block.quads.iter().cloned());
    let mut facets = Vec::from_iter(quads.map(bake));
    facets.sort_by_key(|facet| facet.face);
    facets
}

/// The boxes of a block's shape, clipped to its cell. A shape of quads alone has one box around
/// them all.
fn hit_boxes(block: &BlockType) -> Vec<[Vec3; 2]> {
    let mut boxes = Vec::from_iter(block.boxes.iter().map(|shape_box| shape_box.bounds));
    if boxes.is_empty() && !block.quads.is_empty() {
        let corners = block.quads.iter().flat_map(|quad| quad.corners);
        let low = corners.clone().fold(Vec3::MAX, Vec3::min);
        let high = corners.fold(Vec3::MIN, Vec3::max);
        let margin = 0.5 * (MIN_THICKNESS - (high - low)).max(Vec3::ZERO);
        boxes.push([low - margin, high + margin]);
    }
    let clip = |bounds: [Vec3; 2]| bounds.map(|at| geometry::snap(at).clamp(Vec3::ZERO, Vec3::ONE));
    boxes.into_iter().map(clip).filter(|[low, high]| high.cmpgt(*low).all()).collect()
}
