//! The options of an export.

/// Where an exported file stores its colours and ambient occlusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colours {
    /// Colours are vertex attributes.
    #[default]
    Vertex,
    /// Colours are in a texture with a column for each material: 256×1, or 256×64 with ambient
    /// occlusion.
    Palette,
    /// Colours are baked into texture atlases, so that faces merge by shape alone. This gives the
    /// fewest triangles.
    Baked,
}

/// Which point of the voxels' bounding box is placed at the origin. For an animation, that is the
/// bounding box of all its poses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The lowest corner of the bounding box.
    #[default]
    Corner,
    /// The centre of the bounding box's bottom face.
    Base,
    /// The centre of the bounding box.
    Centre,
}

/// The options for making a [`ModelMesh`](super::ModelMesh).
///
/// ```no_run
/// use bitvox_formats::export::{Colours, Export, Origin};
/// use bitvox_formats::model::Model;
/// use bitvox_mesh::{Algorithm, Mesher};
///
/// let export = Export::default().with_colours(Colours::Baked).with_scale(0.1).with_origin(Origin::Base);
/// let model = Model::open("examples/lighthouse.vox")?;
/// let mesh = model.export(Mesher::new(Algorithm::BinaryGreedy).with_ao(true), export);
/// mesh.write_glb(std::io::sink())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Export {
    pub(super) colours: Colours,
    pub(super) is_watertight: bool,
    /// Whether the export is one closed solid without materials, for 3D printing.
    pub(super) is_solid: bool,
    /// Whether to keep only the largest connected piece of a solid.
    #[doc(hidden)]
    pub keeps_largest: bool,
    /// Whether each kind of block becomes a separate object.
    #[doc(hidden)]
    pub has_object_per_block: bool,
    /// The file's units per voxel.
    pub(super) scale: f32,
    /// The size of a voxel along x, y and z before it is scaled. Only a volume or an array can have
    /// voxels that are not cubes.
    #[doc(hidden)]
    pub spacing: [f32; 3],
    /// The number of mesh cells along a voxel's side. It is 1, except for blocks that are voxelized
    /// for printing.
    pub(super) cells_per_voxel: i32,
    pub(super) origin: Origin,
}

/// The defaults are vertex colours, one unit per voxel, and the lowest corner at the origin.
impl Default for Export {
    fn default() -> Self {
        Self {
            colours: Colours::Vertex,
            is_watertight: false,
            is_solid: false,
            keeps_largest: false,
            has_object_per_block: false,
            scale: 1.0,
            spacing: [1.0; 3],
            cells_per_voxel: 1,
            origin: Origin::Corner,
        }
    }
}

impl Export {
    /// The options that an `.stl` file needs: one watertight solid, glass included, with no colours
    /// and with exactly two triangles on every edge.
    pub fn for_printing() -> Self {
        Self { is_watertight: true, is_solid: true, ..Self::default() }
    }

    /// Chooses where the file stores its colours.
    #[must_use]
    pub fn with_colours(self, colours: Colours) -> Self {
        Self { colours, ..self }
    }

    /// Turns watertight meshing on or off. Once equal positions are welded, a watertight mesh has
    /// no open edge, T-junction or degenerate triangle. It covers the same voxel faces as an
    /// ordinary mesh. So its opaque quads alone form a closed surface, and glass quads meet that
    /// surface along its edges.
    #[must_use]
    pub fn with_watertight(self, watertight: bool) -> Self {
        Self { is_watertight: watertight || self.is_solid, ..self }
    }

    /// Sets the size of a voxel in the file's units.
    ///
    /// # Panics
    /// Panics if `scale` is not from 10⁻⁶ to 10⁶.
    #[must_use]
    pub fn with_scale(self, scale: f32) -> Self {
        assert!((1e-6..=1e6).contains(&scale), "a scale of {scale} is out of range");
        Self { scale, ..self }
    }

    /// Chooses which point of the bounding box is placed at the origin.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}
