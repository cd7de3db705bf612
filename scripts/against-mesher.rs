//! The program that `scripts/against-mesher` builds. The crate `old` is the earlier commit, which
//! takes the place of the peer in the race.

#[path = "../benches/peers/race.rs"]
mod race;
#[path = "../tests/support/scenes.rs"]
mod scenes;

use std::hint::black_box;

use bitvox::{Algorithm, InstructionSet, Mesh, Mesher};

struct Options {
    cold: bool,
    seconds: u64,
}

fn main() {
    let terrain = scenes::SCENES[..3].iter().map(|(_, make)| Vec::from_iter((0..16).map(make)));
    let terrain = Vec::from_iter(terrain);
    for (set, old_set) in InstructionSet::available().zip(old::InstructionSet::available()) {
        for ao in [false, true] {
            race::print_heading(&format!("{set:?}, {} AO", if ao { "with" } else { "without" }));
            let outcomes = terrain.iter().map(|chunks| {
                let old_chunks = Vec::from_iter(
                    chunks.iter().map(|new| old::PaddedChunk::from_fn(|x, y, z| new.get(x, y, z))),
                );
                let old_mesher = old::Mesher::new(old::Algorithm::BinaryGreedy);
                let mut old_mesher = old_mesher.with_ao(ao).with_instruction_set(old_set);
                let mut old_mesh = old::Mesh::default();
                let earlier = race::contender("the earlier commit", true, move |index| {
                    old_mesher.mesh(&old_chunks[index], &mut old_mesh);
                    black_box(old_mesh.quads()).len()
                });
                let mesher = Mesher::new(Algorithm::BinaryGreedy);
                let mut mesher = mesher.with_ao(ao).with_instruction_set(set);
                let mut mesh = Mesh::default();
                let present = race::contender("this checkout", false, move |index| {
                    mesher.mesh(&chunks[index], &mut mesh);
                    black_box(mesh.quads()).len()
                });
                let options = Options { cold: false, seconds: 1 };
                race::race(vec![earlier, present], chunks.len(), &options)
            });
            race::print_mean(&Vec::from_iter(outcomes));
        }
    }
}
