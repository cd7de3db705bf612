//! The syntax that the built-in pack's text tables share.
//!
//! An *entry* is some names, a colon, and *clauses* that each end at a semicolon or at the end of a
//! line. An entry continues over indented lines, and `#` starts a comment line. Two kinds of
//! brackets repeat the clause that they are in, or the whole entry if they are among its names:
//!
//! ```text
//! {dye}_wool: wool {dye_colour}     once for each row of the matching table in sets.txt
//! age=<0..2> -> crop <a,a,b>        once for each item, with all lists advancing together
//! ```
//!
//! A scene needs few entries, so only the names are read at first, and an entry's clauses when it is
//! looked up.

use std::sync::LazyLock;

use foldhash::HashMap;

/// A table from `sets.txt`: rows of words. The first row names the columns.
type Set = Vec<Vec<&'static str>>;

pub(super) const SETS_TEXT: &str = include_str!("sets.txt");

static SETS: LazyLock<Vec<Set>> = LazyLock::new(|| {
    let cell = |word| if word == "-" { "" } else { word };
    let row = |line: &'static str| line.split_whitespace().map(cell).collect();
    let sets = SETS_TEXT.split("\n\n").map(|set| lines(set).map(row).collect());
    sets.filter(|set: &Set| !set.is_empty()).collect()
});

/// Where an entry is in a [`Table`]. An earlier entry has a smaller place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// The index of the entry's text.
    text: usize,
    /// Which of the repetitions of that text the entry is.
    copy: usize,
}

impl Place {
    /// A place after every entry.
    pub const END: Self = Self { text: usize::MAX, copy: 0 };
}

/// Some tables, with an index of their entries' names.
pub(super) struct Table {
    /// The text of each entry, before it is repeated.
    texts: Vec<String>,
    /// The places of the entries that have each name, in order.
    places: HashMap<String, Vec<Place>>,
}

/// The part of an entry's text that has its names.
fn names(text: &str) -> &str {
    text.split_once(':').map_or(text, |(names, _)| names)
}

/// The clauses of an entry's text, before they are repeated.
fn split_clauses(text: &str) -> impl Iterator<Item = &str> {
    let (_, body) = text.split_once(':').expect("an entry has a colon");
    body.split([';', '\n']).map(str::trim).filter(|clause| !clause.is_empty())
}

impl Table {
    pub fn new(tables: &[&str]) -> Self {
        let mut texts = Vec::<String>::new();
        for line in tables.iter().flat_map(|table| lines(table)) {
            match texts.last_mut() {
                Some(text) if line.starts_with(' ') => text.extend(["\n", line]),
                _ => texts.push(line.to_owned()),
            }
        }
        let mut places = HashMap::<_, Vec<_>>::default();
        for (text, entry) in texts.iter().enumerate() {
            for (copy, names) in expand(names(entry).to_owned(), names).iter().enumerate() {
                for name in names.split_whitespace() {
                    places.entry(name.to_owned()).or_default().push(Place { text, copy });
                }
            }
        }
        Self { texts, places }
    }

    /// Each name, with the places of the entries that have it, in any order.
    pub fn names(&self) -> impl Iterator<Item = (&str, &[Place])> {
        self.places.iter().map(|(name, places)| (&name[..], &places[..]))
    }

    /// The places before `end` of the entries that have a name, in order.
    pub fn places_before(&self, name: &str, end: Place) -> &[Place] {
        let places = self.places.get(name).map_or(&[][..], Vec::as_slice);
        &places[..places.partition_point(|&place| place < end)]
    }

    /// The clauses of an entry, with all their repetitions.
    pub fn clauses(&self, place: Place) -> Vec<String> {
        let text = expand(self.texts[place.text].clone(), names).swap_remove(place.copy);
        split_clauses(&text).flat_map(|clause| expand(clause.to_owned(), |all| all)).collect()
    }

    /// The words after `keyword` in the entry's clause that starts with it. That clause must have no
    /// brackets.
    pub fn arguments(&self, place: Place, keyword: &str) -> impl Iterator<Item = &str> {
        let mut clauses = split_clauses(&self.texts[place.text]);
        let rest = clauses.find_map(|clause| clause.strip_prefix(keyword)?.strip_prefix(' '));
        rest.unwrap_or_default().split_whitespace()
    }
}

/// The lines of a table that are neither empty nor comments.
pub(super) fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Splits a list such as `7,1..6` into its items. A range includes both its ends.
pub(super) fn items(list: &str) -> Vec<String> {
    let mut items = Vec::new();
    for item in list.split(',').map(str::trim) {
        let range = item.split_once("..");
        match range.and_then(|(first, last)| first.parse::<u8>().ok().zip(last.parse().ok())) {
            Some((first, last)) => items.extend((first..=last).map(|each| each.to_string())),
            None => items.push(item.to_owned()),
        }
    }
    items
}

/// Parses exactly `N` numbers from a list such as `8,0,-2.5`.
pub(super) fn numbers<const N: usize>(list: &str) -> Option<[f32; N]> {
    let numbers: Option<Vec<f32>> = list.split(',').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok()
}

/// Parses a hexadecimal colour: `rrggbb`, which is opaque, or `rrggbbaa`.
pub(super) fn colour(word: &str) -> Option<[u8; 4]> {
    let value = u32::from_str_radix(word, 16).ok()?;
    match word.len() {
        6 => Some((value << 8 | 0xff).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}

/// Expands `text` into the copies that its `{}` or `<>` brackets call for. `scope` returns the part
/// of the text to search, and only brackets in that part start an expansion.
fn expand(text: String, scope: fn(&str) -> &str) -> Vec<String> {
    if let Some((_, column, _)) = split_brackets(scope(&text), ['{', '}']) {
        let set = SETS.iter().find(|set| set[0].contains(&column)).expect("a set has the column");
        let copies = set[1..].iter().map(|row| {
            substitute(&text, ['{', '}'], |column| {
                set[0].iter().position(|&name| name == column).map(|index| row[index])
            })
        });
        copies.flat_map(|copy| expand(copy, scope)).collect()
    } else if let Some((_, list, _)) = split_brackets(scope(&text), ['<', '>']) {
        let copy =
            |index| substitute(&text, ['<', '>'], |list| Some(items(list).swap_remove(index)));
        (0..items(list).len()).map(copy).collect()
    } else {
        vec![text]
    }
}

/// Splits `text` into the parts before, inside and after its first pair of brackets.
fn split_brackets(text: &str, [open, close]: [char; 2]) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(open)?;
    rest.split_once(close).map(|(inside, after)| (before, inside, after))
}

/// Replaces each bracketed piece of text with `value(contents)`. Where `value` returns `None`, the
/// piece is left unchanged.
fn substitute<T: AsRef<str>>(
    mut text: &str,
    brackets: [char; 2],
    value: impl Fn(&str) -> Option<T>,
) -> String {
    let mut filled = String::with_capacity(text.len());
    while let Some((before, inside, after)) = split_brackets(text, brackets) {
        match value(inside) {
            Some(value) => filled.extend([before, value.as_ref()]),
            None => filled.push_str(&text[..text.len() - after.len()]),
        }
        text = after;
    }
    filled + text
}
