//! The Open panel: choosing a file, what is open, and the recent files and examples.

use std::path::{Path, PathBuf};

use strum::VariantArray;

use super::icon::Icon;
use super::messages::reword;
use super::ui::{Field, Ui};
use super::widget::{Button, ButtonStyle, Tone};
use crate::app::actions::Action;
use crate::app::{App, FileKind, Host, Platform};
use crate::scene::{Example, SceneLocation};

/// The last part of a path. A world's `level.dat` goes by its folder.
fn file_name(path: &Path) -> String {
    let named = path.parent().filter(|_| path.ends_with("level.dat")).unwrap_or(path);
    named.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

impl<H: Host> App<H> {
    pub(super) fn open_panel_contents(&mut self, ui: &mut Ui) {
        self.file_buttons(ui);
        self.open_scene_details(ui);
        self.pack_list(ui);
        self.examples(ui);
        self.recent_file_list(ui);
    }

    fn file_buttons(&mut self, ui: &mut Ui) {
        ui.row(|ui| {
            let file =
                Button { chooses: Some(FileKind::File), ..self.button_for(Action::ChooseFile) };
            self.action_as(ui, Action::ChooseFile, file.style(ButtonStyle::Primary));
            let folder =
                Button { chooses: Some(FileKind::Folder), ..Button::new("Choose a folder") };
            if ui.button(folder.help("Open a Minecraft world, or a folder of mods")) {
                self.choose_files(FileKind::Folder);
            }
        });
        let kinds = "A .vox model, a .npy array, a schematic, a Minecraft world or a pack. You can also drop one here.";
        if H::PLATFORM == Platform::Web {
            ui.text(Tone::Dim, format!("{kinds} Your files never leave this device."));
            return;
        }
        ui.text(Tone::Dim, kinds);
        let field = Field {
            label: "Path",
            placeholder: "or type its path",
            submit: "Load",
            ..Field::default()
        };
        if let Some(path) = ui.entry(field).filter(|path| !path.trim().is_empty()) {
            let path = path.trim().trim_matches('"');
            let in_home =
                path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            self.open_files(vec![in_home.unwrap_or(path.into())], self.request.clone());
        }
    }

    fn open_scene_details(&mut self, ui: &mut Ui) {
        let scene = self.viewer.session.scene().clone();
        ui.heading("Now showing");
        let name = scene.world_name.as_ref().or(scene.name.as_ref());
        ui.text(
            Tone::Plain,
            match (name, scene.seed(), &scene.caption) {
                (Some(name), Some(seed), _) => format!("{name}: terrain of seed {seed}"),
                (None, Some(seed), _) => format!("Terrain of seed {seed}"),
                (Some(name), None, Some(caption)) => format!("{name}: {caption}"),
                (name, ..) => name.cloned().unwrap_or_else(|| "A scene".to_owned()),
            },
        );
        if let Some(destination) = scene.editor.as_ref().and_then(|editor| editor.destination()) {
            ui.text(Tone::Dim, format!("Edits are saved in {destination}"));
        } else if scene.reloads {
            ui.text(Tone::Dim, "It reloads when its file changes.");
        }
        self.dimension_menu(ui);
        ui.row(|ui| {
            if let Some(poses) = &scene.poses {
                ui.text(
                    Tone::Plain,
                    format!("Pose {} of {}", poses.current + 1, poses.frames.len()),
                );
                self.action(ui, Action::Previous);
                self.action(ui, Action::Next);
            }
            if scene.object_bounds().is_none() && !self.toolbar_actions().contains(&Action::GoTo) {
                self.action(ui, Action::GoTo);
            }
            if self.history.previous().is_some() {
                self.action(ui, Action::Back);
            }
        });
        let notes = self.viewer.session.notes();
        if !notes.is_empty() {
            ui.fold("Notes on this scene", |ui| {
                for note in notes {
                    ui.text(
                        if note.is_loss { Tone::Error } else { Tone::Dim },
                        reword::<H>(&note.text),
                    );
                }
            });
        }
    }

    /// The user's packs, the topmost first.
    fn pack_list(&mut self, ui: &mut Ui) {
        let takes_packs = self.viewer.session.scene().takes_packs();
        let mut packs = self.request.packs.clone();
        if !takes_packs && packs.paths.is_empty() {
            return;
        }
        ui.heading("Packs");
        let count = packs.paths.len();
        for (index, path) in self.request.packs.paths.iter().enumerate().rev() {
            let name = file_name(path);
            ui.filled_row(&path.to_string_lossy(), |ui| {
                ui.text(Tone::Plain, &name);
                if ui.button(
                    Button::icon_only(format!("Move {name} up"), Icon::Up)
                        .enabled(index + 1 < count),
                ) {
                    packs.paths.swap(index, index + 1);
                }
                if ui.button(
                    Button::icon_only(format!("Move {name} down"), Icon::Down).enabled(index > 0),
                ) {
                    packs.paths.swap(index, index - 1);
                }
                if ui.button(Button::icon_only(format!("Remove {name}"), Icon::Close)) {
                    packs.paths.remove(index);
                }
            });
        }
        ui.text(
            Tone::Dim,
            match count {
                0 => "To change how blocks look, choose a resource pack, a mod or the game's jar.",
                _ if !takes_packs => "These wait for the next world or schematic.",
                _ => "A higher pack wins. The game's jar always lies lowest.",
            },
        );
        let help = "Use any that are found on this computer, under your packs. The notes name them";
        if H::PLATFORM == Platform::Desktop
            && let Some(is_on) =
                ui.switch("Look for the game and its mods", help, packs.game != Some(false))
        {
            packs.game = (!is_on).then_some(false);
        }
        if (packs.game, &packs.paths) != (self.request.packs.game, &self.request.packs.paths) {
            self.change_packs(packs);
        }
    }

    fn examples(&mut self, ui: &mut Ui) {
        ui.heading("Terrain and examples");
        let is_terrain = self.viewer.session.scene().is_terrain();
        ui.row(|ui| {
            if ui.button(
                Button::new("Terrain").help("Endless land from a seed").enabled(!is_terrain),
            ) {
                self.open_location(SceneLocation::Terrain);
            }
            for &example in Example::VARIANTS {
                let location = SceneLocation::Example(example);
                let help = match example {
                    Example::Lighthouse => "A MagicaVoxel model",
                    Example::Cottage => "A Minecraft schematic",
                };
                let button = Button::new(example.to_string()).help(help);
                if ui.button(button.enabled(self.request.location != location)) {
                    self.open_location(location);
                }
            }
        });
    }

    fn recent_file_list(&mut self, ui: &mut Ui) {
        let mut chosen: Option<PathBuf> = None;
        let current =
            self.request.path().map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
        let others =
            Vec::from_iter(self.recent_files.iter().filter(|&path| Some(path) != current.as_ref()));
        if !others.is_empty() {
            ui.heading("Recent files");
        }
        for path in others {
            let folder = path.parent().unwrap_or(Path::new("")).display().to_string();
            let button = Button::new(file_name(path)).help(folder).style(ButtonStyle::Item);
            if ui.button_with_id(&path.to_string_lossy(), button) {
                chosen = Some(path.clone());
            }
        }
        if let Some(path) = chosen {
            self.open_files(vec![path], self.request.clone());
        }
    }
}
