//! Meshes a region.

use std::sync::atomic::{AtomicU64, Ordering};

use super::choices::Export;
use super::error::ExportError;
use super::mesh::ModelMesh;
use super::pieces::PieceMaker;
use super::region::Region;
use crate::mesh::Mesher;
use crate::voxel::Tally;

/// An `f32` holds every whole number up to here.
const LONGEST: u32 = 1 << 24;

/// What meshing has found.
pub(crate) struct Counts {
    pub tally: Tally,
    pub faces: u64,
    pub quads: u64,
}

impl Region<'_> {
    /// Keeps no quad, so a mesh of any size takes little memory.
    pub fn count_quads(&self, mesher: &Mesher, export: Export) -> Result<Counts, ExportError> {
        let [faces, quads] = [0; 2].map(AtomicU64::new);
        let maker = || PieceMaker::new(mesher.another(), self.source.palette(), export);
        let (tally, _) = self.map_counting(
            |_| Ok(()),
            maker,
            |maker, origin, chunk| {
                let piece = maker.make(origin, chunk);
                faces.fetch_add(piece.faces(), Ordering::Relaxed);
                quads.fetch_add(piece.quads.len() as u64, Ordering::Relaxed);
                Ok(None::<()>)
            },
        )?;
        Ok(Counts { tally, faces: faces.into_inner(), quads: quads.into_inner() })
    }

    /// Stops as soon as there are more quads than `most`.
    pub fn mesh(
        &self,
        mesher: &Mesher,
        export: Export,
        most: u64,
    ) -> Result<(Tally, ModelMesh), ExportError> {
        let fits = |tally: &Tally| match tally.size().into_iter().all(|side| side <= LONGEST) {
            true => Ok(()),
            false => Err(ExportError::TooLarge(format!("a mesh may be {LONGEST} voxels across"))),
        };
        let maker = || PieceMaker::new(mesher.another(), self.source.palette(), export);
        let quads = AtomicU64::new(0);
        let (tally, pieces) = self.map_counting(fits, maker, |maker, origin, chunk| {
            let piece = maker.make(origin, chunk);
            let more = piece.quads.len() as u64;
            if more + quads.fetch_add(more, Ordering::Relaxed) > most {
                return Err(ExportError::TooLarge(format!(
                    "the mesh has more than {most} quads, the most for such an export"
                )));
            }
            Ok((more > 0).then_some(piece))
        })?;
        let anchor = self.anchor.or(tally.bounds()).unwrap_or_default();
        let looks = &self.source.palette().0;
        Ok((tally, ModelMesh::new(vec![pieces], Vec::new(), anchor, looks, export)))
    }
}
