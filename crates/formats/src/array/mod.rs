//! [`VoxelArray`]: an array of labels or colours, or a list of points, that is used as a scene.
//!
//! | File | Job |
//! |---|---|
//! | `raw` | reads integers of any type and order as labels or colours |
//! | `indexing` | numbers the distinct values, and quantises colours if there are too many |
//! | `materials` | a colour for each label, and a material for each colour |
//! | `npy` | NumPy's file format |
//! | `stretch`, `to_model` | make a [`Model`](crate::model::Model), whose voxels are cubes |

mod error;
mod indexing;
mod materials;
mod npy;
mod raw;
mod stretch;
mod to_model;

use std::borrow::Cow;
use std::collections::HashMap;

use bitvox_core::{Aabb, Appearance};
use glam::{I64Vec3, IVec3, UVec3};
use serde::{Deserialize, Serialize};

pub use self::error::ArrayError;
use self::error::{MAX_POINTS, check_dense_size, check_sides};
use self::indexing::index_colours;
pub use self::materials::label_colour;
pub use self::npy::looks_like_npy;
pub use self::raw::{ItemKind, RawArray};
pub use self::stretch::Stretch;
pub use self::to_model::ArrayModel;

/// What one value of a [`VoxelArray`] stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The number that the user's array has for it. It holds any `i64` or `u64`.
    pub label: i128,
    /// Red, green and blue in sRGB, and opacity.
    pub colour: [u8; 4],
    /// A name, such as a Minecraft block state.
    pub name: String,
    /// The whole material, if it has more to it than its colour, such as the light of a lamp.
    pub material: Option<Appearance>,
}

impl Entry {
    /// The entry of empty cells.
    pub fn air() -> Self {
        Self { label: 0, colour: [0; 4], name: "air".to_owned(), material: None }
    }

    fn for_label(label: i128) -> Self {
        let [red, green, blue] = label_colour(label);
        Self {
            label,
            colour: [red, green, blue, u8::MAX],
            name: format!("label {label}"),
            material: None,
        }
    }

    fn for_colour(label: i128, colour @ [red, green, blue, alpha]: [u8; 4]) -> Self {
        let opacity = if alpha == u8::MAX { String::new() } else { format!("{alpha:02x}") };
        Self {
            label,
            colour,
            name: format!("#{red:02x}{green:02x}{blue:02x}{opacity}"),
            material: None,
        }
    }
}

/// Which axis of a dense array runs fastest in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemoryOrder {
    /// The last axis, as in C.
    C,
    /// The first axis, as in Fortran.
    Fortran,
}

impl MemoryOrder {
    /// The distance between neighbouring cells along x, y and z, in an array of `size` cells.
    fn strides(self, size: UVec3) -> [usize; 3] {
        let [x, y, z] = size.as_usizevec3().to_array();
        match self {
            Self::C => [y * z, z, 1],
            Self::Fortran => [1, x, x * y],
        }
    }
}

/// Where the values of a [`VoxelArray`] are.
#[derive(Clone, Serialize, Deserialize)]
enum Positions {
    /// There is a value for every cell.
    Dense(MemoryOrder),
    /// The position of each value. If a position is listed twice, the later value wins.
    Points(#[serde(with = "bitvox_mesh::raw")] Vec<[u32; 3]>),
}

/// A box of cells, each of which is air or one of up to 65,535 [entries](Entry).
#[derive(Clone, Serialize, Deserialize)]
pub struct VoxelArray {
    size: [u32; 3],
    /// The position that cell (0, 0, 0) has in whatever the array was made from.
    pub origin: [i32; 3],
    positions: Positions,
    /// Indices into `entries`.
    #[serde(with = "bitvox_mesh::raw")]
    values: Vec<u16>,
    /// The first is air.
    entries: Vec<Entry>,
    /// Whether the user gave colours, so that the labels are only a numbering of those.
    pub is_of_colours: bool,
}

impl VoxelArray {
    /// An array of the cells in `bounds`. `read` returns an index into `entries` for each, in C's order,
    /// and is called only if the box is within the limits.
    pub fn from_values<E: From<ArrayError>>(
        bounds: Aabb,
        read: impl FnOnce() -> Result<(Vec<u16>, Vec<Entry>), E>,
    ) -> Result<Self, E> {
        let size = check_dense_size(bounds.size().to_array().map(u64::from))?;
        let (values, entries) = read()?;
        let positions = Positions::Dense(MemoryOrder::C);
        let origin = bounds.low.into();
        Ok(Self { size, origin, positions, values, entries, is_of_colours: false })
    }

    /// An array that is air but for some points. Its origin is their lowest corner. With no `colours`,
    /// every point has label 1; otherwise there must be one for each point.
    pub fn from_points(
        points: &[[i32; 3]],
        colours: Option<&[[u8; 4]]>,
    ) -> Result<Self, ArrayError> {
        if points.len() as u64 > MAX_POINTS {
            return Err(ArrayError::TooManyPoints);
        }
        let corners = points.iter().map(|&point| IVec3::from(point).as_i64vec3());
        let low = corners.clone().reduce(I64Vec3::min).unwrap_or_default();
        let high = corners.clone().reduce(I64Vec3::max).map_or(low, |last| last + 1);
        let size = check_sides((high - low).as_u64vec3().into())?;
        let positions = Vec::from_iter(corners.map(|point| (point - low).as_uvec3().to_array()));
        let (values, entries) = match colours {
            Some(colours) => index_colours(points.len(), |nth| colours[nth], |nth| positions[nth]),
            None => (vec![1; points.len()], vec![Entry::air(), Entry::for_label(1)]),
        };
        Ok(Self {
            size,
            origin: low.as_ivec3().into(),
            positions: Positions::Points(positions),
            values,
            entries,
            is_of_colours: colours.is_some(),
        })
    }

    /// The box of all cells. Its lowest corner is (0, 0, 0).
    pub fn bounds(&self) -> Aabb {
        Aabb { low: IVec3::ZERO, high: UVec3::from(self.size).as_ivec3() }
    }

    /// What each value stands for. The first is air.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries but for air, to recolour or rename.
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.entries[1..]
    }

    /// Gives each label the colour, the name and the material that it has in `other`, if it is there.
    pub fn describe_like(&mut self, other: &Self) {
        let by_label =
            HashMap::<_, _>::from_iter(other.entries.iter().map(|entry| (entry.label, entry)));
        for entry in self.entries_mut() {
            if let Some(&known) = by_label.get(&entry.label) {
                entry.clone_from(known);
            }
        }
        self.is_of_colours = other.is_of_colours;
    }

    /// The value of every cell, and their order. It fails if there are too many cells.
    pub fn dense_values(&self) -> Result<(Cow<'_, [u16]>, MemoryOrder), ArrayError> {
        match self.positions {
            Positions::Dense(order) => Ok((Cow::Borrowed(&self.values), order)),
            Positions::Points(_) => {
                Ok((self.cropped(self.bounds())?.values.into(), MemoryOrder::C))
            }
        }
    }

    /// A dense copy of the cells that are inside `within`. It fails if there are too many.
    pub fn cropped(&self, within: Aabb) -> Result<Self, ArrayError> {
        let part = self.bounds().intersection(within);
        let part = if part.is_empty() { Aabb::default() } else { part };
        let index = |cell: IVec3, strides: [usize; 3]| cell.as_usizevec3().dot(strides.into());
        let cropped = Self::from_values(part, || {
            let strides = MemoryOrder::C.strides(part.size());
            let mut values = vec![0; part.volume()];
            match &self.positions {
                Positions::Dense(order) => {
                    let own_strides = order.strides(self.size.into());
                    for (first, row) in (part.low.x..part.high.x)
                        .flat_map(|x| {
                            (part.low.y..part.high.y).map(move |y| IVec3::new(x, y, part.low.z))
                        })
                        .zip(values.chunks_mut(strides[1].max(1)))
                    {
                        let own_row =
                            self.values[index(first, own_strides)..].iter().step_by(own_strides[2]);
                        for (value, &own) in row.iter_mut().zip(own_row) {
                            *value = own;
                        }
                    }
                }
                Positions::Points(points) => {
                    for (&point, &value) in points.iter().zip(&self.values) {
                        let cell = UVec3::from(point).as_ivec3();
                        if part.contains(cell) {
                            values[index(cell - part.low, strides)] = value;
                        }
                    }
                }
            }
            Ok::<_, ArrayError>((values, self.entries.clone()))
        })?;
        let origin = (IVec3::from(self.origin) + part.low).into();
        Ok(Self { origin, is_of_colours: self.is_of_colours, ..cropped })
    }
}
