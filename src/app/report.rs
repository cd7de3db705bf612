//! Statistics on standard output, as aligned text or as JSON.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::world::Summary;

#[derive(Default)]
pub(super) struct Report(Vec<(String, Value)>);

impl Report {
    pub fn add(&mut self, key: &str, value: impl Into<Value>) {
        self.0.push((key.to_owned(), value.into()));
    }

    /// Puts a line before the others.
    pub fn headed(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(0, (key.to_owned(), value.into()));
        self
    }

    pub fn print(self, as_json: bool) -> Result<()> {
        if as_json {
            return print(&format!("{}\n", Value::from_iter(self.0)));
        }
        let width = self.0.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
        let lines = self.0.iter().map(|(key, value)| format!("{key:<width$}  {}\n", plain(value)));
        print(&lines.collect::<String>())
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "not available".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        Value::Object(counts) if !counts.get("p50").is_some_and(Value::is_f64) => {
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(count.as_u64()));
            let lines = counts.iter().map(|(name, count)| {
                format!("\n{:>14}  {}", count.to_string(), name.escape_debug())
            });
            format!("{} kinds{}", counts.len(), lines.collect::<String>())
        }
        Value::Object(times) => {
            format!("median {}  p99 {}  max {}", times["p50"], times["p99"], times["max"])
        }
        other => other.to_string(),
    }
}

impl From<Summary> for Value {
    fn from(Summary { p50, p99, max }: Summary) -> Self {
        json!({ "p50": rounded(p50), "p99": rounded(p99), "max": rounded(max) })
    }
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

pub(super) fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1e3
}

/// To three decimal places.
pub(super) fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}
