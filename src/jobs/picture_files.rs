//! Writes the pictures of a job: as one image file, as a video through `ffmpeg`, or as numbered files.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use bitvox_core::files::{AtomicFile, CleanupGuard};
use glam::UVec2;

use super::picture::PictureJob;
use super::shots::Shot;
use crate::render::{ImageEncoder, Picture, PictureFormat};

/// Renders the picture of a shot.
pub(super) type RenderShot<'a> = &'a mut dyn FnMut(&Shot) -> Result<Picture>;

/// Fills a file with a still picture or an animation.
pub(super) fn fill_image(
    file: &AtomicFile,
    job: &PictureJob,
    size: UVec2,
    shots: &[Shot],
    render: RenderShot,
) -> Result<()> {
    if job.format == PictureFormat::Mp4 {
        return fill_video(file, size, shots, render);
    }
    file.fill(|out| {
        let animation_frames = shots[0].duration.map(|_| shots.len() as u32);
        let mut encoder =
            ImageEncoder::new(out, job.format, (size, job.has_alpha()), animation_frames)?;
        for shot in shots {
            encoder.add(&render(shot)?, shot.duration)?;
        }
        Ok(encoder.finish()?)
    })
}

/// Writes `0001.png` and so on into the job's folder. Each file appears as soon as it is complete.
pub(super) fn write_numbered(
    job: &PictureJob,
    size: UVec2,
    shots: &[Shot],
    render: RenderShot,
) -> Result<()> {
    fs::create_dir_all(&job.output)?;
    let digits = shots.len().to_string().len().max(4);
    for (number, shot) in (1..).zip(shots) {
        let file = AtomicFile::new(
            &job.output.join(format!("{number:0digits$}.{}", <&str>::from(job.format))),
        )?;
        fill_image(&file, job, size, &[Shot { duration: None, ..*shot }], render)?;
        file.publish()?;
    }
    Ok(())
}

/// Fails if a folder has numbered files, since the frames of two flights would mix.
pub(super) fn ensure_no_frames(folder: &Path, format: PictureFormat) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_numbered = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .is_some_and(|it| it.parse::<u32>().is_ok());
        ensure!(
            !is_numbered || PictureFormat::from_path(&path) != Some(format),
            "it has numbered pictures already. Delete them, or name another folder"
        );
    }
    Ok(())
}

/// Fails with advice unless `ffmpeg` can be run.
pub(super) fn ensure_ffmpeg() -> Result<()> {
    let version = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output();
    version.map(drop).map_err(|cause| {
        anyhow!("an .mp4 needs ffmpeg, which cannot be run ({cause}). Install it, or write a .png or a .gif")
    })
}

/// A running `ffmpeg`, which is stopped if it is dropped.
struct Ffmpeg(Child);

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if the process has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn fill_video(file: &AtomicFile, size: UVec2, shots: &[Shot], render: RenderShot) -> Result<()> {
    // A video has one frame rate, so a longer shot is repeated.
    let durations = Vec::from_iter(shots.iter().map(|shot| shot.duration.unwrap_or([1, 1])));
    let [first_length, rate] = durations[0];
    let unit = if durations.iter().all(|it| it[0] == first_length) { first_length } else { 1 };

    // ffmpeg must seek in its output, so it cannot write to a pipe.
    let video = tempfile::NamedTempFile::new()?.into_temp_path();
    let _guard = CleanupGuard::new(video.to_path_buf());
    let mut messages = tempfile::tempfile()?;
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24"]);
    command.args([
        "-video_size",
        &format!("{}x{}", size.x, size.y),
        "-framerate",
        &format!("{rate}/{unit}"),
    ]);
    // Most players need this pixel format, which needs an even width and height.
    command.args([
        "-i",
        "-",
        "-vf",
        "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709,format=yuv420p",
    ]);
    command
        .args(["-colorspace", "bt709", "-crf", "18", "-movflags", "+faststart", "-f", "mp4"])
        .arg(&video);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?);
    let mut ffmpeg = Ffmpeg(command.spawn().context("cannot run ffmpeg")?);

    let input = ffmpeg.0.stdin.as_mut().expect("its input is a pipe");
    let mut is_written = true;
    for (shot, [length, _]) in shots.iter().zip(durations) {
        let picture = render(shot)?;
        is_written =
            (0..length / unit).all(|_| input.write_all(picture.pixels.as_flattened()).is_ok());
        if !is_written {
            break;
        }
    }
    // Waiting closes the pipe, which ends the video.
    if !ffmpeg.0.wait()?.success() || !is_written {
        let mut bytes = Vec::new();
        messages.rewind()?;
        messages.read_to_end(&mut bytes)?;
        return Err(anyhow!("ffmpeg failed: {}", String::from_utf8_lossy(&bytes).trim()));
    }
    file.fill(|out| io::copy(&mut File::open(&video)?, out))?;
    Ok(())
}
