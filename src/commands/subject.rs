//! Opens what a SCENE on the command line names.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::cli::Selection;
use crate::minecraft::{Dimension, is_for_minecraft};
use crate::model::{Model, ModelFile};

pub(super) enum Subject {
    Model(Box<Model>),
    Minecraft(Box<Dimension>),
}

impl Subject {
    /// With `opaque`, a model's glass is.
    pub fn open(path: &Path, selection: &Selection, opaque: bool) -> Result<Self> {
        let is_ours = path.extension().is_some_and(|ending| ending == "bitvox");
        let hint = if is_ours { " as a model (worlds open with --world)" } else { "" };
        let failure = || format!("cannot open {}{hint}", path.display());
        if is_for_minecraft(path) {
            ensure!(selection.frame.is_none(), "{}: only a model has a --frame", failure());
            let dimension =
                Dimension::open(path, &selection.dimension, selection.cut).with_context(failure)?;
            return Ok(Self::Minecraft(Box::new(dimension)));
        }
        ensure!(
            selection.dimension == "overworld",
            "{}: only a Minecraft world has a --dimension",
            failure()
        );
        let mut model = ModelFile::open(path)
            .and_then(|file| file.pose(selection.frame.unwrap_or(0)))
            .with_context(failure)?;
        selection.cut.inspect(|&cut| model.crop(cut));
        if model.voxels() == 0 {
            log::warn!(
                "{} has no voxels{}",
                path.display(),
                if selection.cut.is_some() { " in that box" } else { "" }
            );
        }
        tell(path, model.notes());
        if let ([_, .., last], None) = (model.poses(), selection.frame) {
            tell(
                path,
                &[format!(
                    "it has {} poses, and the first is used. --frame 0 to {last} chooses",
                    model.poses().len()
                )],
            );
        }
        if opaque {
            model.make_opaque();
        }
        Ok(Self::Model(Box::new(model)))
    }
}

/// Prints notes about a file.
pub(super) fn tell(path: &Path, notes: &[String]) {
    notes.iter().for_each(|note| log::warn!("note: {}: {note}", path.display()));
}
