//! The statistics and notes of a job or a command, for printing as aligned text or as JSON.

#![cfg_attr(not(feature = "app"), allow(dead_code, reason = "a web page prints no statistics"))]

use std::cmp::Reverse;

use anyhow::{Result, bail};
use bitvox_core::Note;
use serde_json::{Value, json};

use crate::scene::{Fact, Facts, SceneRequest};
use crate::stream::Percentiles;

/// One statistic, both as JSON and as text.
struct Entry {
    key: String,
    json: Value,
    text: String,
    /// The rows of a table that follows the text.
    rows: Vec<String>,
}

/// Named statistics in the order in which they are printed, and notes for the user.
#[derive(Default)]
pub(crate) struct Report {
    entries: Vec<Entry>,
    /// What is printed before each note: the scene's path and a colon, or nothing for terrain.
    note_prefix: String,
    /// Notes about the scene that was read.
    scene_notes: Vec<String>,
    /// Notes about the file that was written.
    output_notes: Vec<String>,
}

impl Report {
    /// Adds a number, a string, or a list of those.
    pub fn add(&mut self, key: &str, value: impl Into<Value>) {
        let json = value.into();
        let text = as_text(&json);
        self.entries.push(Entry { key: key.to_owned(), json, text, rows: Vec::new() });
    }

    /// Adds a value before all the others.
    pub fn add_first(&mut self, key: &str, value: impl Into<Value>) {
        self.add(key, value);
        self.entries.rotate_right(1);
    }

    /// Adds the percentiles of some timings, or "not available" if they could not be measured.
    pub fn add_times(&mut self, key: &str, times: impl Into<Option<Percentiles>>) {
        let Some(Percentiles { p50, p99, max }) = times.into() else {
            self.add(key, Value::Null);
            return;
        };
        let [p50, p99, max] = [p50, p99, max].map(rounded);
        self.entries.push(Entry {
            key: key.to_owned(),
            json: json!({ "p50": p50, "p99": p99, "max": max }),
            text: format!("median {p50:?}  p99 {p99:?}  max {max:?}"),
            rows: Vec::new(),
        });
    }

    /// Adds a count for each of some names. The text lists the largest count first.
    fn add_counts(&mut self, key: &str, counts: impl IntoIterator<Item = (String, u64)>) {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let rows = counts.iter().map(|(name, count)| format!("{count:>14}  {name}")).collect();
        let text = format!("{} kinds", counts.len());
        let json = Value::from_iter(counts);
        self.entries.push(Entry { key: key.to_owned(), json, text, rows });
    }

    /// Adds a name for each of some ids.
    pub fn add_names(&mut self, key: &str, names: impl IntoIterator<Item = (String, String)>) {
        let names = Vec::from_iter(names);
        let rows = names.iter().map(|(id, name)| format!("{id:>14}  {name}")).collect();
        let text = format!("{} ids", names.len());
        self.entries.push(Entry { key: key.to_owned(), json: Value::from_iter(names), text, rows });
    }

    /// Adds a scene's description of itself, except for its list of items.
    pub fn add_facts(&mut self, facts: Facts) {
        for (key, fact) in facts {
            match fact {
                Fact::Plain(value) => self.add(key, value),
                Fact::Counts(counts) => self.add_counts(key, counts),
                Fact::Items(_) => {}
            }
        }
    }

    /// Adds a scene's notes. Fails if one says that a part of the scene could not be read.
    pub fn with_scene_notes(mut self, request: &SceneRequest, notes: Vec<Note>) -> Result<Self> {
        if let Some(path) = request.path() {
            self.note_prefix = format!("{}: ", path.display());
        }
        if let Some(loss) = notes.iter().find(|note| note.is_loss) {
            bail!("{}{}", self.note_prefix, loss.text);
        }
        self.scene_notes.extend(notes.into_iter().map(|note| note.text));
        Ok(self)
    }

    /// Adds a note about the file that was written.
    pub fn add_output_note(&mut self, text: impl Into<String>) {
        self.output_notes.push(text.into());
    }

    /// The notes about the file that was written.
    pub fn output_notes(&self) -> &[String] {
        &self.output_notes
    }

    /// The notes about the scene, and then those about the output.
    pub fn notes(&self) -> Vec<String> {
        [&self.scene_notes[..], &self.output_notes[..]].concat()
    }

    /// Lists every note among the statistics too, under the key `notes`.
    pub fn add_notes_entry(&mut self) {
        self.add("notes", self.notes());
    }

    /// Logs every note as a warning.
    pub fn log_notes(&self) {
        for note in self.scene_notes.iter().chain(&self.output_notes) {
            log::warn!("note: {}{note}", self.note_prefix);
        }
    }

    /// The statistics as one JSON object.
    pub fn into_json(self) -> Value {
        self.entries.into_iter().map(|entry| (entry.key, entry.json)).collect()
    }

    /// The statistics as lines of text, with the values aligned in a column.
    pub fn into_lines(self) -> Vec<String> {
        let width = self.entries.iter().map(|entry| entry.key.len()).max().unwrap_or(0);
        let mut lines = Vec::new();
        for Entry { key, text, rows, .. } in self.entries {
            lines.push(format!("{key:<width$}  {text}"));
            lines.extend(rows);
        }
        lines
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => "not available".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Rounds a statistic to three decimal places.
pub(crate) fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}
