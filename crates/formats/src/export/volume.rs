//! [`VolumeMesh::save`], which writes the mesh of a volume to a file.

use std::io;
use std::path::Path;

use bitvox_core::{Aabb, Appearance, Pattern};
use glam::IVec3;

use super::chunks::ChunkQuads;
use super::mesh::ModelMesh;
use super::options::Export;
use super::save::ExportFormat;
use crate::volume::{Integer, VolumeMesh};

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
        let mut appearances = vec![Appearance::matte([0; 3], Pattern::Plain)];
        let mut materials = vec![0; 1 << 16];
        for compact_id in self.compact_ids() {
            let [colour @ .., alpha] = palette(self.original_id(compact_id));
            let opacity = f32::from(alpha) / 255.0;
            materials[usize::from(compact_id)] = appearances.len() as u16;
            appearances.push(Appearance { opacity, ..Appearance::matte(colour, Pattern::Plain) });
        }
        let is_solid = ExportFormat::from_path(path.as_ref()) == Some(ExportFormat::Stl);
        let point = |cell: [usize; 3]| IVec3::from(cell.map(|at| at as i32));
        let chunks = self.parts.iter().map(|part| {
            let quads = (part.quads.iter().enumerate())
                .filter(|&(index, _)| !is_solid || part.is_covered.get(index) != Some(&1))
                .map(|(_, quad)| quad.with_id(materials[usize::from(quad.id())]));
            ChunkQuads { origin: point(part.corner), quads: quads.collect(), covered: 0 }
        });
        let export = if is_solid { Export::for_printing() } else { Export::default() };
        let export = Export { spacing: self.spacing, ..export }.with_watertight(self.is_watertight);
        let bounds = Aabb { low: IVec3::ZERO, high: point(self.size) };
        ModelMesh::new(vec![chunks.collect()], Vec::new(), bounds, &appearances, export).save(path)
    }
}
