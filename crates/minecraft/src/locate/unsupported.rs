//! Recognises Minecraft formats that cannot be read, in order to tell the user how to convert them.

use std::path::Path;

use bitvox_core::files::has_extension;

/// The usual file extensions of schematics.
pub(crate) const SCHEMATIC_EXTENSIONS: &[&str] = MODEL_EXTENSIONS.split_at(2).1;
/// The file extensions of `.vox` models and of schematics. A folder may hold such files in place of
/// a world.
pub const MODEL_EXTENSIONS: &[&str] = &["vox", "npy", "schem", "schematic", "litematic", "nbt"];

/// A Minecraft format that cannot be read. Its message follows the words "it is" or "they are".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnsupportedFormat {
    #[error(
        "in Bedrock Edition's format. Convert the world to Java Edition with Chunker or Amulet"
    )]
    Bedrock,
    #[error(
        "in Bedrock Edition's .mcstructure format. Import it into a Java Edition world with Amulet"
    )]
    Structure,
    #[error(
        "in the McRegion format (.mcr), from before 1.2. Open the world in the game once, in a version such as 1.12"
    )]
    McRegion,
    #[error(
        "in the Linear format (.linear). Convert the world to .mca with LinearRegionFileFormatTools"
    )]
    Linear,
    #[error("in the Cubic Chunks format. Convert the world to Anvil with CubicChunksConverter")]
    Cubic,
}

impl UnsupportedFormat {
    /// The unsupported format that a file's extension stands for, if any.
    pub(crate) fn from_extension(file: &Path) -> Option<Self> {
        let formats: [(&[&str], _); 5] = [
            (&["mcworld", "mctemplate", "ldb"], Self::Bedrock),
            (&["mcstructure"], Self::Structure),
            (&["mcr"], Self::McRegion),
            (&["linear"], Self::Linear),
            (&["2dr", "3dr"], Self::Cubic),
        ];
        formats
            .into_iter()
            .find(|(endings, _)| has_extension(file, endings))
            .map(|(_, format)| format)
    }
}
