//! Compiling a movie's source folder into files, and playing a movie on the built-in engine.

use std::path::{Path, PathBuf};
use std::{fs, io};

use framelab_engine::author::{self, Compiled};
use framelab_engine::{Ending, Output, PlayError, Played, Screen, Settings, play_on};
use framelab_preload::Reporter;

use crate::{Error, Refusal, Result};

/// Writes the movie and the files that go with it into `out`, and gives the movie's path.
pub fn build(source: &Path, out: &Path) -> Result<PathBuf> {
    let compiled = author::compile(source)?;
    write(&compiled, out)?;
    Ok(out.join(&compiled.movie))
}

fn write(compiled: &Compiled, out: &Path) -> Result<()> {
    let failed = |path: &Path| {
        let doing = format!("cannot write {}", path.display());
        |error| Error::input(error).context(doing)
    };
    let mut others = author::markers().filter(|marker| *marker != compiled.marker);
    if let Some(other) = others.find(|marker| out.join(marker).exists()) {
        return Err(Refusal::OtherMarker {
            file: out.join(&other),
            marker: compiled.marker.clone(),
            other,
        }
        .into());
    }
    fs::create_dir_all(out).map_err(failed(out))?;
    // The player would go on following the input script of an earlier build.
    let input = out.join(author::input_name(&compiled.movie));
    if input.is_file() {
        fs::remove_file(&input).map_err(failed(&input))?;
    }
    for (name, bytes) in &compiled.files {
        let path = out.join(name);
        fs::write(&path, bytes).map_err(failed(&path))?;
    }
    Ok(())
}

/// Reads a time on the lab's clock, such as `20s` or `1:36.7`, as milliseconds.
pub fn time(text: &str) -> std::result::Result<u32, &'static str> {
    framelab_input::parse_time(text)
        .ok_or("expected a time of at most a day, such as 500ms, 20s, 10m or 1:36.7")
}

struct LabScreen(Reporter);

impl Screen for LabScreen {
    fn advance(&mut self, millis: u32) -> io::Result<()> {
        self.0.advance(millis)
    }

    fn present(&mut self, width: u32, height: u32, pixels: &[[u8; 3]]) -> io::Result<()> {
        self.0.picture(width, height, pixels)
    }

    fn sound(&mut self, millis: u32, rate: u32, frames: &[[i16; 2]]) -> io::Result<()> {
        self.0.sound(millis, rate, frames)
    }
}

/// Plays a movie, with its log on standard output. In a playthrough, the lab gets the pictures.
pub fn play(
    movie: &Path,
    settings: Settings,
    output: &Output,
) -> std::result::Result<Played, PlayError> {
    let unwritable = |error| PlayError::Output(output.folder.clone(), error);
    let mut screen = Reporter::from_env().map_err(unwritable)?.map(LabScreen);
    let played = play_on(
        screen.as_mut().map(|it| it as _),
        movie,
        settings,
        output,
        &mut io::stdout(),
    )?;
    if let Some(LabScreen(mut reporter)) = screen.filter(|_| played.ending == Ending::FrameLimit) {
        reporter.end().map_err(unwritable)?;
    }
    Ok(played)
}
