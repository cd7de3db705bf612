//! The shapes and textures of the blocks that a site has.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use bitvox_core::Sprite;
use bitvox_minecraft::pack::{BlockSubset, Registry};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::SiteFolder;
use super::piece::Piece;
use super::reader::SiteReader;

/// A piece (data file) takes no more textures once it holds this many bytes of texels, since hosts
/// limit the size of a file.
const FULL_PIECE_BYTES: usize = 8 << 20;

/// The shapes and textures of a site's blocks, as its index holds them.
#[derive(Serialize, Deserialize)]
pub struct SiteBlocks {
    subset: BlockSubset,
    /// The pieces that hold the textures of `subset`, in order. Empty if `subset` holds its
    /// textures itself.
    texture_pieces: Vec<Piece>,
}

impl SiteBlocks {
    /// Copies the shapes and textures of the blocks `ids` from a registry. The built-in textures
    /// are small and stay in the index. If the registry uses resource packs (`has_packs`), the
    /// textures go into pieces of their own, which stay in a visitor's browser cache when the index
    /// changes. This function uses the current rayon pool.
    pub fn write(
        registry: &Registry,
        ids: &BTreeSet<u16>,
        has_packs: bool,
        folder: &SiteFolder,
    ) -> Result<Self> {
        let mut subset = BlockSubset::new(registry, ids.iter().copied());
        let groups =
            if has_packs { split(std::mem::take(&mut subset.rows.sprites)) } else { Vec::new() };
        let pieces = groups.par_iter().map(|textures| folder.add("pack", textures));
        Ok(Self { subset, texture_pieces: pieces.collect::<Result<_>>()? })
    }

    /// Builds a registry from the stored shapes and textures.
    pub fn read(self, site: &SiteReader) -> Result<Registry> {
        let Self { mut subset, texture_pieces } = self;
        for piece in texture_pieces {
            subset.rows.sprites.extend(site.read::<Vec<Arc<Sprite>>>(&piece)?);
        }
        subset.into_registry().context("the looks of its blocks are damaged")
    }
}

/// Groups textures into pieces, and keeps their order.
fn split(textures: Vec<Arc<Sprite>>) -> Vec<Vec<Arc<Sprite>>> {
    let mut groups = Vec::new();
    let mut group = Vec::new();
    let mut bytes = 0;
    for texture in textures {
        if bytes >= FULL_PIECE_BYTES {
            groups.push(std::mem::take(&mut group));
            bytes = 0;
        }
        bytes += size_of_val(&texture.image.texels[..]);
        group.push(texture);
    }
    groups.push(group);
    groups
}
