//! Block entities: the data that some blocks have besides their state, such as a sign's text or a chest's
//! items. bitvox does not show them, but keeps them for the schematics that it writes.

use glam::IVec3;

use crate::nbt::Tag;
use crate::nbt_writer::Compound;
use crate::pack::StateText;

/// The fields in which the formats say what and where an entity is. Each writer adds its own.
const ENVELOPE: [&[u8]; 7] = [b"id", b"Id", b"x", b"y", b"z", b"Pos", b"keepPacked"];

/// The type of entity of each block whose name ends in a certain way. Any other block's entity has the
/// block's own name.
const TYPES_BY_SUFFIX: [(&str, &str); 16] = [
    ("hanging_sign", "hanging_sign"),
    ("sign", "sign"),
    ("_bed", "bed"),
    ("banner", "banner"),
    ("shulker_box", "shulker_box"),
    ("_skull", "skull"),
    ("_head", "skull"),
    ("_shelf", "shelf"),
    ("copper_chest", "chest"),
    ("copper_golem_statue", "copper_golem_statue"),
    ("campfire", "campfire"),
    ("command_block", "command_block"),
    ("bee_nest", "beehive"),
    ("moving_piston", "piston"),
    ("suspicious_sand", "brushable_block"),
    ("suspicious_gravel", "brushable_block"),
];

/// The entity of one block.
#[derive(Clone)]
pub(super) struct BlockEntity {
    pub position: IVec3,
    /// Its type, such as `minecraft:chest`, if its file gives that.
    pub id: Option<String>,
    /// Its other fields, exactly as they were stored.
    pub fields: Compound,
}

impl BlockEntity {
    /// Copies an entity's compound.
    pub fn new(position: IVec3, entity: Tag) -> Self {
        let [id, sponge_id] = entity.fields(["id", "Id"]);
        let id = sponge_id.or(id).text().map(|id| String::from_utf8_lossy(id).into_owned());
        let mut fields = Compound::default();
        for (_, _, bytes) in entity.encoded_fields().filter(|it| !ENVELOPE.contains(&it.0)) {
            fields.raw(bytes);
        }
        Self { position, id, fields }
    }

    /// The entity's type, which follows from its block's `state` if its file has none.
    pub fn id_for(&self, state: &str) -> String {
        self.id.clone().unwrap_or_else(|| match StateText::parse(state).name {
            "minecraft:spawner" => "minecraft:mob_spawner".to_owned(),
            name if name.starts_with("minecraft:") => {
                let found = TYPES_BY_SUFFIX.iter().find(|(suffix, _)| name.ends_with(suffix));
                found.map_or(name.to_owned(), |(_, kind)| format!("minecraft:{kind}"))
            }
            name => name.to_owned(),
        })
    }
}
