//! Parses the built-in model tables in `models/`. Each clause is a box, or an earlier model to
//! include:
//!
//! ```text
//! 7 0 7 9 10 9 $1 u=[7,6,9,8] d=-     two corners, a texture for all sides, then exceptions
//! torch $1 rx-22.5@8,0,8 move=0,3,8   a model, its textures, then how it is moved
//! ```
//!
//! | Word | Means |
//! |---|---|
//! | `ewudsn=` | applies only to the listed sides: east, west, up, down, south, north; the value `-` removes them |
//! | `$2` | the second texture that the model is given, or the last if it is given fewer |
//! | `+name`, `~name` | a tinted texture; a built-in texture with no counterpart in the game |
//! | `[0,0,8,8]`, `[]`, `^1` | after a texture: a part of it, the whole of it, and quarter turns |
//! | `rx45`, `scale=1,2,1`, `move=0,1,0` | rotate (in degrees anticlockwise), scale or translate, about the middle or `@x,y,z` |
//! | `open` | the box can be seen into, so it hides no side of another box |
//!
//! Sides on the block's boundary can be culled, and sides that another box covers are left out.

use std::sync::{Arc, LazyLock};

use bitvox_mesh::Face;
use glam::{Affine3A, Vec3};

use super::table::{self, Place, Table};
use crate::pack::definition::{Element, Model, Side};

pub(super) const TABLES: [&str; 3] = [
    include_str!("models/building.txt"),
    include_str!("models/plants.txt"),
    include_str!("models/devices.txt"),
];
/// The letter of each side in the tables, in the order of [`Face::ALL`].
const SIDE_LETTERS: &str = "ewudsn";
const MIDDLE: Vec3 = Vec3::splat(8.0);

/// The built-in pack's models.
pub(super) static MODELS: LazyLock<Models> = LazyLock::new(|| Models::new(&TABLES));

/// Tables of models. A model may include any that comes before it.
pub(in crate::pack) struct Models(Table);

impl Models {
    pub fn new(tables: &[&str]) -> Self {
        Self(Table::new(tables))
    }

    /// Parses the model `name`. Its textures still have placeholders such as `$1`.
    pub fn get(&self, name: &str) -> Option<Model> {
        self.get_before(name, Place::END)
    }

    fn get_before(&self, name: &str, end: Place) -> Option<Model> {
        let &place = self.0.places_before(name, end).last()?;
        Some(model(&self.0.clauses(place), &|earlier| self.get_before(earlier, place)))
    }
}

/// Expands a texture's name in the tables: `stone` to `minecraft:block/stone`, and `~name` to
/// `bitvox:block/name`.
fn full_name(name: &str) -> String {
    match name.strip_prefix('~') {
        Some(name) => ["bitvox:block/", name].concat(),
        None => ["minecraft:block/", name].concat(),
    }
}

/// The reverse of [`full_name`], or `None` if the tables cannot name the texture.
pub(super) fn short_name(full_name: &str) -> Option<String> {
    match full_name.strip_prefix("bitvox:block/") {
        Some(name) => Some(["~", name].concat()),
        None => full_name.strip_prefix("minecraft:block/").map(str::to_owned),
    }
}

/// Copies a model with `textures` in place of the placeholders `$1`, `$2` and so on. If `textures`
/// is empty, the placeholders stay.
pub(super) fn with_textures(model: &Model, textures: &[&str]) -> Model {
    let mut model = model.clone();
    let mut substitutions = Vec::<(Arc<str>, (Arc<str>, bool))>::new();
    for side in model.elements.iter_mut().flat_map(|element| &mut element.sides).flatten() {
        let Some((before, rest)) = side.texture.split_once('$') else { continue };
        let index = usize::from(rest.as_bytes()[0] - b'1');
        let Some(given) = textures.get(index).or(textures.last()) else { continue };
        let index =
            substitutions.iter().position(|(from, _)| *from == side.texture).unwrap_or_else(|| {
                substitutions
                    .push((side.texture.clone(), texture(&[before, given, &rest[1..]].concat())));
                substitutions.len() - 1
            });
        let (name, is_tinted) = &substitutions[index].1;
        side.texture = name.clone();
        side.is_tinted |= is_tinted;
    }
    model
}

/// Rotates a model about the middle of its block, clockwise as seen from above.
pub(super) fn spin(model: &mut Model, degrees: f32) {
    let affine = about(MIDDLE, Affine3A::from_rotation_y(-degrees.to_radians()));
    for element in &mut model.elements {
        apply_transform(element, affine);
    }
}

/// Parses a word such as `+name` into a texture's name and whether the texture is tinted. The name
/// is expanded to a full name only when it has no placeholder left.
fn texture(word: &str) -> (Arc<str>, bool) {
    let name = word.trim_start_matches('+');
    (if name.contains('$') { name.into() } else { full_name(name).into() }, name != word)
}

/// Builds a model from its entry's clauses. `earlier` gives the models that it may include.
fn model(clauses: &[String], earlier: &dyn Fn(&str) -> Option<Model>) -> Model {
    let mut elements = Vec::new();
    // The index and the corners of each box that hides what is inside it.
    let mut closed = Vec::new();
    for clause in clauses {
        let mut words = Vec::new();
        let mut transforms = Vec::new();
        for word in clause.split_whitespace() {
            match parse_transform(word) {
                Some(affine) => transforms.push(affine),
                None if word == "open" => {}
                None => words.push(word),
            }
        }
        let first = elements.len();
        if let Some(model) = earlier(words[0]) {
            elements.extend(with_textures(&model, &words[1..]).elements);
        } else {
            let element =
                element(&words).unwrap_or_else(|| panic!("`{clause}` is not a valid box"));
            let is_whole = element.sides.iter().all(Option::is_some);
            if is_whole && transforms.is_empty() && !clause.ends_with(" open") {
                closed.push((first, element.from, element.to));
            }
            elements.push(element);
        }
        for element in &mut elements[first..] {
            for &affine in &transforms {
                apply_transform(element, affine);
            }
        }
    }
    for (index, element) in elements.iter_mut().enumerate() {
        for &(_, from, to) in closed.iter().filter(|(other, ..)| *other != index) {
            remove_covered_sides(element, from, to);
        }
    }
    Model { elements, has_element_list: true }
}

/// Parses a box: six coordinates, and then textures for its sides.
fn element(words: &[&str]) -> Option<Element> {
    let (corners, words) = words.split_at_checked(6)?;
    let corners: [f32; 6] = table::numbers(&corners.join(","))?;
    let (from, to) = (Vec3::from_slice(&corners), Vec3::from_slice(&corners[3..]));
    let mut sides = [const { None }; 6];
    for word in words {
        let (letters, spec) = word.split_once('=').unwrap_or((SIDE_LETTERS, word));
        for letter in letters.chars() {
            let index = SIDE_LETTERS.find(letter)?;
            let face = Face::ALL[index];
            let axis = face.axis();
            let has_area = (0..3).all(|other| other == axis || from[other] != to[other]);
            let is_outermost =
                if face.is_positive() { to[axis] == 16.0 } else { from[axis] == 0.0 };
            sides[index] = if has_area && spec != "-" {
                Some(side(spec, sides[index].take(), is_outermost.then_some(face))?)
            } else {
                None
            };
        }
    }
    Some(Element { from, to, transform: None, emission: 0, sides })
}

/// Parses a side such as `name[0,0,8,8]^1`. If there is no name, the side keeps the texture of
/// `before`.
fn side(spec: &str, before: Option<Side>, cull: Option<Face>) -> Option<Side> {
    let (spec, turns) = spec.split_once('^').unwrap_or((spec, "0"));
    let (name, uv) = match spec.split_once('[') {
        Some((name, "]")) => (name, Some([0.0, 0.0, 16.0, 16.0])),
        Some((name, uv)) => (name, Some(table::numbers(uv.strip_suffix(']')?)?)),
        None => (spec, None),
    };
    let (texture, is_tinted) = match name {
        "" => before.map(|side| (side.texture, side.is_tinted))?,
        _ => texture(name),
    };
    Some(Side { texture, is_translucent: false, uv, turns: turns.parse().ok()?, cull, is_tinted })
}

/// Parses a word such as `rx45@8,0,8`, `scale=1,2,1` or `move=0,1,0`, or returns `None` for any
/// other word.
fn parse_transform(word: &str) -> Option<Affine3A> {
    let vector = |list| table::numbers(list).map(Vec3::from);
    let (word, pivot) = match word.split_once('@') {
        Some((word, pivot)) => (word, vector(pivot)?),
        None => (word, MIDDLE),
    };
    let affine = match word.split_once('=') {
        Some(("move", list)) => Affine3A::from_translation(vector(list)?),
        Some(("scale", list)) => Affine3A::from_scale(vector(list)?),
        _ => {
            let (axis, degrees) = word.strip_prefix('r')?.split_at_checked(1)?;
            let angle = degrees.parse::<f32>().ok()?.to_radians();
            Affine3A::from_axis_angle(Vec3::AXES["xyz".find(axis)?], angle)
        }
    };
    Some(about(pivot, affine))
}

fn about(pivot: Vec3, affine: Affine3A) -> Affine3A {
    Affine3A::from_translation(pivot) * affine * Affine3A::from_translation(-pivot)
}

/// Transforms an element. A side can still be culled only if it stays in the plane of the block's
/// boundary.
fn apply_transform(element: &mut Element, affine: Affine3A) {
    if affine == Affine3A::IDENTITY {
        return;
    }
    element.transform = Some(affine * element.transform.unwrap_or_default());
    for side in element.sides.iter_mut().flatten() {
        side.cull = side.cull.filter(|face| {
            let axis = face.axis();
            let plane = if face.is_positive() { 16.0 } else { 0.0 };
            [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].into_iter().all(|mut point| {
                point[axis] = plane;
                (affine.transform_point3(point)[axis] - plane).abs() < 1e-3
            })
        });
    }
}

/// Removes the sides of `element` that the box between `from` and `to` hides: the ones that, moved
/// slightly outwards, lie inside that box. A transformed element is left alone.
fn remove_covered_sides(element: &mut Element, from: Vec3, to: Vec3) {
    if element.transform.is_some() {
        return;
    }
    for face in Face::ALL {
        let (mut low, mut high) = (element.from, element.to);
        let axis = face.axis();
        let plane = if face.is_positive() { high[axis] + 0.01 } else { low[axis] - 0.01 };
        (low[axis], high[axis]) = (plane, plane);
        if low.cmpge(from).all() && high.cmple(to).all() {
            element.sides[face as usize] = None;
        }
    }
}
