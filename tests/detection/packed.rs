//! Games in zips, and on discs that genisoimage made.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use framelab_testkit::write;
use serde_json::{Value, json};

use crate::Fixture;
use crate::made_up::{mac_binary, mac_projector_4, movie, windows_projector};

/// The name, hash and size of each file in the entry.
fn hashes(fixture: &Fixture, args: &[&str]) -> Vec<Value> {
    let added = fixture.detect(&[&["add", "--dry-run"], args].concat());
    let files = added["entry"]["files"].as_array().unwrap().iter();
    files
        .map(|it| json!([it["name"], it["prefix"], it["md5"], it["size"]]))
        .collect()
}

fn windows_game() -> [(&'static str, Vec<u8>); 2] {
    [
        ("START.EXE", windows_projector(1)),
        ("DATA/A long name.DXR", movie(1)),
    ]
}

#[test]
fn a_zip_gives_the_entry_of_its_folder() {
    let fixture = Fixture::new();
    let mut zip = zip::ZipWriter::new(File::create(fixture.path("a.zip")).unwrap());
    for (name, bytes) in windows_game() {
        zip.start_file(
            format!("Reef/{name}"),
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
    fixture.game("Reef", &windows_game());
    let entry = |path| fixture.detect(&["add", path, "--dry-run"])["entry"].take();
    assert_eq!(entry("a.zip"), entry("Reef"));
}

#[test]
fn each_side_of_a_hybrid_disc_gives_the_entry_of_its_files() {
    let fixture = Fixture::new();
    let (data, resources) = mac_projector_4(5);
    let mac = ("Reef", mac_binary(b"APPLPJ93", &data, &resources));
    fixture.game("disc", &[&windows_game()[..], &[mac]].concat());
    let flags = [
        "-quiet", "-J", "-hfs", "-part", "--macbin", "-o", "disc.iso", "disc",
    ];
    let Ok(made) = Command::new("genisoimage")
        .args(flags)
        .current_dir(fixture.path(""))
        .output()
    else {
        return framelab_testkit::skip("genisoimage");
    };
    assert!(made.status.success(), "{made:?}");
    for platform in ["win", "mac"] {
        let [mut on_disc, mut in_folder] =
            ["disc.iso", "disc"].map(|it| hashes(&fixture, &[it, "--platform", platform]));
        if platform == "mac" {
            // The volume has the name in the MacBinary header.
            on_disc
                .iter_mut()
                .chain(&mut in_folder)
                .for_each(|file| file[0] = Value::Null);
        }
        assert_eq!((on_disc.len(), &on_disc), (2, &in_folder));
    }

    let disc = fs::read(fixture.path("disc.iso")).unwrap();
    write(fixture.path("cut.iso"), &disc[..100_000]);
    let (_, said) = fixture.run(2, &["detect", "add", "cut.iso"]);
    assert!(said.contains("cut short"), "{said}");
    let (_, said) = fixture.run(2, &["detect", "add", "disc/START.EXE"]);
    assert!(said.contains("no folder, zip"), "{said}");

    // Damage to the lists of files gives an error or other files, and never a panic.
    let mut random = fastrand::Rng::with_seed(1);
    let used: Vec<_> = (0..120_000).filter(|&at| disc[at] != 0).collect();
    for round in 0..300 {
        let mut bytes = disc.clone();
        for _ in 0..200 {
            bytes[used[random.usize(..used.len())]] = random.u8(..);
        }
        let image = write(fixture.path("damaged.iso"), bytes);
        let _ = framelab_detection::folder::Folder::open_for(
            &image,
            ["mac", "win"].get(round % 2).copied(),
        );
    }
}
