//! The host: the only layer that touches files. It reads movies from one folder, and writes
//! pictures and snapshots into another.

mod folder;
pub mod outline;
mod recorder;
mod sound_file;
mod states;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::limits;
use crate::playback::{Ending, OpenError, Player, Settings, Title};
use folder::Folder;
use recorder::Recorder;

/// Where a play's results go.
#[derive(Debug, Clone)]
pub struct Output {
    /// Gets `1.png`, `2.png` and so on, and the pictures that the movie asks for by name.
    pub folder: PathBuf,
    /// Whether to write the globals of each frame to `state.jsonl` there.
    pub state: bool,
    /// Whether the log says where each picture was written, among the lines of that moment.
    pub log_frames: bool,
}

/// Takes the pictures of a play that has a duration, in place of numbered files.
pub trait Screen {
    /// The clock has moved on, and the log so far has been written.
    fn advance(&mut self, millis: u32) -> io::Result<()>;
    /// The stage has changed. Its pixels are red, green and blue, in rows from the top.
    fn present(&mut self, width: u32, height: u32, pixels: &[[u8; 3]]) -> io::Result<()>;
    /// Left and right samples that start to sound at `millis`, `rate` pairs a second. Silence is not sent.
    fn sound(&mut self, _millis: u32, _rate: u32, _frames: &[[i16; 2]]) -> io::Result<()> {
        Ok(())
    }
}

/// What a play came to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Played {
    pub ending: Ending,
    pub frames: u32,
}

/// Why there was no play, or no record of it. A fault in a movie's Lingo is an [`Ending`], not one of these.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error("{0}")]
    Open(String),
    #[error("cannot write the results to {}", .0.display())]
    Output(PathBuf, #[source] io::Error),
    #[error("cannot start a thread to play on")]
    Thread(#[source] io::Error),
}

/// Plays a movie to its end, and writes its log to `log`.
pub fn play(
    movie: &Path,
    settings: Settings,
    output: &Output,
    log: &mut (dyn Write + Send),
) -> Result<Played, PlayError> {
    play_on(None, movie, settings, output, log)
}

/// As [`play`], and with a screen the pictures go there.
pub fn play_on(
    screen: Option<&mut (dyn Screen + Send)>,
    movie: &Path,
    settings: Settings,
    output: &Output,
    log: &mut (dyn Write + Send),
) -> Result<Played, PlayError> {
    // Handlers and frames nest on the machine's stack, so its size must be known.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .name("player".into())
            .stack_size(limits::STACK_BYTES);
        let playing = thread.spawn_scoped(scope, move || {
            play_here(screen, movie, settings, output, log)
        });
        playing
            .map_err(PlayError::Thread)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn play_here(
    screen: Option<&mut (dyn Screen + Send)>,
    movie: &Path,
    settings: Settings,
    output: &Output,
    log: &mut dyn Write,
) -> Result<Played, PlayError> {
    let unwritable = |error| PlayError::Output(output.folder.clone(), error);
    let unopenable =
        |error: OpenError| PlayError::Open(recorder::printable(&error.to_string()).into_owned());
    let (folder, file) = Folder::open(movie).map_err(unopenable)?;
    let mut recorder = Recorder::new(folder, output, log, screen.map(|it| it as _));
    let title = Title::open(&recorder, file, settings.source).map_err(unopenable)?;
    recorder.prepare(settings.sound).map_err(unwritable)?;
    let (ending, frames) = Player::new(&mut recorder, title, settings)
        .run()
        .map_err(unwritable)?;
    recorder.finish().map_err(unwritable)?;
    Ok(Played { ending, frames })
}
