//! Meshes one scene, and writes it.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressBar;

use super::cli::MeshCommand;
use super::progress::{follow, progress};
use super::report::{Report, rounded, tell};
use super::values::ensure_apart;
use crate::export::{
    Colours, Export, ExportError, Format, GAME_TEXTURES, ModelMesh, Region, Threads,
};
use crate::files::Replacement;
use crate::mesh::Mesher;
use crate::scene::{Request, Scene, totals};
use crate::viewer::milliseconds;
use crate::voxel::Tally;

pub(super) struct Assignment<'a> {
    pub request: &'a Request,
    pub output: Option<&'a Path>,
    /// Every scene of the command. None may be overwritten.
    pub inputs: &'a [PathBuf],
    pub arguments: &'a MeshCommand,
    /// Whether it shows its own progress.
    pub is_alone: bool,
}

impl Assignment<'_> {
    pub fn run(&self) -> Result<Report> {
        let failure = || match self.output {
            Some(output) => format!("cannot write {}", output.display()),
            None => format!("cannot mesh {}", self.request),
        };
        if let Some(output) = self.output {
            let mut inputs = self.inputs.iter().filter(|_| output.exists());
            inputs.try_for_each(|input| ensure_apart(input, output))?;
            Replacement::new(output).with_context(failure)?;
        }
        let bar = self.progress("reading", 1);
        let scene = Scene::open(self.request)?;
        drop(bar);
        let mut own = Vec::new();
        let mut report = self
            .export(&scene, &mut own)
            .map_err(|error| self.advise(error))
            .with_context(failure)?;
        if scene.source.catalogue().is_some() && !self.has_shapes() {
            own.push(
                "in such an export blocks become cubes, and small ones are left out".to_owned(),
            );
        }
        let mut notes = scene.source.notes();
        notes.extend(own.into_iter().map(Into::into));
        tell(self.request.path(), &notes)?;
        if self.arguments.json {
            report.add("notes", Vec::from_iter(notes.into_iter().map(|note| note.text)));
        }
        Ok(report)
    }

    fn progress(&self, stage: &'static str, steps: u64) -> ProgressBar {
        if self.is_alone { progress(stage, steps) } else { ProgressBar::hidden() }
    }

    /// Says what to do about an error, if `--box` can mend it.
    fn advise(&self, error: anyhow::Error) -> anyhow::Error {
        match error.downcast_ref() {
            Some(ExportError::TooLarge(cause)) => anyhow!("{cause}. --box takes a part"),
            Some(ExportError::Empty) if self.request.cut.is_some() => {
                anyhow!(
                    "there is nothing in that --box. `bitvox info` gives the bounds of what is in a scene, or in a larger box"
                )
            }
            Some(ExportError::Empty) => anyhow!("{} has no voxels to show", self.request),
            _ => error,
        }
    }

    /// Whether blocks keep their shapes and textures.
    fn has_shapes(&self) -> bool {
        let &MeshCommand { colours, watertight, .. } = self.arguments;
        let is_plain = matches!(self.arguments.format(), Some(Format::Stl | Format::Vox));
        !is_plain && !watertight && colours == Colours::Vertex
    }

    /// Adds to `notes` what there is to tell of the file.
    fn export(&self, scene: &Scene, notes: &mut Vec<String>) -> Result<Report> {
        let is_vox = self.arguments.format() == Some(Format::Vox);
        let bar = self.progress(if is_vox { "writing" } else { "meshing" }, 1);
        let region = Region {
            source: &*scene.source,
            within: (scene.contents.part)()?,
            anchor: scene.object(),
            has_shapes: self.has_shapes(),
            threads: Threads::Pool,
            progress: &follow(&bar),
        };
        let (start, mut report) = (Instant::now(), Report::default());
        if let Some(output) = self.output.filter(|_| is_vox) {
            let (tally, models) = region.save_vox(output)?;
            report.add_facts(totals(&tally));
            report.add("models", models);
            report.add("written", [output.to_string_lossy()]);
            return Ok(report);
        }

        let (tally, [faces, quads, triangles], mesh) = self.mesh(scene, region)?;
        bar.finish_and_clear();
        report.add_facts(totals(&tally));
        report.add("faces", faces);
        report.add("quads", quads);
        report.add("triangles", triangles);
        report.add("mesh_ms", rounded(milliseconds(start.elapsed())));
        if let Some((output, mesh)) = self.output.zip(mesh) {
            if tally.voxels() == 0 {
                return Err(ExportError::Empty.into());
            }
            notes.extend(
                mesh.has_game_textures
                    .then(|| format!("the export {GAME_TEXTURES}. With --pack none it has none")),
            );
            let bar = self.progress("writing", quads);
            let written = mesh.save_with_progress(output, || bar.inc(1))?;
            report.add("written", Vec::from_iter(written.iter().map(|it| it.to_string_lossy())));
        }
        Ok(report)
    }

    /// Gives the numbers of faces, quads and triangles, and the mesh if it had to be kept.
    fn mesh(&self, scene: &Scene, region: Region) -> Result<(Tally, [u64; 3], Option<ModelMesh>)> {
        let (flags, export) = (&self.arguments.meshing, self.choices());
        let mesher = Mesher::new(flags.mesher)
            .with_ao(!flags.no_ao)
            .with_instruction_set(flags.simd.unwrap_or_default());
        let (tally, mesh) = if self.arguments.objects {
            let file = scene.contents.objects.as_ref().context("only a model has --objects")?;
            let mesh = file()?.objects(self.request.frame.unwrap_or(0), mesher, export)?;
            (region.tally(|_| Ok(()))?, mesh)
        } else if let Some(most) = self.most_quads() {
            region.mesh(&mesher, export, most)?
        } else {
            let counts = region.count_quads(&mesher, export)?;
            return Ok((counts.tally, [counts.faces, counts.quads, 2 * counts.quads], None));
        };
        Ok((tally, [mesh.faces(), mesh.quads(), mesh.triangles()], Some(mesh)))
    }

    fn choices(&self) -> Export {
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
            Some(Format::Vox) | None => None,
        }
    }
}
