//! The movie compiler, from folders on disk.

mod any_source;
mod mistakes;
mod output;

use std::path::PathBuf;

use framelab_engine::author::{self, Compiled, Mistake};
use framelab_testkit::{flat_png, write};
use tempfile::TempDir;

/// A source folder named `film`, with a picture and a script for `movie.toml` to name.
struct Source(TempDir);

impl Source {
    fn new(toml: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap())
            .with("movie.toml", toml)
            .with("dot.png", flat_png(3, 2, [200, 30, 30]))
            .with("hello.lingo", "on startMovie\n  put \"hello\"\nend\n")
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        write(self.folder().join(name), bytes);
        self
    }

    fn folder(&self) -> PathBuf {
        self.0.path().join("film")
    }

    fn compile(&self) -> Result<Compiled, Mistake> {
        author::compile(&self.folder())
    }

    /// The message, with paths from the source folder on.
    fn mistake(&self) -> String {
        let message = self.compile().expect_err("it compiled").to_string();
        message.replace(&format!("{}/", self.folder().display()), "")
    }
}
