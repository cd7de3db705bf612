//! The Export panel.

use bitvox_formats::export::{Colours, ExportFormat};
use glam::UVec2;
use glam::Vec3;
use strum::VariantArray;

use super::ui::{Field, Ui};
use super::widget::{Button, ButtonStyle, Tone};
use crate::app::actions::Action;
use crate::app::{App, Host};
use crate::jobs::{ExportKind, ExportOptions, Progress, has_something_to_frame};
use crate::viewer::CameraMode;

/// The sizes that a voxel may have in an export, as `--scale` takes them.
const SCALES: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

fn mesh_options(ui: &mut Ui, options: &mut ExportOptions) {
    let formats = [
        (ExportFormat::Glb, ".glb"),
        (ExportFormat::Obj, ".obj"),
        (ExportFormat::Vox, ".vox"),
        (ExportFormat::Npy, ".npy"),
    ];
    let help = ".glb suits Blender and game engines, .vox MagicaVoxel, and .npy NumPy";
    options.mesh_format =
        ui.choice("Format", help, &options.mesh_format, &formats).unwrap_or(options.mesh_format);
    if options.mesh_format.has_voxels() {
        return;
    }
    let colours =
        [(Colours::Vertex, "Vertex"), (Colours::Palette, "Palette"), (Colours::Baked, "Baked")];
    let help =
        "Where colours are stored. Baking them into an atlas gives a model the fewest triangles";
    options.colours =
        ui.choice("Colours", help, &options.colours, &colours).unwrap_or(options.colours);
    ui.switch_value("Watertight", "Leave no T-junction or open edge", &mut options.watertight);
    if let Some(scale) = ui.number("Units per voxel", options.mesh_scale.into(), SCALES, 3, None) {
        options.mesh_scale = scale as f32;
    }
}

fn print_options(ui: &mut Ui, options: &mut ExportOptions) {
    if let Some(scale) =
        ui.number("Millimetres per voxel", options.print_scale.into(), SCALES, 2, None)
    {
        options.print_scale = scale as f32;
    }
    let help = "Leave out the pieces that would fall off";
    ui.switch_value("Only the largest piece", help, &mut options.largest_only);
}

fn schematic_options(ui: &mut Ui, options: &mut ExportOptions) {
    let formats = [(ExportFormat::Schem, ".schem"), (ExportFormat::Litematic, ".litematic")];
    let help = ".schem suits WorldEdit, and .litematic Litematica";
    let chosen = ui.choice("File type", help, &options.schematic_format, &formats);
    options.schematic_format = chosen.unwrap_or(options.schematic_format);
}

impl<H: Host> App<H> {
    pub(super) fn export_panel(&mut self, ui: &mut Ui) {
        let scene = self.viewer.session.scene().clone();
        let selected = self.viewer.selection.bounds().map(|voxels| scene.cells_of(voxels));
        let is_endless = selected.is_none()
            && self.viewer.session.scene().is_terrain()
            && self.request.crop.is_none();
        match selected.map(|bounds| bounds.size()) {
            Some(size) => {
                ui.text(Tone::Accent, format!("The selection, {}×{}×{}", size.x, size.y, size.z))
            }
            None if is_endless => ui
                .text(Tone::Dim, "Terrain has no end, so select a box for anything but a picture."),
            None => ui.text(Tone::Accent, "The whole scene"),
        }
        if let Some(progress) = self.exporting.progress {
            self.job_progress(ui, progress);
        } else if self.exporting.unsaved.is_some() {
            self.path_question(ui);
        }
        let is_idle = !self.exporting.is_running();
        for &kind in ExportKind::VARIANTS {
            let options = &self.exporting.options;
            let help = match kind {
                ExportKind::Picture if self.viewer.choices.trace.is_some() => {
                    "A path-traced .png of this view".to_owned()
                }
                ExportKind::Picture
                    if has_something_to_frame(&self.viewer) && !options.keeps_view =>
                {
                    let what = if selected.is_some() { "the box alone" } else { "all of it" };
                    format!("A .png of {what}, from this side")
                }
                ExportKind::Picture => "A .png of this view".to_owned(),
                ExportKind::Mesh if options.mesh_format == ExportFormat::Vox => {
                    "A .vox for MagicaVoxel".to_owned()
                }
                ExportKind::Mesh if options.mesh_format == ExportFormat::Npy => {
                    "A .npy for NumPy".to_owned()
                }
                ExportKind::Mesh => {
                    format!("A .{} for Blender or a game engine", options.mesh_format.extension())
                }
                ExportKind::Print => {
                    match selected.or(scene.object_bounds().map(|it| scene.cells_of(it))) {
                        Some(bounds) => {
                            let cell = Vec3::from(self.request.spacing.unwrap_or([1.0; 3]))
                                * options.print_scale;
                            let [x, y, z] = (bounds.size().as_vec3() * cell).to_array();
                            format!("An .stl for a 3D printer, up to {x:.0}×{z:.0}×{y:.0} mm")
                        }
                        None => "An .stl for a 3D printer".to_owned(),
                    }
                }
                ExportKind::Schematic if options.schematic_format == ExportFormat::Schem => {
                    "A .schem for WorldEdit, or a .litematic under Options".to_owned()
                }
                ExportKind::Schematic => "A .litematic for Litematica".to_owned(),
                ExportKind::Materials => "A .csv list of what it is made of".to_owned(),
            };
            let button = Button::new(kind.to_string()).help(help).style(ButtonStyle::Item);
            if ui.button(button.enabled(is_idle && (kind == ExportKind::Picture || !is_endless))) {
                self.export(kind);
            }
        }
        if self.viewer.mode() != CameraMode::Map {
            let help = "Path trace the view and its picture, for real light, metal and glass";
            if ui.switch("Photo mode", help, self.viewer.choices.trace.is_some()).is_some() {
                self.perform(Action::Photo);
            }
        }
        ui.fold("Options", |ui| {
            ui.heading("For a picture");
            self.picture_options(ui);
            ui.heading("For a mesh");
            mesh_options(ui, &mut self.exporting.options);
            ui.heading("For a print");
            print_options(ui, &mut self.exporting.options);
            ui.heading("For a schematic");
            schematic_options(ui, &mut self.exporting.options);
        });
        if let Some(command) = self.exporting.command.clone() {
            ui.text(Tone::Dim, "The last export, as a command:");
            ui.text(Tone::Code, &command);
            if ui
                .button(Button::new("Copy the command").help("It does the same as the last export"))
            {
                self.viewer.notices.announce("The command is copied");
                self.host.write_clipboard(command);
            }
        }
    }

    /// The running job's progress bar, and the button that cancels it.
    pub(super) fn job_progress(&mut self, ui: &mut Ui, progress: Progress) {
        ui.filled_row("", |ui| {
            ui.progress(format!("Export: {progress}"), [progress.done, progress.total]);
            if ui.button(Button::new("Cancel")) {
                self.host.cancel_job();
            }
        });
    }

    fn path_question(&mut self, ui: &mut Ui) {
        if !self.exporting.asks_for_path {
            ui.text(Tone::Plain, "Choose where to save it, in the dialog.");
            return;
        }
        let suggested = self.exporting.unsaved.as_ref().and_then(|job| job.output());
        let value = suggested.map(|path| path.display().to_string()).unwrap_or_default();
        ui.text(Tone::Plain, "No file was chosen. You can also type where to save it.");
        let field = Field {
            label: "Save as",
            value,
            submit: "Save",
            takes_focus: true,
            ..Field::default()
        };
        if let Some(path) = ui.entry(field).filter(|path| !path.trim().is_empty()) {
            self.save_as(path.trim().into(), false);
        }
    }

    fn picture_options(&mut self, ui: &mut Ui) {
        let options = &mut self.exporting.options;
        let sizes = [
            (None, "As shown"),
            (Some(UVec2::new(1920, 1080)), "1920×1080"),
            (Some(UVec2::new(3840, 2160)), "3840×2160"),
            (Some(UVec2::new(7680, 4320)), "7680×4320"),
        ];
        let chosen =
            ui.choice("Size", "The picture's size, in pixels", &options.picture_size, &sizes);
        options.picture_size = chosen.unwrap_or(options.picture_size);
        let is_photo = self.viewer.choices.trace.is_some();
        if !is_photo {
            let help = "Blends 16 frames, for smooth edges and soft light. It takes longer";
            ui.switch_value("Smooth", help, &mut options.is_smooth);
        }
        ui.switch_value(
            "Transparent background",
            "Leave out the sky and the ground",
            &mut options.is_transparent,
        );
        if has_something_to_frame(&self.viewer) && !is_photo {
            let help = "Take the picture from where the camera is, and do not frame the whole";
            ui.switch_value("From where I am", help, &mut options.keeps_view);
        }
    }
}
