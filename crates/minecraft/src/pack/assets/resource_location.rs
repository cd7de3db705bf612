//! Resource locations: the names by which packs and worlds refer to files. Only a validated name
//! becomes a path, so no name can lead outside its pack.

use std::sync::Arc;

/// The longest resource location, in bytes.
const MAX_BYTES: usize = 256;

/// A valid resource location, such as `minecraft:block/stone`. It always has its namespace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::pack) struct ResourceLocation(Arc<str>);

impl ResourceLocation {
    /// Validates `text`, whose namespace defaults to `minecraft`. The game allows only `a-z`,
    /// `0-9`, `_`, `-` and `.` between the slashes.
    pub fn new(text: &str) -> Option<Self> {
        let (namespace, path) = text.split_once(':').unwrap_or(("", text));
        let namespace = if namespace.is_empty() { "minecraft" } else { namespace };
        let is_valid = text.len() <= MAX_BYTES
            && !text.bytes().any(|byte| byte.is_ascii_uppercase())
            && is_safe_file_name(namespace)
            && path.split('/').all(is_safe_file_name);
        is_valid.then(|| Self([namespace, ":", path].concat().into()))
    }

    /// Like [`Self::new`], but with an error message for an invalid name.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::new(text).ok_or_else(|| format!("`{text}` is not a valid name"))
    }

    pub fn text(&self) -> &Arc<str> {
        &self.0
    }

    /// The namespace, and the path after the colon.
    pub fn parts(&self) -> (&str, &str) {
        self.0.split_once(':').unwrap_or_default()
    }

    /// The part after the colon, if the namespace is `minecraft`.
    pub fn minecraft_path(&self) -> Option<&str> {
        self.0.strip_prefix("minecraft:")
    }

    /// The resource's path inside a pack: `assets/{namespace}/{kind}/{path}.{extension}`. `kind` is
    /// a folder such as `models`.
    pub fn file(&self, kind: &str, extension: &str) -> String {
        let (namespace, path) = self.parts();
        ["assets/", namespace, "/", kind, "/", path, ".", extension].concat()
    }
}

/// Whether `part` is a file name that stays inside its folder on every system. A final dot is
/// refused because Windows drops it.
pub(super) fn is_safe_file_name(part: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    !part.is_empty() && !part.ends_with('.') && part.bytes().all(is_allowed)
}
