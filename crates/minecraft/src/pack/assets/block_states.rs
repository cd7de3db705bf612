//! A file in `blockstates`: which models a block uses in each state.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::error::AssetError;
use super::json::{check_count, is_true, quarter_turns};
use super::pack::PackFile;
use super::resource_location::ResourceLocation;
use crate::pack::definition::{BlockDefinition, Condition, ModelVariant, Part};

/// The most entries in one block's `variants` or `multipart`.
const MAX_PARTS: usize = 4096;
/// The most model variants in all the parts of one block together.
const MAX_VARIANTS: usize = 8192;
/// The most different pairs of a property and a value that one block's conditions may mention.
const MAX_PROPERTY_VALUES: usize = 1024;
/// The largest weight of a model variant, low enough that the sum of a block's weights fits in a
/// `u32`.
const MAX_WEIGHT: f32 = 500_000.0;

/// A file in `blockstates`, as the JSON has it.
#[derive(Deserialize)]
struct BlockStatesJson {
    #[serde(default)]
    variants: Map<String, Value>,
    #[serde(default)]
    multipart: Vec<CaseJson>,
}

/// One entry of `multipart`: a condition, and one model or a list of models.
#[derive(Deserialize)]
struct CaseJson {
    #[serde(default)]
    when: Value,
    apply: Value,
}

/// A reference to a model, with its rotation in degrees.
#[derive(Deserialize)]
struct ModelReferenceJson<'a> {
    model: &'a str,
    #[serde(default)]
    x: f32,
    #[serde(default)]
    y: f32,
    #[serde(default)]
    z: f32,
    #[serde(default)]
    uvlock: Value,
    weight: Option<f32>,
}

/// Reads a block's definition from its file in `blockstates`. It loads no model.
pub(super) fn read(found: &PackFile) -> Result<BlockDefinition<ResourceLocation>, AssetError> {
    let states: BlockStatesJson = found.json()?;
    let parse = || {
        let mut parts = Vec::new();
        for (when, variants) in cases(&states)? {
            let variants = variants.iter().map(parse_variant).collect::<Result<_, _>>()?;
            parts.push(Part { when, variants });
        }
        let mut mentioned = HashSet::default();
        for part in &parts {
            part.when.for_each_mention(&mut |name, value| _ = mentioned.insert((name, value)));
        }
        check_count(mentioned.len(), MAX_PROPERTY_VALUES, "values of properties")?;
        Ok(BlockDefinition { parts, is_exclusive: !states.variants.is_empty() })
    };
    parse().map_err(|cause: String| found.error(cause))
}

/// The condition and the list of models of each entry of `variants`, or else of `multipart`. As in
/// the game, a variant whose key tests no property, such as `inventory`, is skipped.
fn cases(states: &BlockStatesJson) -> Result<Vec<(Condition, &[Value])>, String> {
    fn as_list(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    check_count(states.variants.len().max(states.multipart.len()), MAX_PARTS, "variants or parts")?;
    let variants = states.variants.iter();
    let variants = variants.filter_map(|(key, to)| Some((Condition::parse(key)?, as_list(to))));
    let parts =
        states.multipart.iter().map(|case| Ok((condition(&case.when)?, as_list(&case.apply))));
    let cases: Vec<_> = if states.variants.is_empty() {
        parts.collect::<Result<_, String>>()?
    } else {
        variants.collect()
    };
    check_count(cases.iter().map(|(_, variants)| variants.len()).sum(), MAX_VARIANTS, "choices")?;
    if cases.is_empty() {
        return Err("it has no `variants` or `multipart` of the form used since 1.13".into());
    } else if cases.iter().any(|(_, variants)| variants.is_empty()) {
        return Err("it has an empty list of models".into());
    }
    Ok(cases)
}

/// Parses the `when` of a `multipart` entry. The JSON parser's limit on nesting bounds the
/// recursion.
fn condition(when: &Value) -> Result<Condition, String> {
    let each = |list: &[Value]| list.iter().map(condition).collect::<Result<_, _>>();
    let test = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("OR", Value::Array(list)) => each(list).map(Condition::Any),
        ("AND", Value::Array(list)) => each(list).map(Condition::All),
        (_, Value::String(values)) => Ok(Condition::test(key, values)),
        (_, Value::Bool(_) | Value::Number(_)) => Ok(Condition::test(key, &value.to_string())),
        _ => Err(format!("the test of `{key}` is not a text, a number or a boolean")),
    };
    match when {
        Value::Null => Ok(Condition::All(Vec::new())),
        Value::Object(tests) => {
            tests.iter().map(test).collect::<Result<_, _>>().map(Condition::All)
        }
        _ => Err("a condition is not an object".into()),
    }
}

fn parse_variant(value: &Value) -> Result<ModelVariant<ResourceLocation>, String> {
    let ModelReferenceJson { model, x, y, z, uvlock, weight } =
        ModelReferenceJson::deserialize(value).map_err(|error| error.to_string())?;
    let weight = weight.unwrap_or(1.0);
    if !(1.0..=MAX_WEIGHT).contains(&weight) {
        return Err(format!("a weight is not from 1 to {MAX_WEIGHT}"));
    }
    let turns = [quarter_turns(x)?, quarter_turns(y)?, quarter_turns(z)?];
    Ok(ModelVariant {
        model: ResourceLocation::parse(model)?,
        turns,
        locks_uv: is_true(&uvlock),
        weight: weight as u32,
    })
}
