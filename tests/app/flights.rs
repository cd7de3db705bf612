//! Tests of `screenshot --path`, and of videos.

use std::fs::{self, File};
use std::io::BufReader;
use std::process::Command;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use tempfile::TempDir;

use crate::command::{assert_fails, bitvox, read_png, statistics};
use crate::models::sample_folder;
use crate::render_harness::difference;

const VIEWS: [&str; 2] =
    ["--position 30,40,140 --look 0,-5 --time 9", "--position 140,60,30 --look -90,-15 --time 17"];

/// The sample models, and `views.txt` with the `VIEWS` of the lighthouse.
fn folder_with_views() -> TempDir {
    let folder = sample_folder();
    let lines = VIEWS.map(|view| format!("bitvox lighthouse.vox {view}\n"));
    fs::write(folder.path().join("views.txt"), lines.concat()).unwrap();
    folder
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_flight_starts_and_ends_with_the_pictures_of_its_views_traced_or_not() {
    for renderer in ["--effects none", "--trace --samples 2"] {
        let folder = folder_with_views();
        let shoot = |arguments: &str| {
            let arguments = format!("screenshot {arguments} --size 64x48 {renderer}");
            statistics(&mut bitvox(folder.path(), &arguments));
        };
        shoot("frames --path views.txt --seconds 1 --fps 3");
        assert_eq!(fs::read_dir(folder.path().join("frames")).unwrap().count(), 3);
        let [first, middle, last] =
            [1, 2, 3].map(|frame| read_png(&folder.path().join(format!("frames/000{frame}.png"))));
        for (frame, view) in [first, last].iter().zip(VIEWS) {
            shoot(&format!("still.png lighthouse.vox {view}"));
            let share = difference(frame, &read_png(&folder.path().join("still.png")), 2);
            assert!(share < 0.002, "{renderer} {view}: {share}");
            assert!(difference(frame, &middle, 8) > 0.05);
        }
        shoot("noon --path views.txt --seconds 1 --fps 2 --time 12");
        shoot("still.png lighthouse.vox --position 30,40,140 --look 0,-5 --time 12");
        let [frame, still] =
            ["noon/0001.png", "still.png"].map(|name| read_png(&folder.path().join(name)));
        assert!(difference(&frame, &still, 2) < 0.002);
        let again = "screenshot frames --path views.txt";
        assert_fails(&mut bitvox(folder.path(), again), 1, "numbered pictures already");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_frame_over_terrain_is_complete() {
    let folder = TempDir::new().unwrap();
    let views = [0, 40_000].map(|x| format!("--seed 3 --position {x},900,0 --look 0,-90\n"));
    fs::write(folder.path().join("views.txt"), views.concat()).unwrap();
    let arguments = "screenshot frames --path views.txt --seconds 1 --fps 4 --size 48x32 \
                     --view coverage --detail 16 --view-distance 4000";
    statistics(&mut bitvox(folder.path(), arguments));
    for frame in 1..=4 {
        let picture = read_png(&folder.path().join(format!("frames/000{frame}.png")));
        assert!(picture.pixels.iter().all(|pixel| pixel[0] > 128), "frame {frame}");
    }
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn an_animation_and_a_video_have_the_frames_and_the_length_asked_for() {
    let folder = folder_with_views();
    for name in ["a.gif", "a.mp4"] {
        let flags = "--path views.txt --seconds 0.5 --fps 10 --size 63x47 --effects none";
        statistics(&mut bitvox(folder.path(), &format!("screenshot {name} {flags}")));
    }
    let gif = GifDecoder::new(BufReader::new(File::open(folder.path().join("a.gif")).unwrap()));
    let delays = gif.unwrap().into_frames().map(|frame| frame.unwrap().delay().numer_denom_ms());
    assert_eq!(Vec::from_iter(delays), [(100, 1); 5]);

    let probed = Command::new("ffprobe")
        .args(["-v", "error", "-of", "csv=p=0"])
        .args(["-show_entries", "stream=width,height,duration,nb_frames"])
        .arg(folder.path().join("a.mp4"))
        .output();
    assert_eq!(String::from_utf8_lossy(&probed.unwrap().stdout).trim(), "64,48,0.500000,5");
}

#[test]
fn a_bad_file_of_views_or_a_missing_ffmpeg_is_refused_with_the_cause() {
    let folder = folder_with_views();
    let video = "screenshot a.mp4 --path views.txt";
    assert_fails(bitvox(folder.path(), video).env("PATH", folder.path()), 1, "needs ffmpeg");
    for (arguments, cause) in [
        ("a.png --path views.txt --look 0,0", "--path places the camera"),
        ("a.png --fps 10", "it is for --path"),
        ("a.jpg --path views.txt", "one picture"),
        ("a.mp4", "--turntable"),
    ] {
        assert_fails(&mut bitvox(folder.path(), &format!("screenshot {arguments}")), 2, cause);
    }
    let good = "bitvox --position 1,2,3 --look 0,0";
    for (text, cause) in [
        (format!("# The start\n\n{good}\n"), "at least two views, and it has 1"),
        (format!("{good}\r\nbitvox --seed 3\r\n"), "line 2: a view needs"),
        (format!("{good}\n\n{good} --time noon\n"), "line 3: invalid value 'noon'"),
        (format!("bitvox my tower.vox {good}\n"), "line 1: 'tower.vox' is out of place"),
        (format!("{good}\n{good} --tme 9\n"), "line 2: unexpected argument '--tme'"),
        (
            format!("{good}\n?position=1,2,3&look=0,0&fov=1\n"),
            "line 2: The address's \"fov\" is wrong",
        ),
    ] {
        fs::write(folder.path().join("views.txt"), text).unwrap();
        assert_fails(&mut bitvox(folder.path(), "screenshot a.png --path views.txt"), 1, cause);
    }
}
