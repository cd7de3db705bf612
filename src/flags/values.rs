//! Parsers for the values of flags, with their limits.

#![cfg_attr(not(feature = "app"), allow(dead_code, reason = "a web page has only the scene flags"))]

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use bitvox_core::files::has_extension;
use bitvox_core::{Aabb, POSITION_LIMIT};
use bitvox_formats::export::Origin;
use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::{DVec2, DVec3, UVec2};

use crate::jobs::Named;
use crate::render::{Effect, PictureFormat};
use crate::viewer::{Position, RenderScale, limits};

/// The width or height that a picture may have, in pixels.
const PICTURE_SIDE: RangeInclusive<u32> = 1..=8192;

/// Parses a number in a range. NaN is refused too, since no range contains it.
fn number<T: FromStr + PartialOrd + Display>(
    text: &str,
    range: &RangeInclusive<T>,
) -> Result<T, String> {
    if let Ok(value) = text.trim().parse()
        && range.contains(&value)
    {
        return Ok(value);
    }
    let is_integer_type = "0.5".parse::<T>().is_err();
    let kind = if is_integer_type { "whole number" } else { "number" };
    Err(format!("'{text}' is not a {kind} from {} to {}", range.start(), range.end()))
}

/// Parses numbers in a range, separated by commas.
fn numbers<T: FromStr + PartialOrd + Display>(
    text: &str,
    range: &RangeInclusive<T>,
) -> Result<Vec<T>, String> {
    text.split(',').map(|part| number(part, range)).collect()
}

/// A parser for a number in a range.
pub(crate) fn within<T: FromStr + PartialOrd + Display + Clone>(
    range: RangeInclusive<T>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| number(text, &range)
}

pub(crate) fn render_scale(text: &str) -> Result<RenderScale, String> {
    match text {
        "auto" => Ok(RenderScale::Auto),
        _ => number(text, &limits::SCALE)
            .map(RenderScale::Fixed)
            .map_err(|error| error + ", or auto"),
    }
}

pub(crate) fn position(text: &str) -> Result<Position, String> {
    match numbers(text, &(-POSITION_LIMIT..=POSITION_LIMIT))?[..] {
        [x, y, z] => Ok(Position::Exactly(DVec3::new(x, y, z))),
        [x, z] => Ok(Position::Above(DVec2::new(x, z))),
        _ => Err("expected X,Y,Z or X,Z".to_owned()),
    }
}

/// Parses a box from two opposite corners, both of which are inside it.
pub(crate) fn corners(text: &str) -> Result<Aabb, String> {
    let limit = POSITION_LIMIT as i32;
    match numbers(text, &(-limit..=limit))?.as_chunks() {
        (&[a, b], []) => Ok(Aabb::from_corners(a.into(), b.into())),
        _ => Err("expected two corners: X,Y,Z,X,Y,Z".to_owned()),
    }
}

/// Parses the size of a cell: `X,Y,Z`, or one number for a cube.
pub(crate) fn spacing(text: &str) -> Result<[f32; 3], String> {
    match numbers(text, &(1e-6..=1e6))?[..] {
        [side] => Ok([side; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("expected X,Y,Z, or one number".to_owned()),
    }
}

/// Parses an sRGB colour: `RRGGBB`, with an optional `#`.
pub(crate) fn colour(text: &str) -> Result<[u8; 3], &'static str> {
    match crate::jobs::parse_background(text) {
        Ok(crate::render::Background::Colour(colour)) => Ok(colour),
        _ => Err("expected six hexadecimal digits, such as ffffff"),
    }
}

/// Parses `YAW,PITCH`, in degrees.
pub(crate) fn look(text: &str) -> Result<(f64, f64), String> {
    let (yaw, pitch) = text.split_once(',').ok_or("expected YAW,PITCH in degrees")?;
    Ok((number(yaw, &(-1e6..=1e6))?, number(pitch, &(-90.0..=90.0))?))
}

pub(crate) fn size(text: &str) -> Result<UVec2, String> {
    let (width, height) =
        text.split_once(['x', 'X', '×']).ok_or("expected WIDTHxHEIGHT, such as 1280x720")?;
    Ok(UVec2::new(number(width, &PICTURE_SIDE)?, number(height, &PICTURE_SIDE)?))
}

/// A parser for the output of `bitvox screenshot`. It refuses extensions that are not a picture
/// format's, so that a user who leaves `OUT.png` out cannot overwrite the model.
pub(crate) fn picture_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if path.extension().is_none() || PictureFormat::from_path(&path).is_some() || is_folder(&path) {
            Ok(path)
        } else {
            Err("the name must end in .png, .jpg, .gif, .hdr or .mp4, or be a folder, and comes before the scene")
        }
    })
}

pub(crate) fn title(text: &str) -> Result<String, String> {
    crate::markers::Name::try_from(text.to_owned()).map(|name| name.0)
}

pub(crate) fn csv_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if has_extension(&path, &["csv"]) { Ok(path) } else { Err("the name must end in .csv") }
    })
}

/// Whether a path is an existing folder, or ends in a separator.
pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// One entry of `--effects`. `None` stands for the word `none`.
#[derive(Clone, Copy)]
pub(crate) struct ListedEffect(pub Option<Effect>);

pub(crate) fn effect() -> impl TypedValueParser<Value = ListedEffect> {
    let all = Effect::ALL.map(Some).into_iter().chain([None]).map(ListedEffect);
    one_of(all, |listed| listed.0.map_or("none", Effect::name))
}

/// A parser for `--origin`, which also takes the American spelling of `centre`.
pub(crate) fn origin() -> impl TypedValueParser<Value = Origin> {
    let names = [
        PossibleValue::new("corner"),
        PossibleValue::new("base"),
        PossibleValue::new("centre").alias("center"),
    ];
    PossibleValuesParser::new(names).map(|name| match &name[..] {
        "corner" => Origin::Corner,
        "base" => Origin::Base,
        _ => Origin::Centre,
    })
}

/// A parser for any value of an enum, by its name.
pub(crate) fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    one_of(T::VALUES.iter().copied(), T::flag_value)
}

/// A parser for one of the `values`, where the function `name` gives each value's spelling.
pub(crate) fn one_of<T: Copy + Send + Sync + 'static>(
    values: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let values: Vec<T> = values.into_iter().collect();
    PossibleValuesParser::new(values.iter().map(|&value| name(value))).map(move |chosen| {
        *values.iter().find(|&&value| name(value) == chosen).expect("clap has checked the name")
    })
}
