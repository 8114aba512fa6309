//! A result is reused only while all that the engine loads is the same.

use std::path::PathBuf;

use framelab_model::{Note, Verdict};
use framelab_testkit::write_script;

use crate::desk::Desk;

const PROGRAM: &str = "int printf(const char *, ...); int score(void);\nint main(void) { printf(\"%d\\n\", score()); }";
const LOADS_PLUGIN: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    int (*score)(void) = dlsym(dlopen("$ORIGIN/plugins/libscore.so", RTLD_NOW), "score");
    printf("%d\n", score());
}"#;

fn library(desk: &Desk, folder: &str, score: u32) {
    let source = format!("int score(void) {{ return {score}; }}");
    desk.compile(
        &source,
        &format!("{folder}/libscore.so"),
        &["-shared", "-fPIC"],
    );
}

/// A program that finds the library in `libs` by itself.
fn linked(desk: &Desk, output: &str) -> PathBuf {
    library(desk, "libs", 1);
    desk.compile(
        PROGRAM,
        output,
        &["-Llibs", "-lscore", "-Wl,-rpath,$ORIGIN/../libs"],
    )
}

/// The engine prints 1, and after `change` it prints 2.
#[track_caller]
fn is_reused_until(desk: &Desk, change: impl FnOnce()) {
    let run = || {
        let ran = desk.run_with(&["--reuse", "--confirm=0"]);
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
    let mut desk = Desk::new();
    desk.engine = linked(&desk, "bin/engine");
    is_reused_until(desk.cases(&["a"], ""), || library(&desk, "libs", 2));
    let repro = |run| desk.framelab().args(["repro", run, "a"]).output().unwrap();
    assert_eq!(
        ["1", "3"].map(|run| repro(run).status.code()),
        [Some(2), Some(0)]
    );
}

#[test]
fn so_is_a_library_outside_a_folder_whose_launcher_starts_the_program() {
    let mut desk = Desk::new();
    linked(&desk, "dist/real");
    write_script(desk.path("dist/scummvm"), r#"exec "${0%/*}/real""#);
    desk.engine = desk.path("dist");
    is_reused_until(desk.cases(&["a"], ""), || library(&desk, "libs", 2));
}

#[test]
fn so_is_a_plugin_of_a_lone_program() {
    let mut desk = Desk::new();
    library(&desk, "bin/plugins", 1);
    desk.engine = desk.compile(LOADS_PLUGIN, "bin/engine", &["-ldl"]);
    is_reused_until(desk.cases(&["a"], ""), || library(&desk, "bin/plugins", 2));
}

#[test]
fn so_are_the_data_files_that_the_lab_finds() {
    let mut desk = Desk::new();
    let launcher = r#"cat "${0%/*}/../share/scummvm/fonts.dat""#;
    write_script(desk.path("bin/scummvm"), launcher);
    desk.write("share/scummvm/fonts.dat", "1\n");
    desk.engine = desk.path("bin");
    let change = || drop(desk.write("share/scummvm/fonts.dat", "2\n"));
    is_reused_until(desk.cases(&["a"], ""), change);
}

#[test]
fn a_library_that_the_target_leads_to_ends_reuse() {
    let mut desk = Desk::new();
    library(&desk, "libs", 1);
    desk.engine = desk.compile(PROGRAM, "bin/engine", &["-Llibs", "-lscore"]);
    let settings = format!("env = {{ LD_LIBRARY_PATH = {:?} }}", desk.path("libs"));
    is_reused_until(desk.cases(&["a"], &settings), || library(&desk, "libs", 2));
}

#[test]
fn so_does_a_library_of_a_program_that_a_launcher_starts_from_outside() {
    let mut desk = Desk::new();
    let launcher = format!("exec {:?}", linked(&desk, "elsewhere/real"));
    write_script(desk.path("dist/scummvm"), &launcher);
    desk.engine = desk.path("dist");
    is_reused_until(desk.cases(&["a"], ""), || library(&desk, "libs", 2));
}

#[test]
fn so_does_a_file_that_the_target_names_beside_a_lone_program() {
    let mut desk = Desk::new();
    desk.write("bin/assets/a.txt", "1\n");
    desk.engine = desk.compile("int main(void) {}", "bin/engine", &[]);
    desk.target("driver = 'command'\npath = 'game'\ncases = ['a']\ncommand = ['cat', '{build}/assets/{case}.txt']");
    is_reused_until(&desk, || drop(desk.write("bin/assets/a.txt", "2\n")));
}

#[test]
fn the_systems_libraries_are_no_part_of_a_build() {
    let mut desk = Desk::new();
    desk.engine = desk.compile("int main(void) {}", "bin/engine", &[]);
    let files = framelab_worker::LocalBuild::resolve(&desk.engine, None, &desk.path("cache"));
    let ran = desk.cases(&["a"], "").run();
    assert_eq!(
        ran.report.summary.build.digest,
        files.unwrap().tree.digest()
    );
}
