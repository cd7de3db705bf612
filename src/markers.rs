//! The file of markers: named points, lines and areas, in groups. docs/markers.md describes it.

use std::fmt;

use anyhow::{Result, anyhow, ensure};
use bitvox_core::POSITION_LIMIT;
use bitvox_minecraft::short_dimension_name;
use glam::DVec2;
use serde::Deserialize;

/// The name of the file of markers in a published site's folder.
#[cfg(feature = "app")]
pub const SITE_FILE: &str = "markers.json";
/// The text of a file with no markers.
#[cfg(feature = "app")]
pub const EMPTY_FILE: &str = "{ \"groups\": [] }\n";
/// The longest file, in bytes. A page fetches it every few seconds.
pub const MAX_BYTES: usize = 1 << 20;
/// The most groups. Each has a switch.
const MAX_GROUPS: usize = 100;
/// The longest name, in characters.
const MAX_NAME_LENGTH: usize = 200;

/// The contents of a file of markers.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a list of `groups`")]
pub struct Markers {
    /// The groups, in the file's order.
    pub groups: Vec<MarkerGroup>,
}

/// Markers that have one colour, and are switched on and off together.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a group, with a `name` and a list of `markers`")]
pub struct MarkerGroup {
    pub name: Name,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// Whether the group is off until the user switches it on.
    #[serde(default)]
    pub hidden: bool,
    pub markers: Vec<Marker>,
}

/// A named point, line or area.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "MarkerFields")]
pub struct Marker {
    pub name: Name,
    pub shape: MarkerShape,
    /// One vertex for a point, at least two for a line, and at least three for an area.
    pub vertices: Vec<Vertex>,
    /// The short name of the Minecraft dimension that the marker is in.
    pub dimension: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerShape {
    Point,
    Line,
    Area,
}

/// A marker as the file has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a marker, with a `name` and a `point`, `line` or `area`")]
struct MarkerFields {
    name: Name,
    point: Option<Vertex>,
    line: Option<Vec<Vertex>>,
    area: Option<Vec<Vertex>>,
    dimension: Option<String>,
}

impl TryFrom<MarkerFields> for Marker {
    type Error = &'static str;

    fn try_from(fields: MarkerFields) -> Result<Self, Self::Error> {
        let (shape, vertices) = match (fields.point, fields.line, fields.area) {
            (Some(point), None, None) => (MarkerShape::Point, vec![point]),
            (None, Some(line), None) if line.len() >= 2 => (MarkerShape::Line, line),
            (None, None, Some(area)) if area.len() >= 3 => (MarkerShape::Area, area),
            (None, Some(_), None) => return Err("a `line` needs at least two positions"),
            (None, None, Some(_)) => return Err("an `area` needs at least three positions"),
            _ => return Err("a marker needs exactly one of `point`, `line` and `area`"),
        };
        let dimension = short_dimension_name(fields.dimension.as_deref().unwrap_or("overworld"));
        Ok(Self { name: fields.name, shape, vertices, dimension: dimension.to_owned() })
    }
}

impl Marker {
    /// Where the marker's label is: at a point, at the middle vertex of a line, or in the middle of an area.
    pub fn anchor(&self) -> Vertex {
        if self.shape != MarkerShape::Area {
            return self.vertices[(self.vertices.len() - 1) / 2];
        }
        let corners = || self.vertices.iter().map(|vertex| vertex.xz);
        let low = corners().fold(DVec2::MAX, DVec2::min);
        let high = corners().fold(DVec2::MIN, DVec2::max);
        Vertex { xz: low.midpoint(high), y: self.vertices[0].y }
    }
}

/// A position, written as `[x, y, z]`, or as `[x, z]` if it is on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct Vertex {
    pub xz: DVec2,
    pub y: Option<f64>,
}

impl TryFrom<serde_json::Value> for Vertex {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let numbers: Vec<f64> = serde_json::from_value(value).unwrap_or_default();
        if numbers.iter().any(|number| number.abs() > POSITION_LIMIT) {
            return Err("a coordinate must be within ±1000000000");
        }
        match numbers[..] {
            [x, z] => Ok(Self { xz: DVec2::new(x, z), y: None }),
            [x, y, z] => Ok(Self { xz: DVec2::new(x, z), y: Some(y) }),
            _ => Err("a position must be [x, z] or [x, y, z]"),
        }
    }
}

/// One line of plain text.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !(1..=MAX_NAME_LENGTH).contains(&text.trim().chars().count()) {
            return Err(format!("a name must have from 1 to {MAX_NAME_LENGTH} characters"));
        }
        Ok(Self(text.trim().replace(char::is_control, " ")))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An sRGB colour, written as `#RRGGBB`. The `#` is optional.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.strip_prefix('#').unwrap_or(&text);
        let is_valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, colour @ ..]) if is_valid => Ok(Self(colour)),
            _ => Err("a colour must be six hexadecimal digits, such as #ffcc00"),
        }
    }
}

impl Markers {
    /// Parses a file's text. An error in it names its line.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "it is larger than 1 MiB");
        let markers: Self = serde_json::from_str(text).map_err(|error| anyhow!("{error}"))?;
        ensure!(markers.groups.len() <= MAX_GROUPS, "it has more than {MAX_GROUPS} groups");
        Ok(markers)
    }
}

/// A file of markers that has been read and checked.
#[cfg(feature = "app")]
pub struct MarkerFile {
    /// The file's text, without a byte order mark.
    pub text: String,
    pub markers: Markers,
}

#[cfg(feature = "app")]
impl MarkerFile {
    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn read(path: &std::path::Path) -> Result<Self> {
        use anyhow::Context;
        use bitvox_core::files::{Disk, FileSystem};

        let read = || {
            // In UTF-16, text takes up to twice as many bytes.
            let max_bytes = 2 * MAX_BYTES + 2;
            let bytes = Disk.read(path, max_bytes as u64 + 1)?;
            ensure!(bytes.len() <= max_bytes, "it is larger than 1 MiB");
            let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(
                !is_malformed && !text.contains('\0'),
                "it is not UTF-8 text. Save it as UTF-8"
            );
            Ok(Self { markers: Markers::parse(&text)?, text: text.into_owned() })
        };
        read().with_context(|| format!("cannot read the markers in {}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_marker(marker: &str) -> Result<Markers> {
        Markers::parse(&format!(
            "{{\"groups\": [{{\"name\": \"a\", \"markers\": [\n\n{marker}]}}]}}"
        ))
    }

    #[test]
    fn the_example_in_the_manual_and_the_empty_file_are_valid() {
        let manual = include_str!("../docs/markers.md");
        let example = manual.split_once("```json").unwrap().1.split_once("```").unwrap().0;
        let groups = Markers::parse(example).unwrap().groups;
        let shapes = groups.iter().flat_map(|group| &group.markers).map(|marker| marker.shape);
        let shapes = Vec::from_iter(shapes);
        for shape in [MarkerShape::Point, MarkerShape::Line, MarkerShape::Area] {
            assert!(shapes.contains(&shape));
        }
        assert_eq!(Markers::parse(EMPTY_FILE).unwrap(), Markers::default());
    }

    #[test]
    fn a_bad_marker_is_refused_with_its_line() {
        for (marker, cause) in [
            (r#"{"name": "b"}"#, "exactly one of"),
            (r#"{"name": "b", "point": [1, 2], "line": [[1, 2], [3, 4]]}"#, "exactly one of"),
            (r#"{"name": "b", "point": [1]}"#, "[x, z] or [x, y, z]"),
            (r#"{"name": "b", "point": [1, 1e10]}"#, "within"),
            (r#"{"name": "b", "point": ["1", 2]}"#, "[x, z] or [x, y, z]"),
            (r#"{"name": "b", "line": [[1, 2]]}"#, "at least two"),
            (r#"{"name": "b", "area": [[1, 2], [3, 4]]}"#, "at least three"),
            (r#"{"name": " ", "point": [1, 2]}"#, "from 1 to 200"),
            (r#"{"name": "b", "piont": [1, 2]}"#, "unknown field `piont`"),
            (r#"{"name": "b", "point": [1, 2]},"#, "trailing comma"),
        ] {
            let message = with_marker(marker).unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains("at line 3"), "{message}");
        }
    }

    #[test]
    fn a_name_stays_one_line_and_a_dimension_may_have_its_full_name() {
        let marker = r#"{"name": "<b>a\nb", "point": [1, 2], "dimension": "minecraft:the_nether"}"#;
        let marker = &with_marker(marker).unwrap().groups[0].markers[0];
        assert_eq!([&marker.name.0, &marker.dimension], ["<b>a b", "nether"]);
    }
}
