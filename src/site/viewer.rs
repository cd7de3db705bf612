//! The web viewer that `scripts/web` builds: an `index.html`, and one folder that is named after its
//! contents. A site is a copy of the viewer whose page names the site's index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bitvox_core::files::FileSystem;

use super::folder::{PAGE, SiteFolder};
use super::piece::Piece;

/// Names the format of a site's pieces. Change it whenever the same scene would give different
/// pieces. `scripts/web` copies it from this line into a file of the viewer.
pub const FORMAT: &str = "(bitvox site, format 3)";
/// The text in the page that comes just before the path of the site's index. That path is empty in
/// a viewer that is not part of a site.
const INDEX_TAG: &str = r#"<meta name="bitvox-site" content=""#;

/// What the preview of a link says under a site's title.
const DESCRIPTION: &str = "Explore it in 3D and on a map";

/// The path of a site's index, or `None` if the folder is not a site.
pub fn index_of(files: &dyn FileSystem, site: &Path) -> Option<PathBuf> {
    let page = String::from_utf8(files.read(&site.join(PAGE), 1 << 16).ok()?).ok()?;
    let index = page.split_once(INDEX_TAG)?.1.split_once('"')?.0;
    index.starts_with("data/").then(|| site.join(index))
}

/// The files of the web viewer, ready to be copied into a site.
pub struct WebViewer {
    /// The page's text before and after the path of the index.
    page_halves: [String; 2],
    /// The path and the bytes of each other file.
    files: Vec<(String, Vec<u8>)>,
}

/// Splits a page into the text before and the text after the path of its index. Also gives the name
/// of the viewer's folder.
fn split_page(page: &str) -> Option<([String; 2], &str)> {
    let (before, rest) = page.split_once(INDEX_TAG)?;
    let after = &rest[rest.find('"')?..];
    let folder_name = after[after.find("viewer-")?..].split_once('/')?.0;
    Some(([format!("{before}{INDEX_TAG}"), after.to_owned()], folder_name))
}

/// Reads each file in the folder `parent/name`. Gives its path relative to `parent`, and its bytes.
fn read_folder(parent: &Path, name: &str) -> std::io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(parent.join(name))? {
        let entry = entry?;
        files.push((format!("{name}/{}", entry.file_name().display()), fs::read(entry.path())?));
    }
    Ok(files)
}

impl WebViewer {
    /// Reads the viewer from the folder that `scripts/web` has built, or from a published site.
    pub fn read(folder: &Path) -> Result<Self> {
        let page = fs::read_to_string(folder.join(PAGE))
            .with_context(|| format!("cannot read its {PAGE}"))?;
        let (page_halves, name) =
            split_page(&page).with_context(|| format!("its {PAGE} is not bitvox's"))?;
        let files = read_folder(folder, name).with_context(|| format!("cannot read its {name}"))?;
        let has_this_format =
            files.iter().any(|(_, bytes)| bytes.trim_ascii() == FORMAT.as_bytes());
        ensure!(has_this_format, "it is of another version of bitvox");
        Ok(Self { page_halves, files })
    }

    /// Copies every file but the page into a site. Gives the text of a page that names `index`, and
    /// has `title` in its tab and in the previews of links.
    pub fn install(&self, folder: &SiteFolder, index: &Piece, title: &str) -> Result<String> {
        for (name, bytes) in &self.files {
            folder.put(name, bytes)?;
        }
        let mut page = self.page_halves.join(&index.path);
        let title = html_escape::encode_safe(title);
        for (before, after, text) in [
            ("<title>", "</title>", &*title),
            (r#"<meta property="og:title" content=""#, "\"", &title),
            (r#"<meta property="og:description" content=""#, "\"", DESCRIPTION),
            (r#"<meta name="description" content=""#, "\"", DESCRIPTION),
            ("<h1>", "</h1>", &title),
        ] {
            if let Some(start) = page.find(before).map(|at| at + before.len())
                && let Some(length) = page[start..].find(after)
            {
                page.replace_range(start..start + length, text);
            }
        }
        Ok(page)
    }
}
