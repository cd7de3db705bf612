//! The reasons why a block does not look as it should, and the notes that tell the user.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::assets::printable;

/// The most blocks that one note lists by name.
const MAX_NAMES: usize = 10;
/// How many of those names are given with their causes.
const MAX_CAUSES: usize = 3;

/// What is wrong with the look of a block state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ProblemKind {
    /// A file that the state needs cannot be used, so it has another look.
    BadFile,
    /// The catalogue is full, so the state looks like stone.
    NoRoom,
    /// No pack has a model for the state, so its look is guessed.
    Unknown,
    /// The state's model has no faces.
    Empty,
}

/// A problem with the look of one block state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookProblem {
    /// What is wrong.
    pub kind: ProblemKind,
    /// For a [bad file](ProblemKind::BadFile), its name and its fault. Otherwise empty.
    pub cause: String,
}

impl From<ProblemKind> for LookProblem {
    fn from(kind: ProblemKind) -> Self {
        Self { kind, cause: String::new() }
    }
}

/// The problems of the blocks that a scene has: for each kind, the cause by the block's name.
///
/// Only the first few names in alphabetical order are kept, with one extra so that a note can say "and
/// more". So the notes do not depend on the order in which blocks are met.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LookProblems(BTreeMap<ProblemKind, BTreeMap<String, String>>);

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(80)]
}

impl LookProblems {
    /// Whether inserting a problem of the block `name` would change anything.
    pub fn would_keep(&self, name: &str, problem: &LookProblem) -> bool {
        let Some(causes) = self.0.get(&problem.kind) else { return true };
        let name = shortened(name);
        match causes.get(name) {
            Some(cause) => problem.cause < *cause,
            None => causes.len() <= MAX_NAMES || causes.keys().any(|kept| name < kept.as_str()),
        }
    }

    /// Records a problem of the block `name`.
    pub fn insert(&mut self, name: &str, problem: &LookProblem) {
        if self.would_keep(name, problem) {
            let causes = self.0.entry(problem.kind).or_default();
            causes.insert(shortened(name).to_owned(), problem.cause.clone());
            if causes.len() > MAX_NAMES + 1 {
                causes.pop_last();
            }
        }
    }

    /// Records all the problems of `other`.
    pub fn insert_all(&mut self, other: &Self) {
        for (&kind, causes) in &other.0 {
            for (name, cause) in causes {
                self.insert(name, &LookProblem { kind, cause: cause.clone() });
            }
        }
    }

    /// A message for each kind of problem.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(kind, causes)| {
            let mut names = Vec::from_iter(causes.keys().take(MAX_NAMES).map(printable));
            for (name, cause) in names.iter_mut().zip(causes.values()).take(MAX_CAUSES) {
                if !cause.is_empty() {
                    *name += &format!(" ({cause})");
                }
            }
            let more = if causes.len() > MAX_NAMES { " and more" } else { "" };
            let start = match kind {
                ProblemKind::BadFile => "a pack has a bad file, so another look is used for",
                ProblemKind::NoRoom => "the scene has too many looks to fit, so stone is shown for",
                ProblemKind::Unknown => "the look of these unknown blocks is a guess:",
                ProblemKind::Empty => "these blocks are not drawn, because their models are empty:",
            };
            format!("{start} {}{more}", names.join(", "))
        })
    }
}
