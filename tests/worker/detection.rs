//! Real ScummVM's logs tell a game that has lost its detection entry.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_judge::log::Detection;
use framelab_model::{Outcome, Verdict};
use framelab_testkit::{Scummvm, scummvm};

use crate::fixture::Fixture;
use crate::samples;

/// An entry that both releases have: the hash of the file's first 5,000 bytes, and its size.
const ENTRY: (&str, &str, usize) = ("CHOPSUEY.EXE", "785e26240153a028549e8a66c2e904bf", 772_382);

/// Writes a Director 4 projector of the entry's name and size, and gives its hash.
fn write_projector(fixture: &Fixture, movie: &[u8]) -> String {
    let (name, _, size) = ENTRY;
    let mut file = b"MZ".to_vec();
    file.resize(8000, 0);
    file.extend(b"PJ93");
    file.extend(8036_u32.to_le_bytes());
    file.resize(8036, 0);
    file.extend(movie);
    file.resize(size - 4, 0);
    file.extend(8000_u32.to_le_bytes());
    let start = fixture.write("start", &file[..5000]);
    fixture.write(Path::new("game").join(name), file);
    let sum = Command::new("md5sum").arg(start).output().unwrap().stdout;
    String::from_utf8_lossy(&sum[..32]).into_owned()
}

/// A copy of a build whose entry has another hash.
fn with_entry(fixture: &Fixture, build: &Path, hash: &str) -> PathBuf {
    let copy = fixture.path("patched");
    fs::create_dir(&copy).unwrap();
    for name in ["lib", "data", "scummvm"] {
        symlink(build.join(name), copy.join(name)).unwrap();
    }
    let mut sed = Command::new("sed");
    sed.arg(format!("s/{}/{hash}/", ENTRY.1)).env("LC_ALL", "C");
    sed.arg(build.join("scummvm.bin"));
    sed.stdout(fs::File::create(copy.join("scummvm.bin")).unwrap());
    assert!(sed.status().unwrap().success());
    copy.join("scummvm")
}

#[test]
fn a_game_that_plays_on_without_its_entry_is_told_from_one_that_never_had_one() {
    for version in [Scummvm::V2_7, Scummvm::V2_9] {
        let Some(build) = scummvm(version) else {
            return;
        };
        let mut fixture = Fixture::new();
        let movie = samples::movie("text-exact-fit");
        let hash = write_projector(&fixture, &movie);
        fixture.write("game/A.DIR", movie);
        fixture.target("path = 'game'\ncases = ['A.DIR']\nscreenshots = false");
        let play = |fixture: &Fixture| {
            let ran = fixture.run();
            assert_eq!(
                ran.case("A.DIR").outcome,
                Outcome::Ok,
                "{}",
                ran.log("A.DIR")
            );
            (ran.case("A.DIR").clone(), Detection::of(&ran.log("A.DIR")))
        };
        let patched = with_entry(&fixture, &build, &hash);
        fixture.engine = patched.clone();
        let known = play(&fixture);
        fixture.engine = build.join("scummvm");
        let guessed = play(&fixture);
        fixture.engine = patched;
        let regained = play(&fixture);
        fixture.engine = build.join("scummvm");
        fs::remove_file(fixture.path("game").join(ENTRY.0)).unwrap();
        fixture.write("game/D4-win", "");
        let marked = play(&fixture);

        let still_marked = play(&fixture);

        assert_eq!(known.1, Some(Detection::Entry("chopsuey".into())));
        for (case, detection) in [guessed, marked] {
            assert_eq!(
                (case.verdict, detection),
                (Verdict::Broken, Some(Detection::Fallback))
            );
            assert!(
                case.comparison.new_errors[0].contains("chopsuey"),
                "{case:?}"
            );
        }
        assert_eq!(
            [regained.0.verdict, still_marked.0.verdict],
            [Verdict::Same; 2]
        );
    }
}
