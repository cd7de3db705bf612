//! The job that meshes one scene and writes it to a file.

use std::path::PathBuf;

use anyhow::{Context, Error, Result, anyhow, ensure};
use bitvox_core::files::AtomicFile;
use bitvox_core::{Aabb, VoxelCounts};
use bitvox_formats::export::{
    BlockTreatment, Colours, Export, ExportError, ExportFormat, ExportRegion,
    GAME_TEXTURES_WARNING, ModelMesh, Origin, Threads, max_quads_in_glb,
};
use bitvox_mesh::{Algorithm, InstructionSet, Mesher};
use bitvox_minecraft::SchematicFormat;
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::cancellable::CancellableSource;
use super::progress::{JobStage, Monitor};
use super::report::{Report, rounded};
use super::{array, by_name, cannot_write, schematic};
use crate::scene::{Scene, SceneRequest, ensure_not_an_input, voxel_facts};
use crate::viewer::milliseconds;

/// The most quads to weld or to bake into an atlas. Processing this many takes about 2 GiB of
/// memory.
const MAX_PROCESSED_QUADS: u64 = 1 << 23;
/// The most quads to keep for an `.obj` file. This many take 1 GiB of memory.
const MAX_OBJ_QUADS: u64 = 1 << 27;
/// How many quads are written between progress reports. A report for each quad would be too slow.
const QUADS_PER_REPORT: u64 = 4096;

/// Meshes a scene, and exports it. With [`ExportFormat::Stl`] the result is a solid for 3D printing.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportJob {
    /// The scene, or a box of it.
    pub scene: SceneRequest,
    /// The file to write. Without one, the job only reports statistics.
    pub output: Option<PathBuf>,
    /// The format of the output, if there is one.
    #[serde(with = "by_name")]
    pub format: Option<ExportFormat>,
    /// How the file stores colours.
    #[serde(with = "by_name")]
    pub colours: Colours,
    /// Whether the mesh must have no T-junction or open edge.
    pub watertight: bool,
    /// Whether each object of a model, or each kind of block, gets a named node.
    pub objects: bool,
    /// Whether an `.stl` file keeps only the largest connected piece.
    pub largest_only: bool,
    /// The size of a voxel, in the file's units.
    pub scale: f32,
    /// The point of the bounding box that is moved to the origin.
    #[serde(with = "by_name")]
    pub origin: Origin,
    /// The meshing algorithm.
    pub mesher: Algorithm,
    /// Whether the mesh has ambient occlusion.
    pub ao: bool,
}

/// The result of meshing a scene.
struct Meshed {
    voxels: VoxelCounts,
    faces: u64,
    quads: u64,
    triangles: u64,
    /// `None` if the quads were only counted.
    mesh: Option<ModelMesh>,
}

impl ExportJob {
    /// An export with the command line's default settings.
    pub(super) fn new(scene: SceneRequest, output: PathBuf, format: ExportFormat) -> Self {
        Self {
            scene,
            output: Some(output),
            format: Some(format),
            colours: Colours::default(),
            watertight: false,
            objects: false,
            largest_only: false,
            scale: 1.0,
            origin: Origin::default(),
            mesher: Algorithm::BinaryGreedy,
            ao: true,
        }
    }

    /// Runs the job on the current rayon pool. It refuses to overwrite any of the `inputs`, which
    /// are all the scenes of a command.
    pub(crate) fn run(
        &self,
        inputs: &[PathBuf],
        instructions: InstructionSet,
        monitor: &Monitor,
    ) -> Result<Report> {
        let failure = || match &self.output {
            Some(output) => cannot_write(output),
            None => format!("cannot mesh {}", self.scene),
        };
        if let Some(output) = &self.output {
            ensure_not_an_input(output, inputs, &self.scene.packs.paths)?;
            // This fails before any work is done if the file cannot be written.
            AtomicFile::new(output).with_context(failure)?;
        }
        monitor.begin(JobStage::Reading, 1)?;
        let scene = Scene::open(&self.scene)?;
        match self.export(&scene, instructions, monitor) {
            Ok(mut report) => {
                let is_stretched = self.scene.spacing.is_some_and(|[x, y, z]| x != y || y != z);
                if is_stretched && self.format.is_some_and(ExportFormat::has_voxels) {
                    report.add_output_note("such a file has no spacing, so each cell is one cube");
                }
                report.with_scene_notes(&self.scene, scene.source.notes())
            }
            Err(error) => {
                // The exporters report a cancelled read as an unreadable chunk, so check for
                // cancellation first.
                monitor.check()?;
                Err(self.add_advice(error).context(failure()))
            }
        }
    }

    /// Rewords the errors that the user can avoid with another `--box`.
    fn add_advice(&self, error: Error) -> Error {
        match error.downcast_ref() {
            Some(ExportError::TooLarge(cause)) => anyhow!("{cause}. --box takes a part"),
            Some(ExportError::Empty) if self.scene.crop.is_some() => anyhow!(
                "there is nothing in that --box. `bitvox info` gives the bounds of what is in a \
                 scene, or in a larger box"
            ),
            Some(ExportError::Empty) => anyhow!("{} has no voxels", self.scene),
            _ => error,
        }
    }

    /// How Minecraft blocks are exported, and a note for the user if they lose their shapes.
    fn block_treatment(&self) -> (BlockTreatment, Option<&'static str>) {
        match self.format {
            Some(ExportFormat::Vox) => (
                BlockTreatment::Cubes,
                Some("each block becomes a cube, in the nearest of 255 colours"),
            ),
            Some(ExportFormat::Stl) => (
                BlockTreatment::Shapes,
                Some(
                    "nothing is thinner than a quarter of a block, and plants, torches and the \
                     like are left out",
                ),
            ),
            _ if self.watertight || self.colours == Colours::Palette => (
                BlockTreatment::Bulk,
                Some("in such an export blocks become cubes, and small ones are left out"),
            ),
            _ => (BlockTreatment::Shapes, None),
        }
    }

    fn export(
        &self,
        scene: &Scene,
        instructions: InstructionSet,
        monitor: &Monitor,
    ) -> Result<Report> {
        let schematic_format = match self.format {
            Some(ExportFormat::Schem) => Some(SchematicFormat::Sponge),
            Some(ExportFormat::Litematic) => Some(SchematicFormat::Litematic),
            _ => None,
        };
        if let (Some(format), Some(output)) = (schematic_format, &self.output) {
            let crop = self.scene.crop.unwrap_or(Aabb::EVERYWHERE);
            let within = (scene.contents.export_bounds)()?.intersection(crop);
            return schematic::save(scene, within, format, output, monitor);
        }
        if let (Some(ExportFormat::Npy), Some(output)) = (self.format, &self.output) {
            return array::save(scene, self.scene.crop, output, monitor);
        }
        let is_vox = self.format == Some(ExportFormat::Vox);
        let (blocks, note) = self.block_treatment();
        monitor.begin(if is_vox { JobStage::Writing } else { JobStage::Meshing }, 1)?;
        // An array's mesh is in the array's coordinates, wherever its voxels are.
        let crop = self.scene.crop.unwrap_or(Aabb::EVERYWHERE);
        let array_bounds =
            scene.contents.array.as_ref().map(|it| it.array.bounds().intersection(crop));
        let region = ExportRegion {
            source: &CancellableSource { source: &*scene.source, monitor },
            within: (scene.contents.export_bounds)()?,
            anchor: array_bounds.filter(|it| !is_vox && !it.is_empty()).or(scene.object_bounds()),
            blocks,
            threads: Threads::Pool,
            progress: &|done, total| monitor.set_steps(done, total),
        };
        let start = Instant::now();
        let mut report = Report::default();
        if let Some(note) = note
            && scene.has_blocks()
        {
            report.add_output_note(note);
        }
        if is_vox && let Some(output) = &self.output {
            if scene.source.palette().is_wide() {
                report.add_output_note("each voxel gets the nearest of 255 colours");
            }
            let (voxels, models) = region.save_vox(output)?;
            report.add_facts(voxel_facts(&voxels));
            report.add("models", models);
            report.add("written", [output.to_string_lossy()]);
            return Ok(report);
        }

        let Meshed { voxels, faces, quads, triangles, mesh } =
            self.mesh(scene, region, instructions)?;
        report.add_facts(voxel_facts(&voxels));
        report.add("faces", faces);
        report.add("quads", quads);
        report.add("triangles", triangles);
        report.add("mesh_ms", rounded(milliseconds(start.elapsed())));
        let (Some(output), Some(mesh)) = (&self.output, mesh) else { return Ok(report) };
        if voxels.voxels() == 0 {
            return Err(ExportError::Empty.into());
        }
        ensure!(quads > 0, "all that is there is too thin to print");
        if mesh.has_game_textures {
            report.add_output_note(format!(
                "the export {GAME_TEXTURES_WARNING}. With --pack none it has none"
            ));
        }
        self.report_pieces(mesh.pieces, &mut report);

        monitor.begin(JobStage::Writing, quads)?;
        let mut done = 0u64;
        let written = mesh.save_cancellably(output, || {
            done += 1;
            if done.is_multiple_of(QUADS_PER_REPORT) {
                monitor.set_steps(done, quads);
                monitor.check().map_err(std::io::Error::other)?;
            }
            Ok(())
        })?;
        report.add("written", Vec::from_iter(written.iter().map(|path| path.to_string_lossy())));
        Ok(report)
    }

    /// Reports the number of a solid's separate pieces. `pieces` is 0 if the mesh is not a solid.
    fn report_pieces(&self, pieces: usize, report: &mut Report) {
        if pieces == 0 {
            return;
        }
        if pieces > 1 {
            report.add_output_note(if self.largest_only {
                format!("of {pieces} separate pieces, only the largest is kept")
            } else {
                format!("it prints as {pieces} separate pieces. --largest keeps only the largest")
            });
        }
        report.add("pieces", if self.largest_only { 1 } else { pieces });
    }

    fn mesh(
        &self,
        scene: &Scene,
        region: ExportRegion,
        instructions: InstructionSet,
    ) -> Result<Meshed> {
        let options = self.export_options();
        let has_shapes = region.catalogue().is_some();
        // An .obj file cannot store the ambient occlusion of textured faces, and those faces merge
        // better without ambient occlusion.
        let has_ao = self.ao && !(has_shapes && self.format == Some(ExportFormat::Obj));
        let mesher = Mesher::new(self.mesher).with_ao(has_ao).with_instruction_set(instructions);
        let array =
            scene.contents.array.as_ref().filter(|it| self.objects && !it.array.is_of_colours);
        let (voxels, mesh) = if let Some(stored) = array {
            let mesh = stored.array.mesh_labels(region.anchor.unwrap_or_default(), options)?;
            (region.count_voxels(|_| Ok(()))?, mesh)
        } else if self.objects && !has_shapes {
            let read_file = scene.contents.objects.as_ref().context(if scene.has_blocks() {
                "blocks have no --objects with --watertight or --colours palette"
            } else {
                "only a model, an array of labels, a schematic or a Minecraft world has --objects"
            })?;
            ensure!(self.scene.crop.is_none(), "a model's --objects cannot be used with --box");
            let mesh = read_file()?.objects(self.scene.frame.unwrap_or(0), mesher, options)?;
            (region.count_voxels(|_| Ok(()))?, mesh)
        } else if let Some(max_quads) = self.max_quads(has_shapes, has_ao) {
            region.mesh(&mesher, options, max_quads)?
        } else {
            let counts = region.count_quads(&mesher, options)?;
            return Ok(Meshed {
                voxels: counts.voxels,
                faces: counts.faces,
                quads: counts.quads,
                triangles: 2 * counts.quads,
                mesh: None,
            });
        };
        Ok(Meshed {
            voxels,
            faces: mesh.faces(),
            quads: mesh.quads(),
            triangles: mesh.triangles(),
            mesh: Some(mesh),
        })
    }

    fn export_options(&self) -> Export {
        let options = match self.format {
            Some(ExportFormat::Stl) => Export::for_printing(),
            _ => Export::default().with_colours(self.colours).with_watertight(self.watertight),
        };
        let mut options = options.with_scale(self.scale).with_origin(self.origin);
        options.spacing = self.scene.spacing.unwrap_or([1.0; 3]);
        options.keeps_largest = self.largest_only;
        options.has_object_per_block = self.objects;
        options
    }

    /// The most quads that the mesh may have, or `None` if they need only be counted.
    fn max_quads(&self, has_shapes: bool, has_ao: bool) -> Option<u64> {
        let is_baked = self.colours == Colours::Baked && !has_shapes;
        if self.watertight || is_baked {
            return Some(MAX_PROCESSED_QUADS);
        }
        match self.format? {
            ExportFormat::Stl => Some(MAX_PROCESSED_QUADS),
            ExportFormat::Glb => Some(max_quads_in_glb(1 + u64::from(has_shapes && has_ao))),
            ExportFormat::Obj => Some(MAX_OBJ_QUADS),
            ExportFormat::Vox
            | ExportFormat::Schem
            | ExportFormat::Litematic
            | ExportFormat::Npy => None,
        }
    }
}
