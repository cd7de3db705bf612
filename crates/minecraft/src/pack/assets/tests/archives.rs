//! Tests of reading a zip archive as a tree of files.

use std::io::ErrorKind;

use super::*;
use crate::Zip;

#[test]
fn names_imply_folders_and_stay_inside() {
    let entries =
        [("a/b/c", "1"), ("a\\d", "2"), ("a.txt", "3"), ("/e", "4"), ("../f", "5"), ("a/b/", "")];
    let sandbox = Sandbox::new();
    let zip = Zip::open(&Disk, &sandbox.zip("z", &entries)).unwrap();
    let list = |folder: &str| zip.list(folder.as_ref());
    assert_eq!(list("").unwrap(), ["a", "a.txt", "e"].map(PathBuf::from));
    assert_eq!(list("a").unwrap(), ["a/b", "a/d"].map(PathBuf::from));
    assert_eq!(zip.read("a/d".as_ref(), 9).unwrap(), b"2");
    assert!(zip.is_folder("a/b".as_ref()) && list("e").is_err());
    for absent in ["f", "../f", "a/../e", "/e", "a/b/c/d"] {
        assert_eq!(zip.stamp(absent.as_ref()).unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn the_last_spelling_of_a_name_wins_and_any_bytes_make_a_name() {
    let mut bytes = zipped(&[("a/b", "1"), ("c/??", "2"), ("./a//b", "3"), ("c/!!", "4")]);
    for (name, spelling) in [(b"c/??", b"c/\xe9\xff"), (b"c/!!", b"c/\xe8\xff")] {
        let start = bytes.windows(4).rposition(|window| window == name).unwrap();
        bytes[start..][..4].copy_from_slice(spelling);
    }
    let sandbox = Sandbox::new();
    let zip = Zip::open(&Disk, &sandbox.file("z", bytes)).unwrap();
    assert_eq!(Vec::from_iter(zip.paths()), ["a/b", "c/èÿ", "c/éÿ"]);
    assert_eq!(zip.read("a/b".as_ref(), 9).unwrap(), b"3");
}

#[test]
fn other_bytes_may_come_before_and_after_an_archive() {
    let bytes = [&[7; 5000][..], &zipped(&[("a", "1")]), &[7; 5000]].concat();
    let sandbox = Sandbox::new();
    let zip = Zip::open(&Disk, &sandbox.file("z", bytes)).unwrap();
    assert_eq!(zip.read("a".as_ref(), 9).unwrap(), b"1");
}

#[test]
fn an_archive_may_be_empty() {
    let entries: [(&str, &str); 0] = [];
    assert_eq!(Zip::open(&Disk, &Sandbox::new().zip("z", &entries)).unwrap().paths().count(), 0);
}

#[test]
fn a_large_entry_is_read_whole_and_checked() {
    let contents = Vec::from_iter((0..100_000u32).flat_map(|n| n.wrapping_mul(n).to_le_bytes()));
    let mut bytes = zipped(&[("a", &contents)]);
    let sandbox = Sandbox::new();
    let read =
        |bytes: &[u8]| Zip::open(&Disk, &sandbox.file("z", bytes))?.read("a".as_ref(), u64::MAX);
    assert!(read(&bytes).unwrap() == contents);
    bytes[100_000] ^= 1;
    assert_says(read(&bytes).err(), "it is damaged");
}

#[test]
fn any_part_of_an_entry_can_be_read() {
    let sandbox = Sandbox::new();
    let zip = Zip::open(&Disk, &sandbox.zip("z", &[("a", "0123456789")])).unwrap();
    let (mut file, mut bytes) = (zip.open("a".as_ref()).unwrap(), Vec::new());
    for (offset, length) in [(0, 2), (8, 9), (0, 1), (u64::MAX, u64::MAX), (4, 1)] {
        file.read_at(offset, length, &mut bytes).unwrap();
    }
    assert_eq!(bytes, b"018904");
}

#[test]
fn a_count_past_the_limit_is_refused_before_room_is_made() {
    let count = (1u64 << 40).to_le_bytes();
    let record = [&b"PK\x06\x06"[..], &44u64.to_le_bytes(), &[0; 12], &count, &count, &[0; 16]];
    let end = [&b"PK\x05\x06"[..], &[0; 4], &[0xff; 4], &[0; 10]];
    let bytes = [&record.concat()[..], b"PK\x06\x07", &[0; 16], &end.concat()].concat();
    assert_says(open(&[&Sandbox::new().file("z", bytes)]).err(), "more than 500000 entries");
}

#[test]
fn a_stated_size_is_not_believed() {
    let mut bytes = zipped(&[(STATES, " ".repeat(5 << 20) + PLAIN)]);
    let sandbox = Sandbox::new();
    let error = |bytes: &[u8]| definition(&open(&[&sandbox.file("z", bytes)]).unwrap(), "a")?.err();
    assert_says(error(&bytes), "larger than 4 MiB");
    let header = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    for size in [10, u32::MAX - 1] {
        bytes[header + 24..][..4].copy_from_slice(&size.to_le_bytes());
        assert!(error(&bytes).is_some());
    }
}

#[test]
fn no_damage_panics() {
    let whole = zipped(&[(STATES, PLAIN), (MODEL, "{}")]);
    let sandbox = Sandbox::new();
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 0xff;
        for bytes in [&flipped, &whole[..index]] {
            if let Ok(assets) = open(&[&sandbox.file("z", bytes)]) {
                let _ = definition(&assets, "a");
            }
        }
    }
}
