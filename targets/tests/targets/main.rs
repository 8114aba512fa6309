//! Target files and folders, through the library.

mod adding;
mod cases;
mod including;
mod mistakes;
mod settings;
mod snapshots;
mod upstream;

use std::path::PathBuf;

use framelab_model::Target;
use framelab_targets::{Mistake, Options, Resolved, TargetFile};
use framelab_testkit::write;
use miette::Diagnostic;
use tempfile::TempDir;

/// The start of a target whose data is the folder `game`.
const HEAD: &str = "[[target]]\nname = 't'\npath = 'game'\n";

/// A folder for a target file and its games.
struct Project(TempDir);

impl Project {
    /// Each file holds its own name.
    fn with(files: &[&str]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for file in files {
            write(project.path(file), file);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, text: impl AsRef<[u8]>) -> Result<TargetFile, Mistake> {
        TargetFile::read(
            &write(self.path("framelab.toml"), text),
            &Options::default(),
        )
    }

    /// The target that [`HEAD`] and `rest` make, with its mistakes.
    fn resolve(&self, rest: &str) -> Resolved {
        self.read(format!("{HEAD}{rest}")).unwrap().resolve()
    }

    /// The same, where it has none.
    fn target(&self, rest: &str) -> Target {
        let mut resolved = self.resolve(rest);
        assert!(
            resolved.mistakes.is_empty(),
            "{}",
            told(&resolved.mistakes[0])
        );
        resolved.targets.remove(0).target
    }
}

fn names(target: &Target) -> Vec<&str> {
    target.cases.iter().map(|case| &*case.name).collect()
}

/// The message and the mend.
fn told(mistake: &Mistake) -> String {
    let mend = mistake.help().map(|mend| mend.to_string());
    format!("{mistake}; {}", mend.unwrap_or_default())
}
