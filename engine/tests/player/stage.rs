//! Builds a movie from text, plays it, and reads what came out.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use framelab_engine::{Ending, InputScript, Output, PlayError, Played, Settings, author, play};
use tempfile::TempDir;

/// A source folder, with the settings to play it by.
pub struct Movie {
    folder: TempDir,
    pub settings: Settings,
}

impl Movie {
    pub fn new(toml: &str) -> Self {
        let settings = Settings {
            frames: Some(12),
            ..Settings::default()
        };
        Self {
            folder: tempfile::tempdir().unwrap(),
            settings,
        }
        .file("movie.toml", toml)
    }

    /// A small stage with this movie script.
    pub fn scripted(script: &str) -> Self {
        Self::new("stage = [16, 16]\nframes = 3\nscript = 'main.lingo'").file("main.lingo", script)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        framelab_testkit::write(self.folder.path().join("test").join(name), content);
        self
    }

    pub fn input(mut self, script: &str) -> Self {
        self.settings.input = InputScript::parse(script.as_bytes()).unwrap();
        self
    }

    pub fn build(&self) -> PathBuf {
        build(
            &self.folder.path().join("test"),
            &self.folder.path().join("built"),
        )
    }

    pub fn build_bytes(&self) -> Vec<u8> {
        fs::read(self.build()).unwrap()
    }

    pub fn play(&self) -> Play {
        Play::of(&self.build(), self.settings.clone()).unwrap()
    }
}

/// Compiles a source folder, and gives the path of its movie.
pub fn build(source: &Path, into: &Path) -> PathBuf {
    let compiled = author::compile(source).unwrap();
    for (name, bytes) in &compiled.files {
        framelab_testkit::write(into.join(name), bytes);
    }
    into.join(compiled.movie)
}

#[derive(Debug)]
pub struct Play {
    pub played: Played,
    pub log: String,
    pub out: TempDir,
}

impl Play {
    pub fn of(movie: &Path, settings: Settings) -> Result<Self, PlayError> {
        let (out, mut log) = (tempfile::tempdir().unwrap(), Vec::new());
        let played = play(
            movie,
            settings,
            &Output {
                folder: out.path().into(),
                state: true,
                log_frames: false,
            },
            &mut log,
        )?;
        Ok(Self {
            played,
            log: String::from_utf8(log).unwrap(),
            out,
        })
    }

    /// What `put` printed in a play that did not fail.
    pub fn puts(&self) -> Vec<&str> {
        assert!(
            !matches!(self.played.ending, Ending::Failed(_)),
            "{}",
            self.log
        );
        self.log
            .lines()
            .filter_map(|line| line.strip_prefix("-- "))
            .collect()
    }

    /// The same without the quotes around strings, on one line.
    pub fn story(&self) -> String {
        self.puts()
            .iter()
            .map(|line| line.trim_matches('"'))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn error(&self) -> &str {
        match &self.played.ending {
            Ending::Failed(message) => message,
            other => panic!("it ended with {other:?}:\n{}", self.log),
        }
    }

    pub fn picture(&self, name: impl std::fmt::Display) -> Picture {
        Picture::read(&self.out.path().join(format!("{name}.png")))
    }
}

#[derive(PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// A PNG or a BMP file.
    pub fn read(path: &Path) -> Self {
        let file = fs::read(path).unwrap();
        let (width, channels, bytes) = if file.starts_with(b"BM") {
            let picture = image::load_from_memory(&file).unwrap().into_rgb8();
            (picture.width(), 3, picture.into_raw())
        } else {
            let mut decoder = png::Decoder::new(Cursor::new(file));
            decoder.set_transformations(png::Transformations::EXPAND);
            let mut reader = decoder.read_info().unwrap();
            let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
            let info = reader.next_frame(&mut bytes).unwrap();
            (info.width, info.color_type.samples(), bytes)
        };
        Self {
            width: width as usize,
            pixels: bytes
                .chunks(channels)
                .map(|pixel| [pixel[0], pixel[1], pixel[2]])
                .collect(),
        }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// Rows of `.` for white, `#` for black and `o` for the rest, with a space between them.
    pub fn sketch(&self) -> String {
        let mark = |pixel: &[u8; 3]| match pixel {
            [255, 255, 255] => '.',
            [0, 0, 0] => '#',
            _ => 'o',
        };
        self.pixels
            .chunks(self.width)
            .map(|row| row.iter().map(mark).collect::<String>())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
