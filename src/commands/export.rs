//! Meshes one scene, and writes it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use glam::IVec3;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::cli::MeshCommand;
use super::progress::progress;
use super::report::{Report, rounded};
use super::subject::{Subject, tell};
use super::tally::Tally;
use super::values::ensure_apart;
use crate::export::{Chunked, Colours, Export, Format, ModelMesh, Piece, PieceMaker, Staging};
use crate::formats::Replacement;
use crate::mesh::Mesher;
use crate::minecraft::Stacks;
use crate::model::ModelFile;
use crate::viewer::milliseconds;

/// An `f32` holds every whole number up to here.
const LONGEST: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct Assignment<'a> {
    pub scene: &'a Path,
    pub output: Option<&'a Path>,
    /// Every scene of the command. None may be overwritten.
    pub inputs: &'a [PathBuf],
    pub arguments: &'a MeshCommand,
    /// Whether it shows its own progress.
    pub is_alone: bool,
}

impl Assignment<'_> {
    fn progress(&self, stage: &'static str, steps: u64) -> ProgressBar {
        if self.is_alone { progress(stage, steps) } else { ProgressBar::hidden() }
    }

    fn failure(&self) -> String {
        self.output.map_or_else(
            || format!("cannot mesh {}", self.scene.display()),
            |path| format!("cannot write {}", path.display()),
        )
    }

    fn mesher(&self) -> Mesher {
        let flags = &self.arguments.meshing;
        Mesher::new(flags.mesher)
            .with_ao(!flags.no_ao)
            .with_instruction_set(flags.simd.unwrap_or_default())
    }

    fn export(&self) -> Export {
        let &MeshCommand { colours, watertight, scale, origin, .. } = self.arguments;
        let export = match self.arguments.format() {
            Some(Format::Stl) => Export::for_printing(),
            _ => Export::default().with_colours(colours).with_watertight(watertight),
        };
        export.with_scale(scale).with_origin(origin)
    }

    /// The most quads, if they must be kept: about 2 GiB of work, what a `.glb` holds, or 1 GiB.
    fn most_quads(&self) -> Option<u64> {
        match self.arguments.format() {
            _ if self.arguments.watertight || self.arguments.colours == Colours::Baked => {
                Some(1 << 23)
            }
            Some(Format::Stl) => Some(1 << 23),
            Some(Format::Glb) => Some(1 << 25),
            Some(Format::Obj) => Some(1 << 27),
            None => None,
        }
    }

    /// Meshes on the present thread pool. Pieces that need not be kept are counted and dropped.
    fn pieces(&self, voxels: &dyn Chunked, counts_voxels: bool) -> Result<(Tally, Vec<Piece>)> {
        let (bar, quads, most) =
            (self.progress("meshing", voxels.parts() as u64), AtomicU64::new(0), self.most_quads());
        let make = |maker: &mut PieceMaker, part| {
            let mut tally = Tally::default();
            let mut pieces = maker.make(voxels, part, |origin, chunk| {
                if counts_voxels {
                    tally.count_voxels(origin, chunk);
                }
            });
            bar.inc(1);
            pieces.iter().for_each(|piece| tally.count_piece(piece));
            let so_far = tally.quads + quads.fetch_add(tally.quads, Ordering::Relaxed);
            if let Some(most) = most.filter(|&most| so_far > most) {
                bail!(
                    "the mesh has more than {most} quads, the most for such an export. --box takes a part"
                );
            }
            pieces.retain(|_| most.is_some());
            Ok((tally, pieces))
        };
        let join = |(a, mut first): (Tally, Vec<_>), (b, second): (Tally, Vec<_>)| {
            first.extend(second);
            Ok((a.add(b), first))
        };
        let maker = || PieceMaker::new(self.mesher(), voxels.palette(), self.export());
        let each = (0..voxels.parts()).into_par_iter().with_min_len(4).map_init(maker, make);
        each.try_reduce(Default::default, join).with_context(|| self.failure())
    }

    fn objects(&self) -> Result<ModelMesh> {
        let (mut file, frame) =
            (ModelFile::open(self.scene)?, self.arguments.selection.frame.unwrap_or(0));
        if self.arguments.meshing.opaque {
            file.make_opaque();
        }
        Ok(file.objects(frame, self.mesher(), self.export())?)
    }

    /// Gives the counts of the quads, and the mesh if it is kept. The rest goes into `report`.
    fn mesh(&self, subject: &Subject, report: &mut Report) -> Result<(Tally, Option<ModelMesh>)> {
        let (tally, pieces, palette, voxels, low, size, colours);
        match subject {
            Subject::Model(model) => {
                (tally, pieces) = if self.arguments.objects {
                    Default::default()
                } else {
                    self.pieces(&**model, false)?
                };
                (palette, voxels, low, size, colours) = (
                    model.palette().clone(),
                    model.voxels(),
                    model.low(),
                    model.size(),
                    model.colours(),
                );
            }
            Subject::Minecraft(dimension) => {
                ensure!(!self.arguments.objects, "{}: only a model has --objects", self.failure());
                let stacks = Stacks::of(dimension);
                (tally, pieces) = self.pieces(&stacks, true)?;
                tell(self.scene, &dimension.notes());
                let [first, last] =
                    tally.bounds.map_or([IVec3::ZERO; 2], |bounds| [bounds.low, bounds.high]);
                (palette, voxels, low, size, colours) = (
                    stacks.palette().clone(),
                    tally.voxels,
                    first,
                    (last - first).as_uvec3().into(),
                    tally.colours(),
                );
            }
        }
        let is_cut_out =
            voxels == 0 && self.output.is_some() && self.arguments.selection.cut.is_some();
        ensure!(
            !is_cut_out,
            "{}: there is nothing in that --box. `bitvox info` gives the scene's bounds",
            self.failure()
        );
        report.add("voxels", voxels);
        report.add("size", size);
        report.add("colours", colours);
        let mesh = match self.most_quads() {
            _ if self.arguments.objects => Some(self.objects().with_context(|| self.failure())?),
            Some(_) if size.into_iter().any(|side| side > LONGEST) => bail!(
                "{}: a mesh may be {LONGEST} voxels across. --box takes a part",
                self.failure()
            ),
            Some(_) => Some(ModelMesh::new(
                vec![pieces],
                Staging { low, size, objects: Vec::new() },
                &palette,
                self.export(),
            )),
            None => None,
        };
        Ok((tally, mesh))
    }

    fn ensure_apart(&self, output: &Path) -> Result<()> {
        self.inputs
            .iter()
            .filter(|_| output.exists())
            .try_for_each(|input| ensure_apart(input, output))
    }
}

pub(super) fn export(assignment: Assignment) -> Result<Report> {
    let Assignment { scene, output, arguments, .. } = assignment;
    if let Some(output) = output {
        assignment.ensure_apart(output)?;
        Replacement::new(output).with_context(|| assignment.failure())?;
    }
    let bar = assignment.progress("reading", 1);
    let subject = Subject::open(scene, &arguments.selection, arguments.meshing.opaque)?;
    drop(bar);

    let (start, mut report) = (Instant::now(), Report::default());
    let (tally, mesh) = assignment.mesh(&subject, &mut report)?;
    let counts = mesh.as_ref().map_or([tally.faces, tally.quads, 2 * tally.quads], |mesh| {
        [mesh.faces(), mesh.quads(), mesh.triangles()]
    });
    ["faces", "quads", "triangles"]
        .into_iter()
        .zip(counts)
        .for_each(|(key, count)| report.add(key, count));
    report.add("mesh_ms", rounded(milliseconds(start.elapsed())));

    if let Some((output, mesh)) = output.zip(mesh) {
        if arguments.format() == Some(Format::Obj) {
            mesh.companions(output)
                .iter()
                .try_for_each(|name| assignment.ensure_apart(&output.with_file_name(name)))?;
        }
        let bar = assignment.progress("writing", mesh.quads());
        mesh.save_counting(output, &mut || bar.inc(1)).with_context(|| assignment.failure())?;
    }
    Ok(report)
}
