//! The fastest other crate, set up for small chunks of `u16` ids.

use std::hint::black_box;

use binary_greedy_meshing as bgm;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x8, u16x16, u16x32};

/// `binary-greedy-meshing`, with its masks built using the processor's widest SIMD instructions.
pub struct FastMesh<const N: usize> {
    mesher: bgm::Mesher<N>,
    opaque: Vec<u64>,
    translucent: Vec<u64>,
}

impl<const N: usize> FastMesh<N> {
    pub fn new() -> Self {
        let masks = vec![0; (N + 2) * (N + 2)];
        let mesher = bgm::Mesher::new();
        Self { mesher, opaque: masks.clone(), translucent: masks }
    }

    /// The quads of the last chunk, by direction.
    pub fn quads(&self) -> &[Vec<bgm::Quad>; 6] {
        &self.mesher.quads
    }

    /// Meshes a padded array, and returns the number of quads.
    pub fn mesh(&mut self, ids: &[u16]) -> usize {
        dispatch!(Level::new(), simd => {
            for (mask, row) in self.opaque.iter_mut().zip(ids.chunks_exact(N + 2)) {
                let low = match N {
                    32 => u16x32::from_slice(simd, &row[..32]).simd_ne(0).to_bitmask(),
                    _ => u16x16::from_slice(simd, &row[..16]).simd_ne(0).to_bitmask(),
                };
                *mask = low | u16x8::from_slice(simd, &row[N - 6..]).simd_ne(0).to_bitmask() << (N - 6);
            }
        });
        // The peer's `clear` also zeroes masks that `fast_mesh` overwrites, so clear only its
        // quads.
        self.mesher.quads.iter_mut().for_each(Vec::clear);
        self.mesher.fast_mesh(ids, &self.opaque, &self.translucent);
        black_box(&self.mesher.quads).iter().map(Vec::len).sum()
    }
}
