//! Brings a site's copy of a Minecraft dimension up to date. A region is made again if its file has
//! changed, or if a neighbour has changed in a way that affects what is visible in the region.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use bitvox_minecraft::Dimension;
use glam::IVec2;
use rayon::prelude::*;

use super::handover::{Handover, work_order};
use super::history::{DimensionRecord, RegionRecord};
use super::region::RegionEncoder;
use super::visibility::{BlockFlags, ChunkRect, Outdoors};
use crate::site::{SiteDimension, SiteFolder};

/// The record of each region, by its x and z.
type Records = BTreeMap<[i32; 2], RegionRecord>;

/// One dimension, and how it is to be published.
pub(super) struct DimensionPublisher<'a> {
    /// The dimension with nothing cut away, from which visibility is worked out. Any damage that is
    /// found is added to its notes.
    pub whole: &'a Dimension,
    /// The same dimension, cropped to the part that will be published.
    pub shown: &'a Dimension,
    /// Whether all caves and sealed rooms are published.
    pub has_caves: bool,
    pub folder: &'a SiteFolder,
    /// A callback that receives the number of finished regions and the total number.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl DimensionPublisher<'_> {
    fn encoder(&self) -> RegionEncoder<'_> {
        let name = self.whole.name();
        let (filler, outdoors) = match name {
            "nether" => ("netherrack", Outdoors::Caverns),
            "end" => ("end_stone", Outdoors::Sky),
            _ => ("stone", Outdoors::Sky),
        };
        let label = String::from_iter(name.chars().filter(char::is_ascii_alphanumeric).take(24));
        RegionEncoder {
            whole: self.whole,
            block_flags: BlockFlags::new(self.whole.registry()),
            handover: Handover::new(),
            cut: self.shown.crop_box(),
            outdoors: if self.has_caves { Outdoors::Everywhere } else { outdoors },
            filler: self.whole.registry().id(filler),
            label: label.to_lowercase(),
            folder: self.folder,
        }
    }

    /// Whether a region's file is as it was in the last run, and the region's pieces (data files)
    /// are still in the site.
    fn is_unchanged(&self, region: [i32; 2], last: &RegionRecord) -> bool {
        last.fingerprint.is_some()
            && last.fingerprint
                == self.whole.open_region(region.into()).map(|file| file.fingerprint)
            && last.pieces.iter().all(|piece| self.folder.has(piece))
    }

    /// Writes the pieces of some regions in parallel.
    fn encode(&self, encoder: &RegionEncoder, regions: &[[i32; 2]]) -> Result<Records> {
        let done = AtomicU64::new(0);
        let encode = |&region: &[i32; 2]| {
            let (record, diagnostics) = encoder.encode(region.into())?;
            self.whole.add_diagnostics(region.into(), &diagnostics);
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, regions.len() as u64);
            Ok((region, record))
        };
        regions.par_iter().with_max_len(1).map(encode).collect()
    }

    /// Writes the pieces (the site's data files) that differ from those of the `last` run. That run
    /// must have had the same settings. This uses the current rayon pool.
    pub fn publish(&self, last: &DimensionRecord) -> Result<(SiteDimension, DimensionRecord)> {
        let encoder = self.encoder();
        let regions = self.whole.regions().filter(|&region| encoder.depends_on(region));
        let mut regions = Vec::from_iter(regions.map(|region| region.to_array()));
        regions.sort_unstable_by_key(|&region| work_order(region.into()));
        let (unchanged, changed): (Vec<_>, Vec<_>) = regions.into_par_iter().partition(|&region| {
            last.get(region).is_some_and(|record| self.is_unchanged(region, record))
        });
        let mut now = self.encode(&encoder, &changed)?;
        now.extend(
            unchanged.iter().filter_map(|&region| Some((region, last.get(region)?.clone()))),
        );

        let affected = unchanged.into_iter().filter(|&region| is_affected(region, last, &now));
        for (region, mut record) in self.encode(&encoder, &Vec::from_iter(affected))? {
            let old = &now[&region];
            if record.fingerprint != old.fingerprint {
                // The game has saved this region during this run. Keeping the old checksums of its
                // margins (its border chunks) lets the next run see the change and update the
                // neighbours.
                record.fingerprint = None;
                record.margins = old.margins;
            }
            now.insert(region, record);
        }
        forget_stale_fingerprints(&mut now);

        let header = |(region, record): (&[i32; 2], &RegionRecord)| {
            Some((*region, record.pieces.last()?.clone()))
        };
        let dimension = SiteDimension {
            name: self.whole.name().to_owned(),
            cut: encoder.cut,
            spawn: self.shown.spawn(),
            filler: self.whole.registry().catalogue().snapshot().state(encoder.filler).clone(),
            headers: now.iter().filter_map(header).collect(),
        };
        Ok((dimension, DimensionRecord(now.into_iter().collect())))
    }
}

/// Whether a region that is itself unchanged must be made again because of one of its eight neighbours.
fn is_affected(region: [i32; 2], last: &DimensionRecord, now: &Records) -> bool {
    let steps = ChunkRect { low: IVec2::NEG_ONE, high: IVec2::splat(2) }.chunks();
    steps.filter(|&step| step != IVec2::ZERO).any(|step| {
        let neighbour = (IVec2::from(region) + step).to_array();
        now[&region].is_affected(step, last.get(neighbour), now.get(&neighbour))
    })
}

/// Makes the next run redo each region that was made from an outdated neighbour. That happens if
/// the game saves the neighbour's file between two reads of it in this run.
fn forget_stale_fingerprints(records: &mut Records) {
    let fingerprints = BTreeMap::from_iter(
        records.iter().filter_map(|(region, record)| Some((*region, record.fingerprint?))),
    );
    for record in records.values_mut() {
        let mut read = record.neighbours_read.iter();
        if read.any(|(region, read)| fingerprints.get(region).is_some_and(|final_| final_ != read))
        {
            record.fingerprint = None;
        }
    }
}
