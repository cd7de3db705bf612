//! Parses coordinates out of typed or pasted text.

use std::fmt;

use bitvox_core::POSITION_LIMIT;
use glam::{DVec2, DVec3};

/// The height of a Minecraft player's eyes, in blocks. The game's coordinates are those of the
/// feet.
const EYE_HEIGHT: f64 = 1.62;
/// The labels with which Minecraft's F3 screen gives the position of the player's feet.
const FEET_LABELS: [&str; 2] = ["xyz", "block"];

/// Where the camera is to go.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// To look at the ground at an x and z, which gets a pin with this name.
    Ground(DVec2, String),
    /// To look at a point, which gets a pin with this name.
    Point(DVec3, String),
    /// To this position, and perhaps this yaw and pitch.
    Eye(DVec3, Option<(f64, f64)>),
}

/// A place, and its dimension.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    pub place: Place,
    /// The Minecraft dimension, if the text names one.
    pub dimension: Option<String>,
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Ground(at, _) => write!(f, "x {}, z {}", at.x, at.y),
            Place::Point(at, _) | Place::Eye(at, _) => {
                write!(f, "x {}, y {}, z {}", at.x, at.y, at.z)
            }
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || ",;:/=()[]".contains(c)).map(str::to_lowercase)
}

/// Parses all the numbers in `text`. Returns `None` if it has any other word, except for labels
/// such as "X:".
fn parse_numbers(text: &str) -> Option<Vec<f64>> {
    let is_label =
        |word: &String| ["", "x", "y", "z"].iter().chain(&FEET_LABELS).any(|it| it == word);
    let number = |word: String| {
        word.replace('−', "-").parse().ok().filter(|value: &f64| value.abs() <= POSITION_LIMIT)
    };
    words(text).filter(|word| !is_label(word)).map(number).collect()
}

/// Reads three numbers as x, y and z, and two numbers as x and z.
fn parse_coordinates(text: &str) -> Option<Place> {
    let is_of_feet = words(text).any(|word| FEET_LABELS.contains(&&*word));
    match parse_numbers(text)?[..] {
        [x, y, z] if is_of_feet => Some(Place::Eye(DVec3::new(x, y + EYE_HEIGHT, z), None)),
        [x, y, z] => Some(Place::Eye(DVec3::new(x, y, z), None)),
        [x, z] => Some(Place::Ground(DVec2::new(x, z), String::new())),
        _ => None,
    }
}

/// Removes each comma that may separate thousands: one between a digit and exactly three more. If
/// there is no space in the text, its commas can only be what separates the coordinates.
fn without_thousands_separators(text: &str) -> String {
    let has_spaces = text.trim().contains(char::is_whitespace);
    let mut parts = text.split(',');
    let mut joined = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.bytes().take_while(u8::is_ascii_digit).count();
        if !has_spaces || digits != 3 || !joined.ends_with(|last: char| last.is_ascii_digit()) {
            joined.push(',');
        }
        joined += part;
    }
    joined
}

/// Parses a Minecraft `tp` command, such as the game's F3+C copies.
fn parse_teleport(text: &str) -> Option<Destination> {
    let words = Vec::from_iter(text.split_whitespace());
    let words_after = |names: &[&str]| {
        let index = words.iter().position(|word| names.contains(&word.trim_start_matches('/')))?;
        Some(&words[index + 1..]).filter(|rest| !rest.is_empty())
    };
    let rest = words_after(&["tp", "teleport"])?;
    // The first argument may name the player to teleport.
    let numbers = parse_numbers(&rest.join(" ")).or_else(|| parse_numbers(&rest[1..].join(" ")))?;
    let (&[x, y, z], angles) = numbers.split_first_chunk()?;
    // Minecraft's yaw 0 looks along +z, and its pitch grows downwards.
    let look =
        |&[yaw, pitch]: &[f64; 2]| ((yaw + 180.0).rem_euclid(360.0), -pitch.clamp(-90.0, 90.0));
    Some(Destination {
        place: Place::Eye(DVec3::new(x, y + EYE_HEIGHT, z), angles.first_chunk().map(look)),
        dimension: words_after(&["in"]).map(|rest| rest[0].to_owned()),
    })
}

impl Destination {
    /// Every way to read two or three coordinates, or a `tp` command. There are two for text such as
    /// `1,200 -300`.
    pub fn parse(text: &str) -> Vec<Self> {
        if let Some(destination) = parse_teleport(text) {
            return vec![destination];
        }
        let joined = without_thousands_separators(text);
        let places = [&joined, text].into_iter().filter_map(parse_coordinates);
        let mut readings = Vec::from_iter(places.map(|place| Self { place, dimension: None }));
        readings.dedup();
        readings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(text: &str) -> Vec<Place> {
        Destination::parse(text).into_iter().map(|it| it.place).collect()
    }

    fn eye(x: f64, y: f64, z: f64) -> Place {
        Place::Eye(DVec3::new(x, y, z), None)
    }

    fn ground(x: f64, z: f64) -> Place {
        Place::Ground(DVec2::new(x, z), String::new())
    }

    #[test]
    fn coordinates_are_read_as_players_copy_them() {
        for text in ["1.5 -2 3", "1.5,-2,3\r\n", "X: 1.5 Y: −2 Z: 3", "[1.5, -2, 3]"] {
            assert_eq!(places(text), [eye(1.5, -2.0, 3.0)]);
        }
        assert_eq!(places("x=7, z=-9"), [ground(7.0, -9.0)]);
        for text in ["/tp Alex 600.5 64 -297.3", "XYZ: 600.5 / 64.0 / -297.3"] {
            assert_eq!(places(text), [eye(600.5, 64.0 + EYE_HEIGHT, -297.3)]);
        }

        // In Minecraft, this yaw and pitch look east and downwards.
        let line = "/execute in minecraft:the_nether run tp @s -8.50 64.00 3.25 -450.00 30.00";
        let place = Place::Eye(DVec3::new(-8.5, 64.0 + EYE_HEIGHT, 3.25), Some((90.0, -30.0)));
        let dimension = Some("minecraft:the_nether".to_owned());
        assert_eq!(Destination::parse(line), [Destination { place, dimension }]);
        for text in
            ["", "1", "1 2 3 4", "NaN 1 2", "1e10 0 0", "/tp @s ~ ~1 ~", "tp", "see you at 5 or 6"]
        {
            assert_eq!(places(text), [], "{text}");
        }
    }

    #[test]
    fn a_comma_that_may_separate_thousands_gives_two_readings_only_if_both_make_sense() {
        assert_eq!(places("1,200 -300"), [ground(1200.0, -300.0), eye(1.0, 200.0, -300.0)]);
        assert_eq!(places("1,200 64 -3,000"), [eye(1200.0, 64.0, -3000.0)]);
        assert_eq!(places("1,200,-300"), [eye(1.0, 200.0, -300.0)]);
        assert_eq!(places("1, 200, -300"), [eye(1.0, 200.0, -300.0)]);
    }
}
