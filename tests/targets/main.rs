//! Target files, through the command line.

#[path = "../support/samples.rs"]
mod samples;
mod source_tree;

use std::path::Path;

use assert_cmd::Command;
use framelab_testkit::{flat_png, write, write_script};
use serde_json::{Value, json};
use tempfile::TempDir;

const HEAD: &str = "[[target]]\nname = 't'\npath = 'game'\n";
const ECHO: &str = "driver = 'command'\ncommand = ['{engine}', '{case}']\n";

struct Printed {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Printed {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// One key of each item of a list.
    fn each(&self, list: &str, key: &str) -> Value {
        let json = self.json();
        json[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[key].clone())
            .collect()
    }
}

fn framelab(dir: &Path, args: &[&str]) -> Printed {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command
        .env("FRAMELAB_CACHE", dir.join("cache"))
        .env_remove("TARGETS_BASEDIR")
        .env_remove("FRAMELAB_LAB");
    let output = command.current_dir(dir).args(args).output().unwrap();
    Printed {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// A game with these files, and an engine that prints its argument.
fn project(files: &[&str], settings: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    for file in files {
        write(dir.path().join("game").join(file), "");
    }
    write(
        dir.path().join("framelab.toml"),
        format!("{HEAD}{settings}"),
    );
    write_script(dir.path().join("engine"), r#"echo "$1""#);
    dir
}

fn run(dir: &TempDir, more: &[&str]) -> Printed {
    framelab(
        dir.path(),
        &[&["run", "--engine", "./engine", "--json"], more].concat(),
    )
}

#[test]
fn a_game_that_was_added_is_listed_and_checks_clean() {
    let dir = TempDir::new().unwrap();
    let movie = samples::movie("17-blend");
    for path in ["one/A.DIR", "one/SUB/B.DIR", "two/putter"] {
        write(dir.path().join(path), &movie);
    }
    for game in ["one", "two"] {
        write(dir.path().join(game).join("D4-win"), "");
        framelab(dir.path(), &["targets", "add", game]).exits(0);
    }
    let listed = framelab(dir.path(), &["targets", "list", "--json"]).exits(0);
    assert_eq!(listed.each("targets", "id"), json!(["one", "two"]));
    assert_eq!(
        listed.json()["targets"][1]["cases"],
        json!([{"case": "putter", "name": "putter"}])
    );
    let checked = framelab(dir.path(), &["targets", "check"]).exits(0);
    assert_eq!(checked.stdout, "2 targets, 3 cases: no problems\n");
}

#[test]
fn check_lists_every_problem() {
    let dir = project(
        &["a", "a.png"],
        "cases = ['a', 'a', 'gone', '*.DIR']\ncase.a.reference = 'game/a.png'",
    );
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(2);
    assert_eq!(
        checked.each("problems", "kind"),
        json!([
            "duplicate_case",
            "missing_movie",
            "empty_pattern",
            "invalid"
        ])
    );
    assert_eq!(
        checked.each("problems", "column"),
        json!([15, 20, 28, null])
    );

    write(dir.path().join("framelab.toml"), "[[target]]\nnme = 1");
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(2);
    assert_eq!(
        checked.each("problems", "mend"),
        json!(["did you mean `name`?"])
    );
}

#[test]
fn upstreams_folders_are_under_its_base_folder() {
    let dir = TempDir::new().unwrap();
    let base = dir.path().join("base");
    write(base.join("game/A.DIR"), samples::movie("17-blend"));
    let targets = json!([{
        "name": "game", "directory": "game", "game_id": "director", "platform": "win",
        "version": "D4", "movienames": ["A.DIR"],
    }]);
    write(dir.path().join("targets.json"), targets.to_string());
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(2);
    assert_eq!(checked.each("problems", "kind"), json!(["missing_folder"]));
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command.current_dir(dir.path()).env("TARGETS_BASEDIR", base);
    command.args(["targets", "check"]).assert().success();
}

#[test]
fn bad_input_stores_no_run() {
    for (settings, filter, says) in [
        ("cases = ['a']\ntimout = 1", &[][..], "framelab.toml:7:1"),
        ("cases = ['*.DIR']", &[], "matches nothing"),
        (
            "cases = ['a']\nreference = 'game/a'",
            &[],
            "cannot be a reference picture",
        ),
        (
            "cases = ['intro']",
            &["--case", "intr"],
            r#"did you mean "intro"?"#,
        ),
        ("cases = ['a']", &["--target", "other"], "no target matches"),
        (
            &format!(
                "cases = ['a']\ndata = 'worker'\ndigest = '{}'",
                "0".repeat(64)
            ),
            &[],
            "correct `digest`",
        ),
    ] {
        let dir = project(&["a"], &format!("{ECHO}{settings}"));
        let said = run(&dir, filter).exits(2);
        assert!(
            said.stderr.contains(says) && said.stdout.is_empty(),
            "{}",
            said.stderr
        );
        assert!(
            !dir.path().join(".framelab/framelab.db").exists(),
            "{settings}"
        );
    }
}

#[test]
fn a_filter_removes_nothing_and_a_deleted_file_does() {
    let dir = project(&["a", "xn--File IO-oa82b"], &format!("{ECHO}cases = ['*']"));
    run(&dir, &[]).exits(0);
    let filtered = run(&dir, &["--case", "File I/O"]).exits(0);
    assert_eq!(filtered.each("cases", "case"), json!(["xn--File IO-oa82b"]));
    std::fs::remove_file(dir.path().join("game/a")).unwrap();
    assert_eq!(
        run(&dir, &[]).exits(1).each("cases", "verdict"),
        json!(["removed", "same"])
    );
}

#[test]
fn a_folder_that_goes_and_comes_back_is_only_ever_missing() {
    let dir = project(&["a", "b"], &format!("{ECHO}cases = ['*']"));
    let (here, away) = (dir.path().join("game"), dir.path().join("away"));
    run(&dir, &[]).exits(0);
    std::fs::rename(&here, &away).unwrap();
    assert_eq!(
        run(&dir, &[]).exits(3).each("cases", "outcome"),
        json!(["data_missing"])
    );
    std::fs::rename(&away, &here).unwrap();
    assert_eq!(
        run(&dir, &[]).exits(0).each("cases", "verdict"),
        json!(["same", "same"])
    );
}

#[test]
fn cases_come_with_the_build() {
    let dir = project(
        &[],
        "driver = 'command'\ncommand = ['{engine}', '{case}']\ndata = 'build'\ncases = ['*.lingo']",
    );
    write_script(dir.path().join("build/scummvm"), r#"cat "$1""#);
    write(
        dir.path().join("build/game/a.lingo"),
        "BUILDBOT: from the build\n",
    );
    let said = framelab(dir.path(), &["run", "--engine", "build", "--json"]).exits(1);
    assert_eq!(
        said.each("cases", "log_errors"),
        json!([["BUILDBOT: from the build"]])
    );
    assert_eq!(
        run(&dir, &[]).exits(3).each("cases", "outcome"),
        json!(["data_missing"])
    );
}

#[test]
fn a_source_folder_is_compiled_and_played_beside_the_other_files() {
    let dir = project(&["Shared Cast"], "cases = ['intro']\nscreenshots = false");
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/movies/every-kind");
    assert!(
        std::process::Command::new("cp")
            .arg("-r")
            .arg(sample)
            .arg(dir.path().join("game/intro"))
            .status()
            .unwrap()
            .success()
    );
    write_script(
        dir.path().join("engine"),
        r#"echo "BUILDBOT: $(LC_ALL=C ls | tr '\n' ,) $(head -c 4 intro.dir)""#,
    );
    write(
        dir.path().join("game/intro/expected.png"),
        flat_png(1, 1, [0; 3]),
    );

    let said = run(&dir, &[]).exits(1);
    let seen = said.json()["cases"][0]["log_errors"][0].to_string();
    assert!(
        seen.contains("Shared Cast,") && seen.contains("intro.dir,") && !seen.contains("intro,"),
        "{seen}"
    );
    assert!(!dir.path().join("game/intro.dir").exists());

    write(dir.path().join("game/intro/movie.toml"), "nonsense = 1");
    assert!(run(&dir, &[]).exits(2).stderr.contains("movie.toml"));
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(2);
    assert_eq!(checked.each("problems", "kind"), json!(["invalid"]));
}

#[test]
fn a_target_warns_when_its_data_is_no_longer_its_edition() {
    let dir = TempDir::new().unwrap();
    let movie = write(dir.path().join("game/START.DIR"), b"RIFX\0\0\0\0MV93 first");
    let labels = "--id demo --title Demo --platform win --director-version 404";
    let add = format!("detect add game --file START.DIR --register {labels}");
    framelab(dir.path(), &add.split(' ').collect::<Vec<_>>()).exits(0);
    let listed = framelab(dir.path(), &["targets", "list"]).exits(0);
    assert!(
        listed.stdout.contains("Demo") && listed.stderr.is_empty(),
        "{}{}",
        listed.stdout,
        listed.stderr
    );

    write(movie, b"RIFX\0\0\0\0MV93 other");
    let listed = framelab(dir.path(), &["targets", "list"]).exits(0);
    assert!(
        listed.stderr.contains("no longer matches its edition"),
        "{}",
        listed.stderr
    );
    let checked = framelab(dir.path(), &["targets", "check", "--json"]).exits(0);
    assert_eq!(checked.each("warnings", "target"), json!(["game"]));
    let elsewhere = framelab(dir.path(), &["targets", "check", "--lab", "none"]).exits(0);
    assert!(
        elsewhere.stdout.contains("was not checked"),
        "{}",
        elsewhere.stdout
    );
}
