//! `bitvox publish`: writes a scene as a static web site.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::cli::PublishArgs;
use super::terminal::{print_report, printable, progress_bar};
use crate::flags::thread_pool;
use crate::jobs::{Report, rounded};
use crate::markers::MarkerFile;
use crate::publish::Publication;
use crate::site::WebViewer;
use crate::viewer::milliseconds;

/// The advice that ends each error about the web viewer.
const VIEWER_ADVICE: &str = "In a checkout of bitvox, `scripts/web` builds it into target/web. \
    Name that folder with --viewer, or copy it beside the executable as `web`";

/// Looks for a `web` folder beside the executable, and then in the parent of the executable's
/// folder. The working folder is never searched, since whatever is found would be served to
/// visitors.
fn default_viewer_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    let mut folders = program.ancestors().skip(1).take(2).map(|folder| folder.join("web"));
    folders.find(|folder| folder.is_absolute() && folder.join("index.html").is_file())
}

fn read_viewer(named: Option<&Path>) -> Result<WebViewer> {
    let folder = named.map(Path::to_owned).or_else(default_viewer_folder);
    let folder =
        folder.with_context(|| format!("the web viewer was not found. {VIEWER_ADVICE}"))?;
    WebViewer::read(&folder).map_err(|error| {
        anyhow!("{} will not do as the web viewer: {error:#}. {VIEWER_ADVICE}", folder.display())
    })
}

pub(super) fn run(args: &PublishArgs) -> Result<()> {
    let start = Instant::now();
    let bar = progress_bar();
    let request = &args.selection.export_request(args.scene.clone(), args.seed);
    let progress = &|stage: &str, done, total| {
        bar.set_message(printable(stage));
        bar.set_length(total);
        bar.set_position(done);
    };
    let viewer = &read_viewer(args.viewer.as_deref())?;
    let markers = args.markers.as_deref().map(MarkerFile::read).transpose()?;
    let publication = Publication {
        request,
        has_all_dimensions: args.selection.dimension.is_none() && request.crop.is_none(),
        has_caves: args.caves,
        title: args.title.as_deref(),
        markers: markers.as_ref().map(|file| &file.text[..]),
        viewer,
        progress,
    };
    let published = thread_pool(args.threads)?
        .install(|| publication.write(&args.output))
        .with_context(|| format!("cannot publish to {}", args.output.display()))?;
    bar.finish_and_clear();
    let mut report = Report::default().with_scene_notes(request, published.notes)?;
    if !published.dimensions.is_empty() {
        report.add("dimensions", published.dimensions);
        report.add("chunks", published.chunks);
    }
    report.add("files", published.files);
    report.add("bytes", published.bytes);
    report.add("new_files", published.written);
    report.add("publish_ms", rounded(milliseconds(start.elapsed())));
    if args.json {
        report.add_notes_entry();
    }
    print_report(report, args.json)
}
