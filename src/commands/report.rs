//! Statistics on standard output, as aligned text or as JSON.

use std::cmp::Reverse;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::scene::{Fact, Facts};
use crate::voxel::Note;
use crate::world::Summary;

/// One figure, for programs and for people.
struct Line {
    key: String,
    json: Value,
    text: String,
}

#[derive(Default)]
pub(super) struct Report(Vec<Line>);

impl Report {
    /// A number, a text or a list of those.
    pub fn add(&mut self, key: &str, value: impl Into<Value>) {
        let json = value.into();
        self.0.push(Line { key: key.to_owned(), text: plain(&json), json });
    }

    /// Percentiles, if they could be measured.
    pub fn add_times(&mut self, key: &str, times: impl Into<Option<Summary>>) {
        let Some(Summary { p50, p99, max }) = times.into() else {
            return self.add(key, Value::Null);
        };
        let [p50, p99, max] = [p50, p99, max].map(rounded);
        let text = format!("median {p50:?}  p99 {p99:?}  max {max:?}");
        self.0.push(Line {
            key: key.to_owned(),
            json: json!({ "p50": p50, "p99": p99, "max": max }),
            text,
        });
    }

    /// How many there are of each name. People get the commonest first.
    fn add_counts(&mut self, key: &str, counts: impl IntoIterator<Item = (String, u64)>) {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let lines =
            counts.iter().map(|(name, count)| format!("\n{count:>14}  {}", name.escape_debug()));
        let text = format!("{} kinds{}", counts.len(), String::from_iter(lines));
        self.0.push(Line { key: key.to_owned(), json: Value::from_iter(counts), text });
    }

    /// What a scene tells of itself.
    pub fn add_facts(&mut self, facts: Facts) {
        for (key, fact) in facts {
            match fact {
                Fact::Plain(value) => self.add(key, value),
                Fact::Counts(counts) => self.add_counts(key, counts),
            }
        }
    }

    /// Puts a line before the others.
    pub fn headed(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.add(key, value);
        self.0.rotate_right(1);
        self
    }

    pub fn print(self, as_json: bool) -> Result<()> {
        if as_json {
            let object = Value::from_iter(self.0.into_iter().map(|line| (line.key, line.json)));
            return print(&format!("{object}\n"));
        }
        let width = self.0.iter().map(|line| line.key.len()).max().unwrap_or(0);
        let lines = self.0.iter().map(|Line { key, text, .. }| format!("{key:<width$}  {text}\n"));
        print(&lines.collect::<String>())
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "not available".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Prints the notes of a scene. If one is of a loss, it is the error, and nothing is printed.
pub(super) fn tell(path: Option<&Path>, notes: &[Note]) -> Result<()> {
    let about = path.map(|path| format!("{}: ", path.display())).unwrap_or_default();
    if let Some(loss) = notes.iter().find(|note| note.is_loss) {
        bail!("{about}{}", loss.text);
    }
    notes.iter().for_each(|note| log::warn!("note: {about}{}", note.text));
    Ok(())
}

/// A reader that has left, as `head` does, has had all that it wants: that is no error.
pub(super) fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// If even this cannot be written, the exit status is all that is left.
pub(super) fn tell_error(error: &anyhow::Error) {
    drop(writeln!(std::io::stderr(), "error: {error:#}"));
}

/// To three decimal places.
pub(super) fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}
