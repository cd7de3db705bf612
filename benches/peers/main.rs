//! Compares our meshers with those of other crates: `cargo bench --bench peers [-- FILTER…]`.
//!
//! One thread meshes many different chunks of each scene in turn, since the branch predictor would
//! memorise a single repeated chunk. Contenders take turns within each round, and each time is a
//! median over the rounds.
//!
//! A filter selects the scenes whose names contain it. `--input=NAME` selects one input: `62`,
//! `32`, `16`, `vertices` or `stored`. `--cold` flushes the caches before every chunk, `--quick` leaves out
//! the slow contenders and halves the time, and `--simd=NAME` picks our instruction set. Each
//! `.vox` file in the folder `BITVOX_PUBLIC_MODELS` is one more scene of 62³ chunks.

mod arrays;
mod chunks;
mod fast_mesh;
#[path = "../../tests/support/arrays.rs"]
mod layouts;
#[path = "../../tests/support/peer.rs"]
mod peer;
mod race;
#[path = "../../tests/support/scenes.rs"]
mod scenes;
mod stored;

use bitvox::{Algorithm, InstructionSet, Mesher};

/// The number of different chunks made for each scene.
const SEEDS: u32 = 16;

struct Options {
    filters: Vec<String>,
    cold: bool,
    quick: bool,
    seconds: u64,
    instructions: InstructionSet,
}

impl Options {
    fn wants(&self, scene: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| scene.contains(filter))
    }

    /// Our default mesher, with the chosen instruction set.
    fn greedy(&self) -> Mesher {
        Mesher::new(Algorithm::BinaryGreedy).with_instruction_set(self.instructions)
    }
}

/// Spreads the materials over the whole range of `u16` ids. Air stays 0.
fn scatter(material: u8) -> u16 {
    u16::from(material).wrapping_mul(40_503)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let value = |flag| arguments.iter().find_map(|argument| argument.strip_prefix(flag));
    let quick = value("--quick").is_some();
    let options = Options {
        filters: arguments.iter().filter(|argument| !argument.starts_with('-')).cloned().collect(),
        cold: value("--cold").is_some(),
        quick,
        seconds: if quick { 2 } else { 4 },
        instructions: value("--simd=").map_or_else(InstructionSet::default, |name| {
            let found = InstructionSet::available().find(|set| set.name() == name);
            found.expect("--simd names an instruction set that this processor has")
        }),
    };

    println!("{:?}, {} caches\n", options.instructions, if options.cold { "cold" } else { "warm" });
    let inputs = [
        ("62", chunks::run as fn(&Options)),
        ("32", arrays::to_quads::<32>),
        ("16", arrays::to_quads::<16>),
        ("vertices", arrays::to_vertices::<32>),
        ("stored", stored::run),
    ];
    for (name, run) in inputs {
        if value("--input=").is_none_or(|wanted| wanted == name) {
            run(&options);
        }
    }
}
