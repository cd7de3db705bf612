//! [`VolumeMesh::save`] and [`LabelMeshes::save`], which write the meshes of a volume to a file.

use std::io;
use std::path::Path;

use bitvox_core::{Aabb, Appearance, Pattern};
use glam::{DAffine3, IVec3};

use super::chunks::ChunkQuads;
use super::error::ExportError;
use super::mesh::{ModelMesh, SceneNode};
use super::options::Export;
use super::save::ExportFormat;
use crate::volume::{Integer, LabelMeshes, VolumeMesh};

const AIR: Appearance = Appearance::matte([0; 3], Pattern::Plain);

fn appearance([colour @ .., alpha]: [u8; 4]) -> Appearance {
    Appearance { opacity: f32::from(alpha) / 255.0, ..Appearance::matte(colour, Pattern::Plain) }
}

fn point(cell: [usize; 3]) -> IVec3 {
    IVec3::from(cell.map(|at| at as i32))
}

impl<T: Integer> VolumeMesh<T> {
    /// Writes `.glb`, `.obj` or `.stl`, as [`ModelMesh::save`] does.
    ///
    /// `palette` is called once for each of [`ids`](Self::ids), and returns red, green and blue in
    /// sRGB, and opacity. The colours go into the vertices, darkened by any ambient occlusion. An
    /// `.stl` uses the options of [`Export::for_printing`]: it is one watertight solid, rotated so
    /// that y becomes z.
    ///
    /// # Errors
    /// As for [`ModelMesh::save`].
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        mut palette: impl FnMut(T) -> [u8; 4],
    ) -> io::Result<()> {
        // The file gets materials only for the ids that have faces.
        let mut appearances = vec![AIR];
        let mut materials = vec![0; 1 << 16];
        for compact_id in self.compact_ids() {
            materials[usize::from(compact_id)] = appearances.len() as u16;
            appearances.push(appearance(palette(self.original_id(compact_id))));
        }
        let is_solid = ExportFormat::from_path(path.as_ref()) == Some(ExportFormat::Stl);
        let chunks = self.chunks(is_solid, |id| materials[usize::from(id)]);
        let export = self.export(if is_solid { Export::for_printing() } else { Export::default() });
        ModelMesh::new(vec![chunks], Vec::new(), self.bounds(), &appearances, export).save(path)
    }

    /// The quads, each with the `material` for its compact id. A solid has no faces behind glass.
    fn chunks(&self, is_solid: bool, material: impl Fn(u16) -> u16) -> Vec<ChunkQuads> {
        let chunks = self.parts.iter().map(|part| {
            let quads = (part.quads.iter().enumerate())
                .filter(|&(index, _)| !is_solid || part.is_covered.get(index) != Some(&1))
                .map(|(_, quad)| quad.with_id(material(quad.id())));
            ChunkQuads { origin: point(part.corner), quads: quads.collect(), covered: 0 }
        });
        chunks.collect()
    }

    fn export(&self, base: Export) -> Export {
        Export { spacing: self.spacing, ..base }.with_watertight(self.is_watertight)
    }

    fn bounds(&self) -> Aabb {
        Aabb { low: IVec3::ZERO, high: point(self.size) }
    }
}

impl<T: Integer> LabelMeshes<T> {
    /// Writes `.glb` or `.obj`, with a node for each label. `describe` is called for each in turn, and
    /// returns its name and its red, green, blue and opacity. The meshes must come from one volume.
    ///
    /// # Errors
    /// As for [`ModelMesh::save`], or if the name has another ending.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        describe: impl FnMut(T) -> (String, [u8; 4]),
    ) -> io::Result<()> {
        let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidInput, cause);
        let format = ExportFormat::from_path(path.as_ref());
        if !matches!(format, Some(ExportFormat::Glb | ExportFormat::Obj)) {
            return Err(invalid("the name must end in .glb or .obj".to_owned()));
        }
        let (_, first) = self.0.first().ok_or_else(|| invalid(ExportError::Empty.to_string()))?;
        self.to_nodes(first.export(Export::default()), describe).save(path)
    }

    /// One mesh with a node for each label. `describe` is as in [`save`](Self::save).
    #[doc(hidden)]
    pub fn to_nodes(
        &self,
        export: Export,
        mut describe: impl FnMut(T) -> (String, [u8; 4]),
    ) -> ModelMesh {
        let mut appearances = vec![AIR];
        let mut surfaces = Vec::new();
        let mut nodes = Vec::new();
        for (material, (id, mesh)) in (1..=u16::MAX).zip(&self.0) {
            let (name, colour) = describe(*id);
            appearances.push(appearance(colour));
            let surface = Some(surfaces.len());
            nodes.push(SceneNode {
                name: Some(name),
                parent: None,
                transform: DAffine3::IDENTITY,
                surface,
            });
            surfaces.push(mesh.chunks(false, |_| material));
        }
        let bounds = self.0.first().map(|(_, mesh)| mesh.bounds()).unwrap_or_default();
        ModelMesh::new(surfaces, nodes, bounds, &appearances, export)
    }
}
