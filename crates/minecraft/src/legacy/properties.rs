//! Converts a block from before 1.13 to today's block state properties. The inputs are its numeric
//! id, its variant (data value) and its `extra` (state from a tile entity or from neighbours).

use super::neighbours::{CLIMBS, DOWN, NO_POST, UP};
use super::side::Side;
use super::{LegacyBlock, doors, gates, panes, stairs, wooden_fences};

pub(super) const FACINGS: &str = "down up north south west east";
const CORNERS: &str = "straight inner_left inner_right outer_left outer_right";
const RAILS: &str = "\
    north_south east_west ascending_east ascending_west ascending_north ascending_south south_east \
    south_west north_west north_east";

/// The word at `place` in a list of words, or an empty one if the list is shorter.
pub(super) fn nth(words: &str, place: usize) -> &str {
    words.split(' ').nth(place).unwrap_or_default()
}

/// A block's properties as text, such as `facing=east,half=top`. Empty for a block in its default state.
pub(super) fn properties(block: LegacyBlock) -> String {
    let number = block.number();
    let variant = block.variant();
    let extra = block.extra();
    let [one, two, four, eight] = [1, 2, 4, 8].map(|bit| variant & bit != 0);
    let (low, high) = (variant % 8, variant / 8);
    let side = Side::from_block(block);
    let facing = nth(FACINGS, low);
    match number {
        // Terrain and building blocks.
        2 | 3 | 110 if extra != 0 => "snowy=true".into(),
        8..=11 => format!("level={variant}"),
        78 => format!("layers={}", variant + 1),
        17 | 162 | 170 | 202 | 216 => format!("axis={}", nth("y x z y", variant / 4)),
        155 if variant >= 2 => format!("axis={}", nth("y x z", variant - 2)),
        43 if matches!(variant, 8 | 9 | 15) => String::new(),
        181 if eight => String::new(),
        43 | 125 | 181 | 204 => "type=double".into(),
        44 | 126 | 182 | 205 => format!("type={}", nth("bottom top", high)),
        stairs!() => {
            let (half, shape) = (nth("bottom top", variant / 4), nth(CORNERS, extra));
            format!("facing={side},half={half},shape={shape}")
        }
        wooden_fences!() | panes!() | 113 => sides(extra),
        139 => {
            let arms = each_side(|side| if extra & side.bit() == 0 { "none" } else { "low" });
            format!("{arms},up={}", extra & NO_POST == 0)
        }
        gates!() => format!("facing={side},in_wall={},open={four},powered={eight}", extra != 0),
        doors!() => door(block),
        96 | 167 => format!("facing={side},half={},open={four}", nth("bottom top", high)),

        // Plants.
        6 => format!("stage={high}"),
        18 | 161 => format!("persistent={four}"),
        60 => format!("moisture={variant}"),
        104 | 105 if extra != 0 => {
            format!("facing={}", Side::ALL[extra.trailing_zeros() as usize % 4])
        }
        59 | 81 | 83 | 104 | 105 | 115 | 141 | 142 | 200 | 207 | 212 => format!("age={variant}"),
        99 | 100 => faces(mushroom_skin(variant)),
        199 => faces(extra),
        // A vine that is attached to no wall hangs from the ceiling.
        106 => format!("{},up={}", sides(variant), extra != 0 || variant == 0),
        127 => format!("age={},facing={side}", variant / 4),
        175 => format!("half={}", nth("lower upper", high)),

        // Furniture.
        26 => format!("facing={side},occupied={four},part={}", nth("foot head", high)),
        50 if variant < 5 => format!("facing={side}"),
        51 => format!("age={variant},{},up={}", sides(extra), extra & UP != 0),
        54 | 146 => format!("facing={side},type={}", nth("single left right", extra)),
        61 | 62 => format!("facing={side},lit={}", number == 62),
        63 | 176 => format!("rotation={variant}"),
        144 if low < 2 => format!("rotation={}", extra % 16),
        65 | 68 | 86 | 91 | 130 | 144 | 145 | 177 | 235..=250 => format!("facing={side}"),
        198 | 219..=234 => format!("facing={facing}"),
        84 => format!("has_record={one}"),
        90 => format!("axis={}", if two { "z" } else { "x" }),
        92 => format!("bites={variant}"),
        117 => format!("has_bottle_0={one},has_bottle_1={two},has_bottle_2={four}"),
        118 if variant > 0 => format!("level={variant}"),
        120 => format!("eye={four},facing={side}"),

        // Redstone.
        23 | 158 => format!("facing={facing},triggered={eight}"),
        27 | 28 | 157 => format!("powered={eight},shape={}", nth(RAILS, low)),
        66 => format!("shape={}", nth(RAILS, variant)),
        29 | 33 => format!("extended={eight},facing={facing}"),
        34 | 36 => format!("facing={facing},type={}", nth("normal sticky", high)),
        46 => format!("unstable={one}"),
        55 => {
            let arm = |side: Side| match (extra & side.bit(), extra >> CLIMBS & side.bit()) {
                (0, _) => "none",
                (_, 0) => "side",
                _ => "up",
            };
            format!("{},power={variant}", each_side(arm))
        }
        69 | 77 | 143 => {
            let (face, side) = match (number, low) {
                (69, 0) => ("ceiling", Side::West),
                (_, 0 | 7) => ("ceiling", Side::North),
                (_, 5) => ("floor", Side::North),
                (_, 6) => ("floor", Side::West),
                _ => ("wall", side),
            };
            format!("face={face},facing={side},powered={eight}")
        }
        70 | 72 => format!("powered={one}"),
        74 | 124 => "lit=true".into(),
        75 | 76 if variant < 5 => format!("facing={side},lit={}", number == 76),
        75 => "lit=false".into(),
        93 | 94 => {
            let (delay, locked, powered) = (variant / 4 + 1, extra != 0, number == 94);
            format!("delay={delay},facing={side},locked={locked},powered={powered}")
        }
        131 => format!("attached={four},facing={side},powered={eight}"),
        132 => format!("attached={four},disarmed={eight},{},powered={one}", sides(extra)),
        137 | 210 | 211 => format!("conditional={eight},facing={facing}"),
        147 | 148 => format!("power={variant}"),
        149 | 150 => {
            format!("facing={side},mode={},powered={eight}", nth("compare subtract", low / 4))
        }
        151 | 178 => format!("inverted={},power={variant}", number == 178),
        154 => format!("enabled={},facing={facing}", !eight),
        218 => format!("facing={facing},powered={eight}"),
        255 => format!("mode={}", nth("save load corner data", variant)),
        _ => String::new(),
    }
}

fn each_side(value: impl Fn(Side) -> &'static str) -> String {
    let order = [Side::East, Side::North, Side::South, Side::West];
    order.map(|side| format!("{side}={}", value(side))).join(",")
}

/// The properties `east`, `north`, `south` and `west`, each true if that side is in the bit set.
pub(super) fn sides(set: usize) -> String {
    each_side(|side| if set & side.bit() == 0 { "false" } else { "true" })
}

/// The properties for all six faces, each true if that face is in the bit set.
fn faces(set: usize) -> String {
    format!("down={},{},up={}", set & DOWN != 0, sides(set), set & UP != 0)
}

/// A door's properties. Its lower half stores the facing and whether it is open, and its upper half
/// stores the hinge and whether it is powered.
fn door(block: LegacyBlock) -> String {
    let (half, lower, upper) = match block.variant() {
        lower @ ..8 => ("lower", lower, block.extra()),
        upper => ("upper", block.extra(), upper),
    };
    let facing = Side::from_block(LegacyBlock::new(block.number() << 4 | lower as u16));
    let (hinge, open, powered) = (nth("left right", upper % 2), lower & 4 != 0, upper & 2 != 0);
    format!("facing={facing},half={half},hinge={hinge},open={open},powered={powered}")
}

/// The faces of a huge mushroom's block that have the cap or stem texture, as a bit set. The other
/// faces have the texture of its pores.
fn mushroom_skin(variant: usize) -> usize {
    const SIDES: usize = 15;
    match variant {
        0 => 0,
        // The pieces of a cap, row by row from the north-west.
        1..=9 => {
            let (row, column) = ((variant - 1) / 3, (variant - 1) % 3);
            UP | [Side::North.bit(), 0, Side::South.bit()][row]
                | [Side::West.bit(), 0, Side::East.bit()][column]
        }
        10 => SIDES,
        _ => SIDES | UP | DOWN,
    }
}
