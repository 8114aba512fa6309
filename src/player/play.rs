//! `framelab play`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use framelab_engine::{Ending, InputScript, Output, PlayError, Settings, Version, limits};

use crate::exit::{Exit, Failure, Finish};

/// Play a movie or projector of Director 2 to 6 on the built-in engine, and write its frames as pictures
#[derive(Debug, clap::Args)]
#[command(
    after_help = "The log goes to standard output. Exit codes: 0 the movie ended or reached the frame \
                        limit, 1 a Lingo error, 2 a file that cannot be opened, 3 results that cannot be written."
)]
pub struct Play {
    /// The movie, such as INTRO.DIR
    movie: PathBuf,
    /// The folder for 1.png, 2.png, …, which replace those of an earlier play
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Stop after this many frames [default: when the movie ends, or after 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Stop after this time on the movie's clock, such as 20s
    #[arg(long, value_name = "TIME", value_parser = framelab_flows::movie::time)]
    duration: Option<u32>,
    /// The frame of the score to start at
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    start_frame: Option<u32>,
    /// Clicks, drags and keys by frame or by time, in lines such as `3 click 10 20`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The seed of Lingo's random()
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Also write the globals of each frame to state.jsonl
    #[arg(long)]
    state: bool,
    /// Also write each state of the sprites, globals and call stack to inspect.jsonl
    #[arg(long)]
    inspect: bool,
    /// Also write the sound to sound.wav
    #[arg(long)]
    sound: bool,
    /// Compile the scripts' source text, even where the movie has their bytecode
    #[arg(long)]
    source: bool,
    /// Log each picture as it is written
    #[arg(long)]
    log_frames: bool,
    /// The Director version whose rules to follow: 4, 5 or 6 [default: the movie's own]
    #[arg(long, value_name = "VERSION")]
    rules: Option<Version>,
    /// The Lingo steps that one frame may take before it counts as endless
    #[arg(long, value_name = "N", default_value_t = limits::STEPS_PER_FRAME)]
    steps: u64,
}

impl Play {
    pub fn run(self) -> Finish {
        let settings = Settings {
            frames: self.frames,
            rules: self.rules,
            seed: self.seed,
            steps: self.steps,
            duration: self.duration,
            start_frame: self.start_frame,
            inspect: self.inspect,
            sound: self.sound,
            source: self.source,
            input: self
                .input
                .as_deref()
                .map(read_input)
                .transpose()?
                .unwrap_or_default(),
            ..Settings::default()
        };
        let output = Output {
            folder: self.out,
            state: self.state,
            log_frames: self.log_frames,
        };
        let played = framelab_flows::movie::play(&self.movie, settings, &output);
        let played = played.map_err(|error| match error {
            PlayError::Open(_) => Failure::input(error),
            PlayError::Output(..) | PlayError::Thread(_) => Failure::lab(error),
        })?;
        Ok(Exit::News.unless(!matches!(played.ending, Ending::Failed(_))))
    }
}

fn read_input(path: &Path) -> Result<InputScript, Failure> {
    let doing = || format!("cannot read the input script {}", path.display());
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| {
            file.take(limits::INPUT_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|error| Failure::input(error).context(doing()))?;
    InputScript::parse(&bytes).map_err(|error| Failure::input(error).context(doing()))
}
