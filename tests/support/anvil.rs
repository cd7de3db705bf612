//! Writes Minecraft worlds, in every layout.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use fastnbt::{ByteArray, IntArray, LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

/// How a version of the game stores a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// To 1.12. Names are numbers, such as `1` or `35:14`.
    Numbers,
    /// 1.13 to 1.15.
    Spanning,
    /// 1.16 and 1.17.
    Padded,
    /// From 1.18.
    Flat,
    /// From 26.3, with each form of entry.
    Terse,
}

pub const ERAS: [Era; 5] = [Era::Numbers, Era::Spanning, Era::Padded, Era::Flat, Era::Terse];

fn longs(indices: &[usize], bits: usize, spans: bool) -> LongArray {
    let start = |place: usize| {
        if spans { place * bits } else { place / (64 / bits) * 64 + place % (64 / bits) * bits }
    };
    let mut longs = vec![0i64; (start(indices.len() - 1) + bits).div_ceil(64)];
    for (place, index) in indices.iter().enumerate() {
        for bit in (0..bits).filter(|bit| index >> bit & 1 == 1).map(|bit| start(place) + bit) {
            longs[bit / 64] |= 1 << (bit % 64);
        }
    }
    LongArray::new(longs)
}

/// From a state such as `oak_slab[type=top]`.
fn entry(era: Era, place: usize, state: &str) -> Value {
    let parts = state.trim_end_matches(']').split_once('[');
    let properties = |list| {
        HashMap::<&str, &str>::from_iter(str::split(list, ',').filter_map(|it| it.split_once('=')))
    };
    match (era, parts) {
        (Era::Terse, Some((name, list))) => nbt!({ "id": name, "properties": properties(list) }),
        (Era::Terse, None) if place.is_multiple_of(2) => nbt!({ "": state }),
        (Era::Terse, None) => nbt!({ "id": state }),
        (_, Some((name, list))) => nbt!({ "Name": name, "Properties": properties(list) }),
        (_, None) => nbt!({ "Name": state }),
    }
}

fn section(era: Era, y: i32, biome: &str, names: Vec<String>) -> Value {
    if era == Era::Numbers {
        let pairs = names.iter().map(|name| name.split_once(':').unwrap_or((name, "0")));
        let (numbers, variants): (Vec<u16>, Vec<u8>) = pairs
            .map(|pair| (pair.0.parse::<u16>().unwrap(), pair.1.parse::<u8>().unwrap()))
            .unzip();
        let variants = variants.chunks(2).map(|pair| (pair[0] | pair[1] << 4) as i8).collect();
        let low = ByteArray::new(numbers.iter().map(|&number| number as i8).collect());
        let high = ByteArray::new(
            numbers.chunks(2).map(|pair| (pair[0] >> 8 | pair[1] >> 8 << 4) as i8).collect(),
        );
        return nbt!({ "Y": y as i8, "Blocks": low, "Add": high, "Data": ByteArray::new(variants) });
    }
    let (mut places, mut palette) = (HashMap::new(), Vec::new());
    let index =
        |name| *places.entry(name).or_insert_with(|| (palette.push(name), palette.len() - 1).1);
    let indices = Vec::from_iter(names.iter().map(index));
    let data = longs(
        &indices,
        (palette.len().next_power_of_two().ilog2() as usize).max(4),
        era == Era::Spanning,
    );
    let entries =
        Vec::from_iter(palette.iter().enumerate().map(|(place, name)| entry(era, place, name)));
    let states = match (era, &palette[..]) {
        (Era::Spanning | Era::Padded, _) => {
            return nbt!({ "Y": y as i8, "Palette": entries, "BlockStates": data });
        }
        (Era::Terse, [name]) => nbt!({ "palette": [name] }),
        (_, [_]) => nbt!({ "palette": entries }),
        _ => nbt!({ "palette": entries, "data": data }),
    };
    nbt!({ "Y": y as i8, "block_states": states, "biomes": { "palette": [biome] } })
}

/// The chunk at `[x, z]`, from the name at each position in the world. `biome` is a name and a number.
pub fn chunk(
    era: Era,
    [x, z]: [i32; 2],
    heights: std::ops::Range<i32>,
    biome: (&str, i32),
    name: impl Fn([i32; 3]) -> String,
) -> Value {
    let names = |y: i32| {
        (0..4096).map(|n| name([16 * x + n % 16, 16 * y + n / 256, 16 * z + n / 16 % 16])).collect()
    };
    let mut sections = Vec::from_iter(heights.clone().map(|y| section(era, y, biome.0, names(y))));
    sections
        .push(nbt!({ "Y": (heights.start - 1) as i8, "SkyLight": ByteArray::new(vec![0; 2048]) }));
    let ints = |count| IntArray::new(vec![biome.1; count]);
    match era {
        Era::Numbers => {
            nbt!({ "Level": { "Sections": sections, "Biomes": ByteArray::new(vec![biome.1 as i8; 256]) } })
        }
        Era::Spanning => {
            nbt!({ "DataVersion": 1631, "Level": { "Status": "postprocessed", "Sections": sections, "Biomes": ints(256) } })
        }
        Era::Padded => {
            nbt!({ "DataVersion": 2586, "Level": { "Status": "full", "Sections": sections, "Biomes": ints(1024) } })
        }
        // The position in the chunk is wrong on purpose: the slot decides.
        _ => {
            nbt!({ "DataVersion": 3955, "Status": "minecraft:full", "xPos": 99, "zPos": 99, "sections": sections })
        }
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The byte that names a compression, and then the bytes so compressed.
pub fn packed(method: u8, bytes: &[u8]) -> Vec<u8> {
    let mut out = vec![method];
    match method {
        1 => out.extend(gzip(bytes)),
        2 => ZlibEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        4 => {
            for (place, block) in bytes.chunks(5000).chain([&[][..]]).enumerate() {
                let (kind, data) = if place % 2 == 0 && !block.is_empty() {
                    (0x26, lz4_flex::compress(block))
                } else {
                    (0x16, block.to_vec())
                };
                let numbers = [data.len() as u32, block.len() as u32, 0].map(u32::to_le_bytes);
                out.extend([&b"LZ4Block"[..], &[kind], numbers.as_flattened(), &data].concat());
            }
        }
        _ => out.extend(bytes),
    }
    out
}

pub fn zlib(chunk: &Value) -> Vec<u8> {
    packed(2, &fastnbt::to_bytes(chunk).unwrap())
}

/// A region file's bytes, from each chunk's position and what [`packed`] gave for it.
pub fn region(chunks: &[([i32; 2], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = vec![0; 8192];
    for ([x, z], chunk) in chunks {
        let (slot, start) = (((x & 31) + 32 * (z & 31)) as usize, bytes.len());
        bytes.extend([&(chunk.len() as u32).to_be_bytes()[..], chunk].concat());
        bytes.resize(bytes.len().next_multiple_of(4096), 0);
        let entry = (start / 4096) << 8 | ((bytes.len() - start) / 4096);
        bytes[4 * slot..][..4].copy_from_slice(&(entry as u32).to_be_bytes());
    }
    bytes
}

/// Writes chunks into their region files.
pub fn write(folder: &Path, chunks: impl IntoIterator<Item = ([i32; 2], Vec<u8>)>) {
    let mut regions = HashMap::<_, Vec<_>>::new();
    chunks
        .into_iter()
        .for_each(|chunk| regions.entry(chunk.0.map(|at| at >> 5)).or_default().push(chunk));
    std::fs::create_dir_all(folder).unwrap();
    for ([x, z], chunks) in regions {
        std::fs::write(folder.join(format!("r.{x}.{z}.mca")), region(&chunks)).unwrap();
    }
}
