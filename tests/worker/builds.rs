//! What `--engine` takes, and what it refuses.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::Command;

use framelab_model::BuildKind;
use framelab_testkit::write_script;
use tar::EntryType;

use crate::fixture::Fixture;

fn fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.cases(&["a"], "");
    fixture
}

/// The message for an engine that is bad input. No lab is made for it.
fn refusal(fixture: &Fixture, args: &[&str]) -> String {
    let output = fixture.run_command().args(args).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).replace('│', " ");
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(!fixture.path("lab/framelab.db").exists());
    message.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A tar file of entries that no tool would write: kind, name, and content or target.
fn tar_of(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(kind, name, text) in entries {
        let mut header = tar::Header::new_gnu();
        let (content, target) = if kind.is_file() {
            (text, "")
        } else {
            ("", text)
        };
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o755);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A zstd frame with one block that is not compressed, so that the tests need no zstd program.
fn zstd_of(bytes: &[u8]) -> Vec<u8> {
    let block = (bytes.len() as u32) << 3 | 1;
    [
        b"\x28\xb5\x2f\xfd\x00\x58",
        &block.to_le_bytes()[..3],
        bytes,
    ]
    .concat()
}

#[test]
fn a_folder_and_every_archive_of_it_are_one_build() {
    let mut fixture = fixture();
    let program = write_script(
        fixture.path("v1/scummvm"),
        r#"cd "$(dirname "$0")"; cat link; pwd"#,
    );
    fixture.write("v1/lib/text", "hello\n");
    symlink("lib/text", fixture.path("v1/link")).unwrap();
    for args in [
        &["-cf", "b.tar", "-C", "v1", "."][..],
        &["-czf", "b.tar.gz", "v1"],
        &["-cJf", "b.tar.xz", "v1"],
    ] {
        assert!(
            Command::new("tar")
                .args(args)
                .current_dir(fixture.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    let tar = fs::read(fixture.path("b.tar")).unwrap();
    fixture.write("no-extension", zstd_of(&tar));
    // `pzstd` puts each frame's length before it, in a frame that is to be skipped.
    let sized = |frame: Vec<u8>| {
        [
            &b"\x50\x2a\x4d\x18\x04\0\0\0"[..],
            &(frame.len() as u32).to_le_bytes(),
            &frame,
        ]
        .concat()
    };
    fixture.write(
        "parallel",
        tar.chunks(4000)
            .map(zstd_of)
            .flat_map(sized)
            .collect::<Vec<_>>(),
    );
    let program = fs::read(program).unwrap();
    fixture.write(
        "b.zip",
        zip_of(&[
            ("scummvm", &program),
            ("lib/text", b"hello\n"),
            ("link", b"hello\n"),
        ]),
    );

    let builds = [
        "v1",
        "b.tar",
        "b.tar.gz",
        "b.tar.xz",
        "no-extension",
        "parallel",
        "b.zip",
    ]
    .map(|name| {
        fixture.engine = fixture.path(name);
        let ran = fixture.run();
        assert_eq!(ran.log("a"), "hello\n<build>\n", "{name}");
        ran.report.summary.build
    });
    assert!(builds.iter().all(|build| *build == builds[0]), "{builds:?}");
}

#[test]
fn a_lone_script_or_program_runs_where_it_is() {
    let mut fixture = fixture();
    fixture.write("bin/beside", "found\n");
    let ran = fixture.script(r#"cat "$(dirname "$0")/beside""#).run();
    assert_eq!(
        (ran.log("a").as_str(), ran.report.summary.build.kind),
        ("found\n", BuildKind::Script)
    );
    fixture.engine = "/bin/echo".into();
    let ran = fixture.run();
    assert_eq!(
        (ran.log("a").as_str(), ran.report.summary.build.kind),
        ("a <out>\n", BuildKind::Program)
    );
}

#[test]
fn an_engine_that_cannot_run_is_bad_input() {
    let mut fixture = fixture();
    fixture.write("plain", "#!/bin/sh\n");
    fixture.write("notes.txt", "no program");
    for (name, text) in [("crlf", "#!/bin/sh\r\n"), ("lost", "#!/no/such/shell\n")] {
        fs::write(write_script(fixture.path(name), ""), text).unwrap();
    }
    fixture.write(
        "cut.tar",
        &tar_of(&[(EntryType::Regular, "scummvm", "#!/bin/sh\necho\n")])[..520],
    );
    fixture.write("bad.zip", b"PK\x03\x04 and no more");
    for (engine, args, mend) in [
        ("absent", &[][..], "cannot read the engine"),
        ("plain", &[], "chmod +x"),
        ("notes.txt", &[], "is not a Linux program"),
        ("crlf", &[], "CRLF"),
        ("lost", &[], "/no/such/shell"),
        ("game", &[], "--exe"),
        ("game", &["--exe=../lost"], "inside the build"),
        ("cut.tar", &[], "cannot unpack"),
        ("bad.zip", &[], "cannot unpack"),
    ] {
        fixture.engine = engine.into();
        let message = refusal(&fixture, args);
        assert!(message.contains(mend), "{engine}: {message}");
    }
}

#[test]
fn no_archive_reaches_outside_its_folder() {
    use EntryType::{Link, Regular, Symlink};
    let mut fixture = fixture();
    let outside = fixture.path("game").display().to_string();
    let victim = format!("{outside}/data");
    let archives = [
        tar_of(&[(Regular, "../../../../game/data", "x")]),
        tar_of(&[(Regular, &victim, "x")]),
        tar_of(&[(Symlink, "out", &outside), (Regular, "out/data", "x")]),
        tar_of(&[
            (Symlink, "out", "../../../../game"),
            (Symlink, "out/new", "data"),
        ]),
        tar_of(&[(Symlink, "here", "."), (Symlink, "here/up", "..")]),
        tar_of(&[(Symlink, "here", "."), (Symlink, "up", "here/..")]),
        tar_of(&[(Link, "hard", &victim), (Regular, "hard", "x")]),
        zip_of(&[("../../../../game/data", b"x")]),
    ];
    for (index, archive) in archives.iter().enumerate() {
        fixture.engine = fixture.write("bad", archive);
        let message = refusal(&fixture, &[]);
        assert!(
            message.contains("leads outside the archive"),
            "{index}: {message}"
        );
    }
    assert_eq!(fixture.read("game/data"), "original\n");
    assert_eq!(fs::read_dir(outside).unwrap().count(), 1);
}
