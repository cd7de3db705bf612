//! Converts block entities from before 1.13 to the form of 1.13, to go with their converted blocks.

use glam::IVec3;

use super::block_entity::BlockEntity;
use crate::legacy::LegacyBlock;
use crate::nbt::{Tag, strip_vanilla_namespace};
use crate::nbt_writer::Compound;
use crate::pack::StateText;
use crate::renames::{RELEASE_1_13, state_in_version};

/// The items that are no blocks and that 1.13 renamed. Each has its new name for every value of `Damage`.
const RENAMED_ITEMS: [(&str, &str); 14] = [
    (
        "dye",
        "ink_sac rose_red cactus_green cocoa_beans lapis_lazuli purple_dye cyan_dye light_gray_dye \
         gray_dye pink_dye lime_dye dandelion_yellow light_blue_dye magenta_dye orange_dye bone_meal",
    ),
    (
        "bed",
        "white_bed orange_bed magenta_bed light_blue_bed yellow_bed lime_bed pink_bed gray_bed \
         light_gray_bed cyan_bed purple_bed blue_bed brown_bed green_bed red_bed black_bed",
    ),
    (
        "skull",
        "skeleton_skull wither_skeleton_skull zombie_head player_head creeper_head dragon_head",
    ),
    ("fish", "cod salmon tropical_fish pufferfish"),
    ("cooked_fish", "cooked_cod cooked_salmon"),
    ("coal", "coal charcoal"),
    ("golden_apple", "golden_apple enchanted_golden_apple"),
    ("boat", "oak_boat"),
    ("melon", "melon_slice"),
    ("speckled_melon", "glistering_melon_slice"),
    ("netherbrick", "nether_brick"),
    ("fireworks", "firework_rocket"),
    ("firework_charge", "firework_star"),
    ("chorus_fruit_popped", "popped_chorus_fruit"),
];

/// The name in 1.13 of an item with this `id` and `Damage`, if that depends on more than its old name.
fn item_name(id: Tag, damage: u16) -> Option<String> {
    let number = match id {
        Tag::Integer(number) => u8::try_from(number).ok()?.into(),
        _ => {
            let name = str::from_utf8(strip_vanilla_namespace(id.text()?)).ok()?;
            if let Some(song) = name.strip_prefix("record_") {
                return Some(format!("minecraft:music_disc_{song}"));
            }
            if let Some((_, names)) = RENAMED_ITEMS.iter().find(|(old, _)| *old == name) {
                return Some(format!("minecraft:{}", names.split(' ').nth(damage.into())?));
            }
            LegacyBlock::from_old_state(StateText::parse(name))?.number()
        }
    };
    let state = LegacyBlock::new(number << 4 | damage & 15).state()?;
    Some(
        StateText::parse(&state_in_version(&state, RELEASE_1_13))
            .name
            .replace("wall_torch", "torch"),
    )
}

fn upgrade_item(item: Tag) -> Compound {
    let [id, damage] = item.fields(["id", "Damage"]);
    let new_name = item_name(id, damage.integer().unwrap_or(0) as u16);
    let mut upgraded = Compound::default();
    for (name, _, bytes) in item.encoded_fields() {
        match (name, &new_name) {
            (b"id", Some(new_name)) => upgraded.text("id", new_name),
            (b"Damage", Some(_)) => &mut upgraded,
            _ => upgraded.raw(bytes),
        };
    }
    upgraded
}

/// A sign's line as the JSON that the game has required since 1.8. Before that, it was plain text.
fn line_as_json(line: &[u8]) -> String {
    let line = cesu8::from_java_cesu8(line).unwrap_or_else(|_| String::from_utf8_lossy(line));
    match serde_json::from_str(&line) {
        Ok(serde_json::Value::Object(_) | serde_json::Value::String(_)) => line.into_owned(),
        Ok(serde_json::Value::Null) => r#"{"text":""}"#.to_owned(),
        _ => serde_json::json!({ "text": line }).to_string(),
    }
}

/// Converts the entity of a `block`. Gives `None` if 1.13 keeps all of it in the block's state.
pub(super) fn upgrade(position: IVec3, block: LegacyBlock, entity: Tag) -> Option<BlockEntity> {
    const NOTE_BLOCK: u16 = 25;
    const FLOWER_POT: u16 = 140;
    if matches!(block.number(), NOTE_BLOCK | FLOWER_POT) {
        return None;
    }
    let mut fields = Compound::default();
    for (name, value, bytes) in entity.encoded_fields() {
        match (str::from_utf8(name), value) {
            (Ok("id" | "x" | "y" | "z"), _) => &mut fields,
            (Ok("Items"), _) => {
                fields.list("Items", &Vec::from_iter(value.items().map(upgrade_item)))
            }
            (Ok(name @ ("Text1" | "Text2" | "Text3" | "Text4")), Tag::Text(line)) => {
                fields.text(name, &line_as_json(line))
            }
            _ => fields.raw(bytes),
        };
    }
    Some(BlockEntity { position, id: None, fields })
}
