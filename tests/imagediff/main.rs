//! Moving in from ImageDiff. Many of these tests ask a question that it answers wrongly.

mod addresses;
mod importing;
mod real_engine;
#[path = "../support/samples.rs"]
mod samples;
mod screenshot_diff;
#[path = "../support/server.rs"]
mod server;

use std::path::PathBuf;

use assert_cmd::cargo::cargo_bin_cmd;
use framelab_history::Lab;
use framelab_model::{CaseKey, CaseReport, ChangeKind, RunId};
use framelab_testkit::{png, write};
use tempfile::TempDir;

/// A folder with a tree in `shots`, and room for a lab in `lab`.
struct Site(TempDir);

struct Printed {
    code: i32,
    out: String,
    err: String,
}

/// A picture that differs from that of any other `level` in 4 pixels.
fn picture(level: u8) -> Vec<u8> {
    png(8, 6, |x, y| {
        if x < 2 && y < 2 {
            [level * 9, 0, 0, 255]
        } else {
            [255; 4]
        }
    })
}

impl Site {
    fn with(frames: &[(&str, u8)]) -> Self {
        let site = Self(TempDir::new().unwrap());
        for &(path, level) in frames {
            site.write(path, picture(level));
        }
        site
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        write(self.path("shots").join(path), bytes);
    }

    fn framelab(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Printed {
        let mut command = cargo_bin_cmd!("framelab");
        command
            .current_dir(self.0.path())
            .env_remove("SCREENSHOTS_DIR")
            .env_remove("IMAGEDIFF_URL");
        let output = command
            .envs(environment.iter().copied())
            .args(arguments)
            .output()
            .unwrap();
        Printed {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn try_import(&self, more: &[&str]) -> Printed {
        self.framelab(
            &[&["import-screenshots", "shots", "--lab", "lab"], more].concat(),
            &[],
        )
    }

    fn import(&self) -> Printed {
        let said = self.try_import(&[]);
        assert_eq!(said.code, 0, "{}", said.err);
        said
    }

    fn lab(&self) -> Lab {
        Lab::open(self.path("lab")).unwrap()
    }

    fn case(&self, run: u32, target: &str, movie: &str) -> CaseReport {
        self.lab()
            .case_report(RunId(run), &CaseKey::new(target, movie))
            .unwrap()
    }
}

fn changes(case: &CaseReport) -> Vec<(&str, ChangeKind)> {
    case.comparison
        .frame_changes
        .iter()
        .map(|change| (&*change.frame, change.kind))
        .collect()
}
