//! The build recipes of the documentation and the templates give real ScummVM its data files.
//!
//! Compiling is left out: `make` yields Debian's program, with nothing to tell it where they are.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_model::{Digest, Outcome};
use framelab_testkit::{Repo, Scummvm, scummvm, write, write_script};

use crate::fixture::Fixture;
use crate::samples;

/// Its text is drawn in the fonts of `classicmacfonts.dat`.
const MOVIE: &str = "text-exact-fit";
const FONTS: &str = "dists/engine-data/classicmacfonts.dat";

/// The text of a file of this repository, from the start of one phrase up to another.
fn quoted(file: &str, from: &str, to: &str) -> String {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let rest = &text[text.find(from).unwrap()..];
    rest[..rest.find(to).unwrap_or(rest.len())].to_owned()
}

fn shell(folder: &Path, script: &str) {
    let mut command = Command::new("sh");
    let output = command.args(["-ec", script]).current_dir(folder).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

/// Lays a folder out as ScummVM's source tree.
fn write_source(tree: &Path, real: &Path) {
    let program = format!(
        r#"exec {0:?}/lib/ld-linux-x86-64.so.2 --library-path {0:?}/lib {0:?}/scummvm.bin "$@""#,
        real
    );
    write_script(tree.join("program"), &program);
    let configure =
        r#"printf 'srcdir = %s\nall:\n\tcp $(srcdir)/program scummvm\n' "${0%/*}" >Makefile"#;
    write_script(tree.join("configure"), configure);
    for (folder, names) in [
        (
            "dists/engine-data",
            &[
                "classicmacfonts.dat",
                "macgui.dat",
                "encoding.dat",
                "fonts.dat",
            ][..],
        ),
        ("gui/themes", &["scummremastered.zip"]),
    ] {
        fs::create_dir_all(tree.join(folder)).unwrap();
        for name in names {
            symlink(real.join("data").join(name), tree.join(folder).join(name)).unwrap();
        }
    }
    write(tree.join("engines/director/lingo/tests/lingotests"), "");
    write(
        tree.join("engines/director/lingo/tests/sum.lingo"),
        "put 1 + 2\n",
    );
}

/// A fixture with the movie as its target and a source tree in `source`, and the whole build.
fn fixture(source: &str) -> Option<(Fixture, PathBuf)> {
    let (mut fixture, real) = (Fixture::new(), scummvm(Scummvm::V2_9)?);
    let movie = samples::movie(MOVIE);
    fixture.write(Path::new("game").join(MOVIE), movie);
    fixture.write("game/D4-win", "");
    fixture.target(&format!("path = 'game'\ncases = ['{MOVIE}']"));
    write_source(&fixture.path(source), &real);
    fixture.engine = real.join("scummvm");
    Some((fixture, real))
}

fn last_picture(fixture: &Fixture) -> Digest {
    fixture.run().output(MOVIE).frames.last().unwrap().seen
}

#[test]
fn the_templates_make_a_build_that_draws_as_a_whole_one_and_holds_the_lingo_tests() {
    for recipe in [
        quoted("ci/buildbot/templates/fleet.toml", "./configure", "\"\"\""),
        quoted("ci/github-actions.yml", "./configure", "cargo install"),
    ] {
        let Some((mut fixture, _)) = fixture("source") else {
            return;
        };
        let whole = last_picture(&fixture);
        shell(&fixture.path("source"), &recipe);
        fs::rename(fixture.path("source/dist"), fixture.path("dist")).unwrap();
        fs::remove_dir_all(fixture.path("source")).unwrap();
        fixture.engine = fixture.path("dist");
        assert_eq!(last_picture(&fixture), whole, "{recipe}");
        assert!(
            fixture.doctor(fixture.framelab(), "engine data").0,
            "{recipe}"
        );

        let target = quoted("docs/fleet.md", "name = \"lingo\"", "```");
        fixture.write("framelab.toml", format!("[[target]]\n{target}"));
        let ran = fixture.run();
        assert_eq!(ran.case("sum.lingo").outcome, Outcome::Ok);
        assert!(ran.log("sum.lingo").contains("\n-- 3\n"));
    }
}

#[test]
fn the_files_are_found_in_each_layout_and_missed_by_the_doctor_without_one() {
    let Some((mut fixture, _)) = fixture("søurce: 1") else {
        return;
    };
    let whole = last_picture(&fixture);
    let layouts = r#"./configure && make
        mkdir ../apart && (cd ../apart && "$OLDPWD/configure" && sed -i 's/cp .*program/cp "$(srcdir)"\/program/' Makefile && make)
        mkdir -p ../prefix/bin ../prefix/share ../bare ../linked
        cp -r dists/engine-data ../prefix/share/scummvm
        cp scummvm ../prefix/bin
        cp scummvm ../bare
        ln -s "$PWD/scummvm" ../linked"#;
    shell(&fixture.path("søurce: 1"), layouts);
    for folder in ["søurce: 1", "apart", "prefix/bin", "linked"] {
        fixture.engine = fixture.path(folder).join("scummvm");
        assert_eq!(last_picture(&fixture), whole, "{folder}");
    }

    fixture.engine = fixture.path("bare/scummvm");
    assert_ne!(last_picture(&fixture), whole);
    let (is_ok, finding) = fixture.doctor(fixture.framelab(), "engine data");
    assert!(
        !is_ok && finding.contains("classicmacfonts.dat and macgui.dat"),
        "{finding}"
    );

    fs::rename(
        fixture.path("prefix/share/scummvm"),
        fixture.path("bare/odd"),
    )
    .unwrap();
    for setting in [
        "args = ['--extrapath={build}/odd']",
        "config = { extrapath = '{build}/odd' }",
    ] {
        fixture.target(&format!("path = 'game'\ncases = ['{MOVIE}']\n{setting}"));
        assert_eq!(last_picture(&fixture), whole, "{setting}");
    }
}

#[test]
fn the_recipe_of_bisect_finds_the_commit_that_lost_the_fonts() {
    let Some((fixture, real)) = fixture("source") else {
        return;
    };
    let repo = Repo::init();
    write_source(repo.path(), &real);
    let good = repo.commit("Begin");
    fs::remove_file(repo.path().join(FONTS)).unwrap();
    let bad = repo.commit("Lose the fonts");
    let recipe = quoted("docs/causes.md", "./configure", "'");
    let mut bisect = fixture.framelab();
    bisect.args([
        "bisect", MOVIE, "--good", &good, "--bad", &bad, "--build", &recipe,
    ]);
    bisect
        .args(["--engine", "scummvm", "--repo"])
        .arg(repo.path());
    let output = bisect.output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("Lose the fonts"),
        "{output:?}"
    );
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}

#[test]
fn build_is_the_top_of_the_build_in_commands_arguments_and_variables() {
    let mut fixture = Fixture::new();
    fixture.write("dist/note", "from the set-up\n");
    write_script(fixture.path("dist/bin/play"), r#"echo "$@" "$PLACE""#);
    fixture.engine = fixture.path("dist");
    fixture.target(
        "driver = 'command'\npath = 'game'\ncases = ['a']\nsetup = ['cat', '{build}/note']\n\
         command = ['{build}/bin/play', '${build}']\nargs = ['{build}/x']\nenv = { PLACE = '{build}/y' }",
    );
    let log = fixture.run_with(&["--exe", "bin/play"]).log("a");
    let expected = "from the set-up\n\nframelab: set-up done\n${build} <build>/x <build>/y\n";
    assert_eq!(log, expected);
    let mut repro = fixture.framelab();
    let printed = repro.args(["repro", "1", "a", "--dir", "by-hand"]).output();
    let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
    assert!(printed.contains("/dist/x"), "{printed}");
}
