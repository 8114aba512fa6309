//! Following one playthrough, and saying how it ended.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use framelab_frames::Picture;
use framelab_input::{Command, Line, Script};
use framelab_judge::outcome::CLOCK_STOPPED;
use framelab_model::{Ending, Frame, Moment};
use framelab_preload::protocol::{STATUS_FILE, Status};
use framelab_sound::{Analyser, Listening, Track};

use super::pictures::Pictures;
use super::{PlaySetup, Reported, Spool, Stream};
use crate::attempt::Task;
use crate::collect::{Similarity, read_plain};
use crate::driver::{Engine, Found, scummvm};
use crate::store::Store;
use crate::{Layout, WorkError};

/// A play whose clock stands for so long is ended, whatever its time-out.
pub(crate) const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// An engine may take so long to load before it first asks for input.
const MAX_DEAF_MILLIS: u32 = 5000;

/// The library's status, looked at while the engine runs.
pub(crate) struct Progress {
    file: PathBuf,
    status: Vec<u8>,
    moved: Instant,
    stall: Duration,
    is_page: bool,
}

impl Progress {
    pub fn new(task: &Task<'_>, layout: &Layout) -> Self {
        Self {
            file: PlaySetup::folder(layout).join(STATUS_FILE),
            status: Vec::new(),
            moved: Instant::now(),
            stall: task.trial.map_or(STALL_TIMEOUT, |trial| trial.stall),
            is_page: task.player.target.browser.is_some(),
        }
    }

    /// Says whether the clock has stood for too long.
    pub fn look(&mut self) -> bool {
        let before = self.millis();
        self.status = read_plain(&self.file, Status::FILE_BYTES as u64).unwrap_or_default();
        if self.millis() != before {
            self.moved = Instant::now();
        }
        self.moved.elapsed() >= self.stall
    }

    fn millis(&self) -> u32 {
        Status::Millis.read(&self.status)
    }

    fn has(&self, word: Status) -> bool {
        word.read(&self.status) != 0
    }

    /// Why the library never took hold, if it did not.
    pub fn no_hold(&self) -> Option<&'static str> {
        if self.has(Status::HasHold) {
            None
        } else if self.has(Status::IsLoaded) {
            Some(
                "the lab's library could not take hold: the engine did not start SDL 2 or SDL 3 as a shared library that it is linked to",
            )
        } else {
            Some(
                "the lab's library was not loaded: it needs a 64-bit engine that is linked to glibc, and a scratch folder that allows programs and has no blank or colon in its path",
            )
        }
    }

    /// For a play that ran out of time: where it hangs, unless it was only slow.
    pub fn hang(&self, timeout: Duration) -> Option<String> {
        let why = match [Status::IsDeadlocked, Status::WaitsForThread].map(|it| self.has(it)) {
            _ if self.is_page => "the page does not return, or waits for what never loads",
            [true, _] => "its main thread waits for another in vain",
            [_, true] => "one of its other threads never waits",
            _ => "its main thread neither sleeps nor reads the time",
        };
        let has_stood = self.moved.elapsed() >= timeout.min(self.stall) / 2;
        has_stood.then(|| format!("{CLOCK_STOPPED}{}: {why}", Moment::at(self.millis())))
    }
}

/// Takes in a stream.
pub(crate) struct Recorder<'a> {
    task: &'a Task<'a>,
    setup: &'a PlaySetup,
    pictures: Pictures<'a>,
    sound: Analyser,
    /// When the last samples that came start.
    heard: u32,
    /// How the stream says that the play ended.
    pub ended: Option<Ending>,
    /// Why the play cannot be recorded.
    pub refusal: Option<String>,
}

/// A playthrough that has ended.
pub(crate) struct Recorded {
    pub millis: u32,
    pub frames: Vec<Frame>,
    pub least_similar: Option<Similarity>,
    pub spool: Spool,
    pub for_references: Vec<Found>,
    pub sound: Track,
    pub listening: Listening,
    /// The input that was due, in pixels.
    pub input: Script,
    pub log_times: String,
    /// What is wrong with it, in words that like plays share.
    pub faults: Vec<&'static str>,
    pub hang: Option<String>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        task: &'a Task<'a>,
        setup: &'a PlaySetup,
        layout: &Layout,
        store: &'a Store,
    ) -> Result<Self, WorkError> {
        Ok(Self {
            task,
            setup,
            pictures: Pictures::new(task, store, PlaySetup::folder(layout))?,
            sound: Analyser::default(),
            heard: 0,
            ended: None,
            refusal: None,
        })
    }

    /// Reads to the end. If it stops sooner it closes the pipe, which ends the engine.
    pub fn follow(&mut self, mut stream: Stream) -> Result<(), WorkError> {
        let limits = self.task.player.target.limits;
        let trial = self.task.trial;
        let wants_all = trial.is_none_or(|trial| trial.is_compared);
        while self.refusal.is_none() && self.ended != Some(Ending::OutputCap) {
            let (millis, reported) = match stream.read() {
                // A blocked engine is played past its time, to see whether it is a deadlock.
                Ok(Some((millis, Reported::Picture(_) | Reported::Sound(..))))
                    if millis >= self.setup.millis =>
                {
                    continue;
                }
                Ok(Some(found)) => found,
                Ok(None) => break,
                Err(error) => {
                    self.refusal = Some(format!("the engine cannot be played: {error}"));
                    break;
                }
            };
            match reported {
                Reported::Start if !self.pictures.is_empty() || self.ended.is_some() => {
                    self.refusal =
                        Some("the engine cannot be played: a second program started SDL".into());
                }
                Reported::Picture(picture) if !self.is_splash(millis, picture) => {
                    trial.inspect(|trial| (trial.see)(millis, picture));
                    // The outcome needs to know that there is one.
                    if wants_all || self.pictures.is_empty() {
                        self.pictures.add(millis, picture)?
                    }
                }
                Reported::Sound(device, format, samples) if wants_all => {
                    self.heard = self.heard.max(millis);
                    self.sound.add(device, format, millis, samples);
                }
                Reported::End => self.ended = Some(Ending::FrameLimit),
                _ => {}
            }
            if self.pictures.frames.len() >= limits.frames as usize {
                self.ended = Some(Ending::OutputCap);
            }
            // Stored, a part of them would let the next play get further, and look like a fix.
            if self.pictures.bytes() > limits.output_bytes {
                self.refusal = Some("its new pictures take more room than `limits.output`: raise that, or play for less time".into());
            }
        }
        Ok(())
    }

    fn is_splash(&self, millis: u32, picture: &Picture) -> bool {
        matches!(self.task.player.engine, Engine::Scummvm(_)) && scummvm::is_splash(millis, picture)
    }

    /// `progress` was last looked at when the engine had ended, or just before the lab ended it.
    pub fn finish(
        mut self,
        progress: &Progress,
        ended: Ending,
        is_clean: bool,
        log_times: String,
    ) -> Result<Recorded, WorkError> {
        let mut millis = progress.millis().min(self.setup.millis);
        self.pictures.finish(millis)?;
        let Pictures {
            mut frames, sizes, ..
        } = self.pictures;
        let time = |frame: &Frame| Moment::of_name(&frame.name).map_or(0, |it| it.millis);
        if self.ended == Some(Ending::OutputCap) {
            frames.pop();
            millis = frames.last().map_or(0, time);
        }
        frames.truncate(frames.partition_point(|frame| time(frame) <= millis));

        let mut input = Script::default();
        let due = self
            .setup
            .script
            .lines
            .iter()
            .filter(|it| it.when.millis().is_none_or(|at| at < millis.max(1)));
        input.lines.extend(due.cloned().map(|mut line| {
            let shown = sizes.partition_point(|(since, _)| Some(*since) <= line.when.millis());
            if let Some((_, size)) = sizes.get(shown.saturating_sub(1)) {
                line.command = line.command.in_pixels((size.width, size.height));
            }
            line
        }));
        let is_of_pad = |line: &Line| matches!(line.command, Command::Pad(..) | Command::Axis(..));
        let was_awaited =
            !input.lines.is_empty() && (ended == Ending::FrameLimit || millis > MAX_DEAF_MILLIS);
        let faults = [
            (
                was_awaited && !progress.has(Status::TakesInput),
                "the engine never asked SDL for its input",
            ),
            (
                input.lines.iter().any(is_of_pad) && !progress.has(Status::HasPad),
                "the script uses a game pad, and the engine has not started SDL's joysticks",
            ),
        ];
        let timeout = Duration::from_millis(self.task.player.timeout_ms());
        Ok(Recorded {
            millis,
            frames,
            least_similar: self.pictures.least_similar,
            spool: self.pictures.spool,
            for_references: self.pictures.for_references,
            listening: self.sound.listening(),
            // The last samples of an engine that was killed never left it.
            sound: self.sound.finish(if is_clean {
                millis
            } else {
                self.heard.min(millis)
            }),
            input,
            log_times,
            faults: faults
                .into_iter()
                .filter_map(|(holds, fault)| holds.then_some(fault))
                .collect(),
            hang: progress.hang(timeout).filter(|_| ended == Ending::Time),
        })
    }
}
