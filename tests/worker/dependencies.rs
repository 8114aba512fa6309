//! A result is reused only while all that the engine loads is the same.

use std::path::PathBuf;

use framelab_model::{Note, Verdict};
use framelab_testkit::write_script;

use crate::fixture::Fixture;

const PROGRAM: &str = "int printf(const char *, ...); int score(void);\nint main(void) { printf(\"%d\\n\", score()); }";
const LOADS_PLUGIN: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    int (*score)(void) = dlsym(dlopen("$ORIGIN/plugins/libscore.so", RTLD_NOW), "score");
    printf("%d\n", score());
}"#;

fn library(fixture: &Fixture, folder: &str, score: u32) {
    let source = format!("int score(void) {{ return {score}; }}");
    fixture.compile(
        &source,
        &format!("{folder}/libscore.so"),
        &["-shared", "-fPIC"],
    );
}

/// A program that finds the library in `libs` by itself.
fn linked(fixture: &Fixture, output: &str) -> PathBuf {
    library(fixture, "libs", 1);
    fixture.compile(
        PROGRAM,
        output,
        &["-Llibs", "-lscore", "-Wl,-rpath,$ORIGIN/../libs"],
    )
}

/// The engine prints 1, and after `change` it prints 2.
#[track_caller]
fn is_reused_until(fixture: &Fixture, change: impl FnOnce()) {
    let run = || {
        let ran = fixture.run_with(&["--reuse", "--confirm=0"]);
        let case = ran.case("a");
        (
            ran.log("a"),
            case.verdict,
            case.notes.contains(&Note::Reused),
        )
    };
    assert_eq!(run(), ("1\n".into(), Verdict::New, false));
    assert_eq!(run(), ("1\n".into(), Verdict::Same, true));
    change();
    assert_eq!(run(), ("2\n".into(), Verdict::Changed, false));
}

#[test]
fn a_library_behind_a_lone_program_is_part_of_the_build() {
    let mut fixture = Fixture::new();
    fixture.engine = linked(&fixture, "bin/engine");
    is_reused_until(fixture.cases(&["a"], ""), || library(&fixture, "libs", 2));
    let repro = |run| {
        fixture
            .framelab()
            .args(["repro", run, "a"])
            .output()
            .unwrap()
    };
    assert_eq!(
        ["1", "3"].map(|run| repro(run).status.code()),
        [Some(2), Some(0)]
    );
}

#[test]
fn so_is_a_library_outside_a_folder_whose_launcher_starts_the_program() {
    let mut fixture = Fixture::new();
    linked(&fixture, "dist/real");
    write_script(fixture.path("dist/scummvm"), r#"exec "${0%/*}/real""#);
    fixture.engine = fixture.path("dist");
    is_reused_until(fixture.cases(&["a"], ""), || library(&fixture, "libs", 2));
}

#[test]
fn so_is_a_plugin_of_a_lone_program() {
    let mut fixture = Fixture::new();
    library(&fixture, "bin/plugins", 1);
    fixture.engine = fixture.compile(LOADS_PLUGIN, "bin/engine", &["-ldl"]);
    is_reused_until(fixture.cases(&["a"], ""), || {
        library(&fixture, "bin/plugins", 2)
    });
}

#[test]
fn so_are_the_data_files_that_the_lab_finds() {
    let mut fixture = Fixture::new();
    let launcher = r#"cat "${0%/*}/../share/scummvm/fonts.dat""#;
    write_script(fixture.path("bin/scummvm"), launcher);
    fixture.write("share/scummvm/fonts.dat", "1\n");
    fixture.engine = fixture.path("bin");
    let change = || drop(fixture.write("share/scummvm/fonts.dat", "2\n"));
    is_reused_until(fixture.cases(&["a"], ""), change);
}

#[test]
fn a_library_that_the_target_leads_to_ends_reuse() {
    let mut fixture = Fixture::new();
    library(&fixture, "libs", 1);
    fixture.engine = fixture.compile(PROGRAM, "bin/engine", &["-Llibs", "-lscore"]);
    let settings = format!("env = {{ LD_LIBRARY_PATH = {:?} }}", fixture.path("libs"));
    is_reused_until(fixture.cases(&["a"], &settings), || {
        library(&fixture, "libs", 2)
    });
}

#[test]
fn so_does_a_library_of_a_program_that_a_launcher_starts_from_outside() {
    let mut fixture = Fixture::new();
    let launcher = format!("exec {:?}", linked(&fixture, "elsewhere/real"));
    write_script(fixture.path("dist/scummvm"), &launcher);
    fixture.engine = fixture.path("dist");
    is_reused_until(fixture.cases(&["a"], ""), || library(&fixture, "libs", 2));
}

#[test]
fn so_does_a_file_that_the_target_names_beside_a_lone_program() {
    let mut fixture = Fixture::new();
    fixture.write("bin/assets/a.txt", "1\n");
    fixture.engine = fixture.compile("int main(void) {}", "bin/engine", &[]);
    fixture.target("driver = 'command'\npath = 'game'\ncases = ['a']\ncommand = ['cat', '{build}/assets/{case}.txt']");
    is_reused_until(&fixture, || drop(fixture.write("bin/assets/a.txt", "2\n")));
}

#[test]
fn the_systems_libraries_are_no_part_of_a_build() {
    let mut fixture = Fixture::new();
    fixture.engine = fixture.compile("int main(void) {}", "bin/engine", &[]);
    let files = framelab_worker::LocalBuild::resolve(&fixture.engine, None, &fixture.path("cache"));
    let ran = fixture.cases(&["a"], "").run();
    assert_eq!(
        ran.report.summary.build.digest,
        files.unwrap().tree.digest()
    );
}
