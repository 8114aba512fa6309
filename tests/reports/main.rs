//! The reports of real runs, and the static page in a real browser.

#[path = "../support/browser.rs"]
mod browser;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use framelab_testkit::{flat_png, png, write, write_script};
use serde_json::json;
use tempfile::TempDir;

use browser::Browser;

const ODD: &str = "<img src=x> & \"b\"";

const TARGETS: &str = r#"
[[target]]
name = "game"
driver = "command"
path = "game"
cases = ["quiet", '<img src=x> & "b"', "crash", "checked"]
command = ["{engine}", "{case}", "{out}"]
frames = "*.png"
case.checked.reference = "red.png"
"#;

/// A lab whose second run draws a square in two cases, and crashes in another.
struct Changed(TempDir);

impl Changed {
    fn new() -> Self {
        let lab = Self(TempDir::new().unwrap());
        let square = |x, y| {
            if x < 10 && y < 10 {
                [0, 0, 0, 255]
            } else {
                [255, 0, 0, 255]
            }
        };
        write(lab.path("framelab.toml"), TARGETS);
        write(lab.path("red.png"), flat_png(64, 48, [255, 0, 0]));
        write(lab.path("game/old.png"), flat_png(64, 48, [255, 0, 0]));
        write(lab.path("game/new.png"), png(64, 48, square));
        write_script(lab.path("old"), r#"cp old.png "$2/1.png""#);
        write_script(
            lab.path("new"),
            r#"case "$1" in
                quiet) cp old.png "$2/1.png" ;;
                crash) echo '</pre><script>last words</script>'; kill -SEGV $$ ;;
                *) cp new.png "$2/1.png" ;;
            esac"#,
        );
        lab.framelab(&["run", "--engine", "./old"]).code(0);
        lab.framelab(&["run", "--engine", "./new"]).code(1);
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn framelab(&self, args: &[&str]) -> Assert {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command
            .env("FRAMELAB_CACHE", self.path("cache"))
            .env_remove("FRAMELAB_LAB")
            .current_dir(self.0.path())
            .args(args)
            .assert()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[test]
fn the_static_page_shows_before_after_and_difference_away_from_its_lab() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let lab = Changed::new();
    lab.framelab(&["report", "2", "--html", "out"]).code(1);
    fs::rename(lab.path("out"), lab.path("moved")).unwrap();
    fs::remove_dir_all(lab.path(".framelab")).unwrap();

    browser.goto(&format!(
        "file://{}",
        lab.path("moved/index.html").display()
    ));
    browser.wait_for_text("h1", "Run 2: news in 3 of 4 cases");
    browser.eval("[...document.images].map(it => it.loading = 'eager')");
    browser.wait_until("[...document.images].every(it => it.naturalWidth === 64)");
    let labels = format!(
        "[...document.images].map(it => it.alt).filter(it => it.endsWith({})).map(it => it.split(':')[0])",
        json!(ODD)
    );
    assert_eq!(
        browser.eval(&labels),
        json!(["Before", "After", "Difference"])
    );
    assert_eq!(
        browser.eval("document.querySelectorAll('img[alt^=Reference]').length"),
        1
    );
    assert_eq!(browser.eval("document.scripts.length"), 0);
    browser.wait_for_text("main", "</pre><script>last words</script>");
    browser.assert_no_console_errors();

    let source = browser
        .eval("document.querySelector('img[alt^=\"Difference: game / <\"]').getAttribute('src')");
    let bytes = fs::read(lab.path("moved").join(source.as_str().unwrap())).unwrap();
    let difference = framelab_frames::Picture::decode(&bytes).unwrap();
    let marked = difference
        .pixels()
        .iter()
        .filter(|[red, green, ..]| red != green);
    assert_eq!(marked.count(), 100);

    browser.resize(360, 800);
    assert_eq!(
        browser.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}

#[test]
fn a_report_replaces_only_a_report() {
    let lab = Changed::new();
    write(lab.path("site/index.html"), "mine");
    lab.framelab(&["report", "2", "--html", "site"]).code(2);
    assert_eq!(lab.read("site/index.html"), "mine");

    write(lab.path("out/files/notes.txt"), "mine");
    lab.framelab(&["report", "2", "--html", "out"]).code(1);
    lab.framelab(&["report", "1", "--html", "out"]).code(0);
    assert_eq!(
        fs::read_dir(lab.path("out/files")).unwrap().count(),
        2,
        "one picture, and the notes"
    );
}

#[test]
fn a_lost_picture_does_not_lose_the_report() {
    let lab = Changed::new();
    let files = walkdir::WalkDir::new(lab.path(".framelab"))
        .into_iter()
        .flatten();
    for picture in files.filter(|it| it.path().extension().is_some_and(|it| it == "png")) {
        fs::write(picture.path(), "damaged").unwrap();
    }
    lab.framelab(&["report", "2", "--html", "out"]).code(1);
    assert!(
        lab.read("out/index.html")
            .contains("The lab no longer has this picture")
    );
}

#[test]
fn the_suggested_command_turns_every_report_green() {
    let lab = Changed::new();
    let report = [
        "report",
        "2",
        "--junit",
        "junit.xml",
        "--markdown",
        "summary.md",
    ];
    let summary =
        String::from_utf8(lab.framelab(&report).code(1).get_output().stdout.clone()).unwrap();
    assert!(
        lab.read("junit.xml")
            .contains(r#"tests="4" skipped="0" failures="3" errors="0""#)
    );
    assert!(
        lab.read("summary.md")
            .starts_with("## Run 2: news in 3 of 4 cases")
    );

    let suggested = summary
        .lines()
        .find(|line| line.contains("framelab approve"))
        .unwrap();
    let words: Vec<_> = suggested
        .split_whitespace()
        .skip(1)
        .take_while(|word| *word != "#")
        .collect();
    lab.framelab(&words).code(0);
    lab.framelab(&report).code(0);
    assert!(
        lab.read("junit.xml")
            .contains(r#"tests="4" skipped="2" failures="0" errors="0""#)
    );
}
