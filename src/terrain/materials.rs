//! The terrain's materials. Saved worlds store these numbers, so they must never change.

use std::sync::LazyLock;

use bitvox_core::{Appearance, Palette, Pattern};
use bitvox_mesh::AIR;

macro_rules! materials {
    ($($number:literal $name:ident $appearance:expr;)*) => {
        $(
            #[doc = concat!("The number of the terrain material `", stringify!($name), "`.")]
            pub const $name: u8 = $number;
        )*

        /// A material's name in lower case, such as "dry grass". An unassigned number gives a name
        /// such as "material 99". Only a file from another program can contain such a number.
        pub fn name(material: u8) -> String {
            let constant = match material {
                AIR => "AIR",
                $($number => stringify!($name),)*
                _ => return format!("material {material}"),
            };
            constant.to_lowercase().replace('_', " ")
        }

        /// The appearance of each terrain material, by number. Numbers with no material are
        /// magenta.
        pub static PALETTE: LazyLock<Palette> = LazyLock::new(|| {
            use Pattern::*;
            let mut appearances = [Appearance::matte([255, 0, 255], Plain); 256];
            $(appearances[$number] = $appearance;)*
            Palette::new(appearances)
        });
    };
}

materials! {
    1 GRASS Appearance::matte([92, 136, 58], Turf);
    2 DIRT Appearance::matte([124, 92, 62], Grain);
    3 STONE Appearance::matte([118, 114, 110], Rock);
    4 SAND Appearance::matte([210, 192, 146], Grain);
    5 SNOW Appearance::matte([238, 242, 248], Grain);
    6 GRAVEL Appearance::matte([146, 138, 126], Foliage);
    7 DRY_GRASS Appearance::matte([128, 140, 72], Turf);
    8 MOSS Appearance::matte([76, 122, 56], Turf);
    9 HEATH Appearance::matte([96, 122, 74], Turf);
    10 DUNE Appearance::matte([206, 164, 108], Grain);
    11 RED_ROCK Appearance::matte([160, 92, 62], Rock);
    12 OCHRE_ROCK Appearance::matte([182, 124, 80], Rock);
    13 PALE_ROCK Appearance::matte([198, 164, 124], Rock);
    14 WOOD Appearance::matte([104, 76, 50], Bark);
    15 BIRCH_WOOD Appearance::matte([216, 212, 198], Bark);
    16 LEAVES Appearance::matte([58, 106, 44], Foliage);
    17 BIRCH_LEAVES Appearance::matte([102, 136, 54], Foliage);
    18 AUTUMN_LEAVES Appearance::matte([184, 118, 48], Foliage);
    19 NEEDLES Appearance::matte([42, 90, 56], Foliage);
    20 CACTUS Appearance::matte([82, 134, 70], Bark);
    21 SILT Appearance::matte([150, 142, 110], Grain);
    22 LAMP Appearance { emission: 2.5, ..Appearance::matte([255, 206, 130], Plain) };
    32 WATER Appearance { opacity: 0.1, ..Appearance::matte([30, 110, 140], Water) };
    33 GLASS Appearance { opacity: 0.22, ..Appearance::matte([200, 232, 240], Pane) };
}
