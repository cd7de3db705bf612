//! The states of one block: a value for each of the properties that change how it looks.

use super::block_type::Property;
use super::definition::Condition;

/// The properties that change how a block looks.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(Vec<Property>);

/// One state of a block: for each of its [`Properties`], the index of a value. Index 0 is the default.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct State(pub Vec<usize>);

/// Whether two different property values mean the same. A wall's connections to its neighbours were
/// `true` or `false` before Minecraft 1.16, and a world may be older or newer than the game's jar.
/// Some tools also write booleans as 1 and 0.
fn is_equivalent(a: &str, b: &str) -> bool {
    let is = |a, b| matches!((a, b), ("true", "low" | "tall" | "1") | ("false", "none" | "0"));
    is(a, b) || is(b, a)
}

/// Whether a property's name or value can be part of a state's text, and be parsed from it again.
fn is_writable(word: &str) -> bool {
    !word.contains([',', '=', '[', ']'])
}

impl Properties {
    /// Keeps the `declared` properties that `conditions` mention or that are in `always`, and adds
    /// any undeclared properties that the conditions mention.
    pub fn from_conditions<'a>(
        declared: &[Property],
        conditions: impl Iterator<Item = &'a Condition>,
        always: &[&str],
    ) -> Self {
        let mut mentioned = Vec::<(&str, Vec<&str>)>::new();
        for condition in conditions {
            condition.for_each_mention(&mut |name, value| match mentioned
                .iter_mut()
                .find(|(other, _)| *other == name)
            {
                Some((_, values)) if values.contains(&value) => {}
                _ if !is_writable(name) || !is_writable(value) => {}
                Some((_, values)) => values.push(value),
                None => mentioned.push((name, vec![value])),
            });
        }
        let is_needed = |property: &&Property| {
            always.contains(&property.name.as_str())
                || mentioned.iter().any(|(name, _)| *name == property.name)
        };
        let mut all = Vec::from_iter(declared.iter().filter(is_needed).cloned());
        for (name, mut values) in mentioned {
            if declared.iter().any(|property| property.name == name) {
                continue;
            }
            // No pack says what an undeclared property's default is, so put a likely one first.
            const LIKELY_DEFAULTS: [&str; 9] =
                ["false", "none", "0", "north", "y", "bottom", "lower", "straight", ""];
            if values == ["true"] {
                values.push("false");
            }
            values.sort_by_key(|value| {
                let rank = LIKELY_DEFAULTS.iter().position(|likely| likely == value);
                rank.unwrap_or(LIKELY_DEFAULTS.len())
            });
            // The empty value stands for any value that no condition mentions.
            let values = values.into_iter().chain([""]).map(str::to_owned).collect();
            all.push(Property { name: name.to_owned(), values });
        }
        Self(all)
    }

    /// Every combination of the properties' values.
    pub fn states(&self) -> Vec<State> {
        let mut states = vec![State(Vec::new())];
        for property in &self.0 {
            let with_each_value = |State(indices): &State| {
                let values = 0..property.values.len();
                Vec::from_iter(values.map(|value| State([&indices[..], &[value]].concat())))
            };
            states = states.iter().flat_map(with_each_value).collect();
        }
        states
    }

    /// Each property's name and its value in `state`.
    fn pairs<'a>(&'a self, state: &State) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().zip(&state.0).map(|(property, &at)| (&*property.name, &*property.values[at]))
    }

    /// The value of the property `name` in `state`.
    pub fn value(&self, state: &State, name: &str) -> Option<&str> {
        self.pairs(state).find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    /// A state's properties as text, such as `facing=east,half=top`.
    pub fn text(&self, state: &State) -> String {
        Vec::from_iter(self.pairs(state).map(|(name, value)| [name, value].join("="))).join(",")
    }

    /// Whether `condition` holds in `state`.
    pub fn holds(&self, state: &State, condition: &Condition) -> bool {
        condition.holds(&|name, wanted| {
            self.value(state, name)
                .is_some_and(|value| value == wanted || is_equivalent(value, wanted))
        })
    }

    /// The state in which each property has the value that `value_of` returns for its name. A property
    /// that is missing, or whose value is not recognised, takes its default.
    pub fn state<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> State {
        let index = |Property { name, values }: &Property| {
            let given = value_of(name)?;
            let exact = values.iter().position(|value| value == given);
            exact
                .or_else(|| values.iter().position(|value| is_equivalent(value, given)))
                .or_else(|| values.iter().position(String::is_empty))
        };
        State(self.0.iter().map(|property| index(property).unwrap_or(0)).collect())
    }

    /// A copy of `state` in which the property `name`, if the block has it, is `value`.
    pub fn with(&self, state: &State, name: &str, value: &str) -> State {
        self.state(|other| if other == name { Some(value) } else { self.value(state, other) })
    }
}
