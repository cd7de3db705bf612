//! Textures that have no file under their own name. A pack's `atlases/blocks.json` lists *sources*,
//! which give files other names, or make textures by cutting or recolouring them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use bitvox_core::Image;
use glam::DVec2;
use serde_json::Value;

use super::error::AssetError;
use super::json::number;
use super::pack::{Pack, PackFile};
use super::resource_location::ResourceLocation;
use super::stack::{PackStack, find_topmost, may_be_nested};
use super::texture;

/// The file that lists the sources of the blocks' textures. The lists of all packs add up.
const ATLAS_FILE: &str = "assets/minecraft/atlases/blocks.json";

/// The sources in all packs' atlases, from the lowest priority to the highest. They are read when
/// a texture is first found to have no file.
#[derive(Default)]
pub(super) struct Atlas {
    outer: OnceLock<Vec<Source>>,
    /// The sources of the jars inside jars.
    nested: OnceLock<Vec<Source>>,
}

/// A rule that gives one or more textures their names.
enum Source {
    /// A `single` source, which gives `file` the name `sprite`.
    Single { sprite: ResourceLocation, file: ResourceLocation },
    /// A `directory` source, which gives each file in `folder` the name `prefix` and the file's name.
    Directory { prefix: String, folder: String },
    /// One region of an `unstitch` source. Its corner and size are fractions of the file's size.
    Region { sprite: ResourceLocation, file: ResourceLocation, corner: DVec2, size: DVec2 },
    /// A `paletted_permutations` source, which recolours each of `files` with each of `palettes`.
    Permutations {
        files: Vec<ResourceLocation>,
        /// The palette that has the files' own colours.
        key: ResourceLocation,
        /// Each palette, by the suffix that it adds to a file's name.
        palettes: BTreeMap<String, ResourceLocation>,
    },
}

/// The files that a texture is made from.
pub(super) enum TextureFiles<'a> {
    Whole(PackFile<'a>),
    /// A part of `file`. Its corner and size are fractions of the file's size.
    Region {
        file: PackFile<'a>,
        corner: DVec2,
        size: DVec2,
    },
    /// `file`, with each colour of `key` replaced by the colour at the same place in `palette`.
    Recoloured {
        file: PackFile<'a>,
        key: PackFile<'a>,
        palette: PackFile<'a>,
    },
}

impl Atlas {
    /// Finds a texture's own file or, failing that, the topmost source that names the texture.
    pub fn find<'a>(
        &self,
        packs: &'a PackStack,
        name: &ResourceLocation,
    ) -> Option<TextureFiles<'a>> {
        if let Some(file) = find_png(packs, name) {
            return Some(TextureFiles::Whole(file));
        }
        let search = |sources: &[Source]| sources.iter().rev().find_map(|it| it.find(packs, name));
        match search(self.outer.get_or_init(|| read_sources(packs.outer()))) {
            None if may_be_nested(name.parts().0) => {
                search(self.nested.get_or_init(|| read_sources(packs.nested())))
            }
            found => found,
        }
    }
}

fn find_png<'a>(packs: &'a PackStack, name: &ResourceLocation) -> Option<PackFile<'a>> {
    find_topmost(packs, &name.file("textures", "png"))
}

/// Reads the sources of `packs`. As in the game, a bad atlas does not stop the others.
fn read_sources(packs: &[Pack]) -> Vec<Source> {
    let mut sources = Vec::new();
    for pack in packs {
        let Some(Ok(atlas)) = pack.find(ATLAS_FILE).map(|file| file.json::<Value>()) else {
            continue;
        };
        for json in list(&atlas["sources"]) {
            sources.extend(parse_source(json).unwrap_or_default());
        }
    }
    sources
}

/// Parses one entry of `sources`. Returns `None` if it is invalid or of an unknown type.
fn parse_source(json: &Value) -> Option<Vec<Source>> {
    let source = match location(&json["type"])?.minecraft_path()? {
        "single" => Source::Single {
            sprite: location(&json["sprite"])?,
            file: location(&json["resource"])?,
        },
        "directory" => Source::Directory {
            prefix: json["prefix"].as_str()?.into(),
            folder: json["source"].as_str()?.into(),
        },
        "unstitch" => {
            return list(&json["regions"]).iter().map(|it| parse_region(json, it)).collect();
        }
        "paletted_permutations" => {
            let separator = json["separator"].as_str().unwrap_or("_");
            let mut palettes = BTreeMap::new();
            for (suffix, palette) in json["permutations"].as_object()? {
                palettes.insert([separator, suffix].concat(), location(palette)?);
            }
            let files = list(&json["textures"]).iter().filter_map(location).collect();
            Source::Permutations { files, key: location(&json["palette_key"])?, palettes }
        }
        _ => return None,
    };
    Some(vec![source])
}

/// Parses one of the `regions` of the `unstitch` source `source`.
fn parse_region(source: &Value, region: &Value) -> Option<Source> {
    let divisor =
        DVec2::from(["divisor_x", "divisor_y"].map(|key| number(&source[key]).unwrap_or(1.0)));
    let fraction = |x, y| Some(DVec2::new(number(&region[x])?, number(&region[y])?) / divisor);
    Some(Source::Region {
        sprite: location(&region["sprite"])?,
        file: location(&source["resource"])?,
        corner: fraction("x", "y")?,
        size: fraction("width", "height")?,
    })
}

fn location(json: &Value) -> Option<ResourceLocation> {
    ResourceLocation::new(json.as_str()?)
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl Source {
    /// The files of the texture `name`, if this source names it and the packs have them.
    fn find<'a>(&self, packs: &'a PackStack, name: &ResourceLocation) -> Option<TextureFiles<'a>> {
        match self {
            Self::Single { sprite, file } if sprite == name => {
                Some(TextureFiles::Whole(find_png(packs, file)?))
            }
            Self::Region { sprite, file, corner, size } if sprite == name => {
                let file = find_png(packs, file)?;
                Some(TextureFiles::Region { file, corner: *corner, size: *size })
            }
            Self::Single { .. } | Self::Region { .. } => None,
            Self::Directory { prefix, folder } => {
                let (namespace, path) = name.parts();
                let rest = path.strip_prefix(prefix)?;
                let file = ResourceLocation::new(&format!("{namespace}:{folder}/{rest}"))?;
                Some(TextureFiles::Whole(find_png(packs, &file)?))
            }
            Self::Permutations { files, key, palettes } => files.iter().find_map(|file| {
                let palette = palettes.get(name.text().strip_prefix(&**file.text())?)?;
                Some(TextureFiles::Recoloured {
                    file: find_png(packs, file)?,
                    key: find_png(packs, key)?,
                    palette: find_png(packs, palette)?,
                })
            }),
        }
    }
}

impl TextureFiles<'_> {
    /// Whether any of the files is in the game's own jar.
    pub fn is_from_game(&self) -> bool {
        let is_from_game = |file: &PackFile| file.pack.game.is_some();
        match self {
            Self::Whole(file) | Self::Region { file, .. } => is_from_game(file),
            Self::Recoloured { file, key, palette } => {
                is_from_game(file) || is_from_game(key) || is_from_game(palette)
            }
        }
    }

    /// Reads the files, and makes the texture.
    pub fn read(&self) -> Result<Image, AssetError> {
        match self {
            Self::Whole(file) => texture::read(file),
            Self::Region { file, corner, size } => crop(&texture::read(file)?, *corner, *size)
                .ok_or_else(|| file.error("an atlas cuts a region that is empty or outside it")),
            Self::Recoloured { file, key, palette } => {
                let old_colours = texture::read(key)?.texels;
                let new_colours = texture::read(palette)?.texels;
                if old_colours.len() != new_colours.len() {
                    return Err(palette.error("it is not the size of the atlas's `palette_key`"));
                }
                Ok(recolour(texture::read(file)?, &old_colours, &new_colours))
            }
        }
    }
}

/// Cuts a region from the first frame of `sheet`. Its corner and size are fractions of the sheet's
/// size. Returns `None` if the region is empty or reaches outside the sheet.
fn crop(sheet: &Image, corner: DVec2, size: DVec2) -> Option<Image> {
    // The small addition keeps a product such as 1/49 × 49 from being rounded down to 0.
    let to_texels = |fraction: DVec2| (fraction * sheet.size.as_dvec2() + 1e-6).as_uvec2();
    let corner = to_texels(corner);
    let size = to_texels(size);
    if size.min_element() == 0 || corner.saturating_add(size).cmpgt(sheet.size).any() {
        return None;
    }
    let mut texels = Vec::new();
    texture::copy_region(sheet, corner, size, &mut texels);
    Some(Image { size, texels, timeline: Vec::new() })
}

/// Replaces each of the `old_colours` in an image by the one of `new_colours` at the same index.
/// The alpha of a texel is multiplied by that of its new colour.
fn recolour(mut image: Image, old_colours: &[[u8; 4]], new_colours: &[[u8; 4]]) -> Image {
    let mut replacements = BTreeMap::new();
    for (&[old @ .., alpha], &new) in old_colours.iter().zip(new_colours) {
        if alpha > 0 {
            replacements.insert(old, new);
        }
    }
    for [colour @ .., alpha] in &mut image.texels {
        if let Some(&[new @ .., new_alpha]) = replacements.get(colour) {
            *colour = new;
            *alpha = (u16::from(*alpha) * u16::from(new_alpha) / 255) as u8;
        }
    }
    image
}
