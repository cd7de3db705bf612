//! The functions with which a scene is exported, and described by the `info` command.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use bitvox_core::{Aabb, VoxelCounts};
use bitvox_formats::array::{Stretch, VoxelArray};
use bitvox_formats::model::ModelFile;
use bitvox_minecraft::{ItemCount, SchematicSource, WorldSource, count_by_name, material_list};
use glam::IVec3;
use serde_json::{Value, json};

/// One value that the `info` command prints.
pub enum Fact {
    /// A number, a string, or a list of numbers or strings.
    Plain(Value),
    /// A count for each of several names, such as block types.
    Counts(Vec<(String, u64)>),
    /// The items that a Minecraft player needs to build the scene. They are printed only in list
    /// output.
    Items(Vec<ItemCount>),
}

impl Fact {
    pub fn new(value: impl Into<Value>) -> Self {
        Self::Plain(value.into())
    }

    /// A box as its two corners, both inclusive, in the form that `--box` takes.
    pub fn from_box(bounds: Option<Aabb>) -> Self {
        Self::new(bounds.map(|bounds| json!([bounds.low.to_array(), (bounds.high - 1).to_array()])))
    }
}

/// Facts with their keys, in the order in which they are printed.
pub type Facts = Vec<(&'static str, Fact)>;

/// The callbacks that the caller provides while a scene describes itself.
pub struct DescribeContext<'a> {
    /// Counts the voxels in [`Contents::export_bounds`].
    pub count_voxels: &'a dyn Fn() -> Result<VoxelCounts>,
    /// Reports progress, as steps done and total steps, for a scene that does its own counting.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

type ReadFn<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;
type DescribeFn = Box<dyn Fn(DescribeContext) -> Result<Facts> + Send + Sync>;

/// A source that has Minecraft's own block states and block entities, and not only how they look.
pub enum StoredBlocks {
    Schematic(Arc<SchematicSource>),
    World(Arc<WorldSource>),
}

/// The array that a scene was made from.
pub struct StoredArray {
    /// The whole array, without cropping.
    pub array: Arc<VoxelArray>,
    /// How many of the scene's voxels each cell has become.
    pub stretch: Stretch,
}

/// Format-specific functions for exporting and describing a scene. Each may read files and use the
/// current rayon pool.
pub struct Contents {
    /// Returns the box to export or count. It fails if the land is endless, or too large to read.
    pub export_bounds: ReadFn<Aabb>,
    /// For finite land: returns the box that a map shows. Only x and z are meaningful.
    pub footprint: Option<ReadFn<Option<Aabb>>>,
    /// Returns the facts that the `info` command prints.
    pub describe: DescribeFn,
    /// Returns the name of a voxel, given its position and its material.
    pub voxel_name: Box<dyn Fn(IVec3, u16) -> String + Send + Sync>,
    /// For a MagicaVoxel model: reads the file again, to get at its named objects.
    pub objects: Option<ReadFn<ModelFile>>,
    /// For a schematic or a world: where its exact block states are.
    pub blocks: Option<StoredBlocks>,
    /// For an array: its labels and their names.
    pub array: Option<StoredArray>,
}

impl Default for Contents {
    fn default() -> Self {
        Self {
            export_bounds: Box::new(|| Ok(Aabb::EVERYWHERE)),
            describe: Box::new(|counter| Ok(voxel_facts(&(counter.count_voxels)()?))),
            voxel_name: Box::new(|_, material| format!("material {material}")),
            footprint: None,
            objects: None,
            blocks: None,
            array: None,
        }
    }
}

/// The facts that apply to any voxels: their count, size, bounds and number of colours.
pub fn voxel_facts(tally: &VoxelCounts) -> Facts {
    vec![
        ("voxels", Fact::new(tally.voxels())),
        ("size", Fact::new(tally.size())),
        ("bounds", Fact::from_box(tally.bounds())),
        ("colours", Fact::new(tally.materials().count())),
    ]
}

/// The facts about Minecraft blocks, given the count of each block state.
pub(crate) fn block_facts(bounds: Option<Aabb>, states: &BTreeMap<String, u64>) -> Facts {
    vec![
        ("bounds", Fact::from_box(bounds)),
        ("blocks", Fact::Counts(count_by_name(states).into_iter().collect())),
        ("items", Fact::Items(material_list(states))),
    ]
}
