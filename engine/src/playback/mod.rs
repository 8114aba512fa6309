//! Events and playback: the playhead, Director's messages in their order, and everything that Lingo
//! can ask of a movie. It says what is on the stage as a [`Scene`], and draws nothing. Files, the log
//! and pictures are behind [`Host`].

mod channel;
mod clickable;
mod clock;
mod commands;
mod effects;
mod events;
mod file_io;
mod frames;
mod guests;
mod input;
mod interaction;
mod members;
mod navigation;
mod properties;
mod scene;
mod sound;
mod sprites;
mod state;
mod timeouts;
mod title;
mod world;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use clickable::clickable_areas;
pub use clock::Clock;
pub use input::{InputError, InputScript};
pub(crate) use scene::{Item, Look, Scene, Shared};
pub(crate) use sound::RATE as SOUND_RATE;
pub(crate) use title::{OpenError, Title};

use crate::format::forks::Forks;
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::lingo::{Flow, Name, Object, Random, Stop, Value, Vm};
use crate::movie::{MemberId, PaletteId, Score, Tempo, Version};
use channel::Channel;
use navigation::Destination;

/// Everything from outside a movie that decides how it plays. Equal settings give equal plays.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How many frames to play. With `None` it is [`limits::FRAMES`], and a pause that nothing can
    /// end is the end of the play.
    pub frames: Option<u32>,
    /// The version whose rules to follow; `None` for each movie's own.
    pub rules: Option<Version>,
    /// The seed of `random()`.
    pub seed: u64,
    pub clock: Clock,
    pub input: InputScript,
    /// The Lingo steps that one frame may take.
    pub steps: u64,
    /// How many milliseconds to play on the movie's clock. With it, no count of frames is implied.
    pub duration: Option<u32>,
    /// The frame of the score to start at, from 1.
    pub start_frame: Option<u32>,
    /// Whether to write each state of the sprites, globals and call stack to `inspect.jsonl`.
    pub inspect: bool,
    /// Whether to compile a script's source text even where the movie has its bytecode.
    pub source: bool,
    /// Whether to write the sound to `sound.wav`.
    pub sound: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            frames: None,
            rules: None,
            seed: 1,
            clock: Clock::default(),
            input: InputScript::default(),
            steps: limits::STEPS_PER_FRAME,
            duration: None,
            start_frame: None,
            inspect: false,
            source: false,
            sound: false,
        }
    }
}

/// A file that the host has found.
#[derive(Debug, Clone)]
pub(crate) struct File {
    /// Under the folder of the movie that the play began with.
    pub folder: PathBuf,
    /// As Lingo sees it.
    pub name: String,
    /// The data fork.
    pub bytes: Rc<Vec<u8>>,
    pub resources: Rc<Vec<u8>>,
    /// Where it begins, if it is inside a projector.
    pub start: usize,
}

impl File {
    pub fn forks(&self) -> Forks<'_> {
        Forks {
            data: &self.bytes,
            resources: &self.resources,
        }
    }
}

/// The world outside the player.
pub(crate) trait Host {
    /// Finds a file by a path of the Mac or of Windows, as it is or with one of these endings.
    fn find(&self, folder: &Path, path: &str, endings: &[&str]) -> io::Result<Option<File>>;
    /// The names in a folder, sorted.
    fn list(&self, folder: &Path, path: &str) -> Vec<String>;
    fn log(&mut self, line: &str) -> io::Result<()>;
    /// The stage has been updated.
    fn show(&mut self, scene: Scene);
    /// The clock has come to this time, and if `drew`, the stage was updated then.
    fn time(&mut self, millis: u32, drew: bool) -> io::Result<()>;
    /// Whether anything takes the sound of this time.
    fn listens(&self, millis: u32) -> bool;
    /// Left and right samples that start to sound at this time.
    fn sound(&mut self, millis: u32, frames: &[[i16; 2]]) -> io::Result<()>;
    /// The movie has written a file of this name, or deleted it.
    fn save(&mut self, name: &str, content: Option<&[u8]>) -> io::Result<()>;
    /// A frame is over. They are counted from 1.
    fn frame(&mut self, number: u32, globals: &BTreeMap<Name, Value>) -> io::Result<()>;
    /// The state at this time, while the frame of this number is being made.
    fn state(&mut self, state: serde_json::Value, millis: u32, picture: u32) -> io::Result<()>;
    /// The movie asks for a picture of the stage.
    fn screenshot(&mut self, name: &str) -> io::Result<()>;
}

/// A position in [`Player::movies`].
type MovieId = usize;

const STAGE: MovieId = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Stage,
    Window,
    /// A movie cast member, in a sprite of `host`.
    Member {
        host: MovieId,
        scripts: bool,
        looping: bool,
    },
    /// The slot may be used again once no Lingo runs in it.
    Closed,
}

/// A movie with a playhead. Globals are shared; all that is here is the movie's own.
#[derive(Debug)]
struct Playing {
    title: Title,
    role: Role,
    /// Where a window or a member lies, in its host's coordinates.
    placement: Rect,
    frame: usize,
    /// Channel 0 holds the frame's script.
    channels: Vec<Channel>,
    /// Counts the frames entered, so that whoever ran Lingo can tell whether the playhead has moved.
    entries: u64,
    /// Counts the movies loaded into this slot.
    loads: u64,
    /// The stepMovie and enterFrame handlers that are running.
    entering: u8,
    /// Whether this frame has had its exitFrame.
    exited: bool,
    paused: bool,
    /// Whether `go`, `play` and `updateStage` do nothing, as in beginSprite.
    inert: bool,
    /// Whether `go` must wait, as while the sprites get exitFrame one after another.
    deferring: bool,
    pending: Option<Destination>,
    /// Where each `play done` leads.
    returns: Vec<Destination>,
    /// The calls of [`Player::within`] that are running for it.
    borrowed: usize,
    tempo: u8,
    /// What the tempo channel waits for before this frame may end.
    wait: Option<Tempo>,
    puppet_palette: Option<PaletteId>,
    click_on: usize,
    click_loc: Point,
    /// The channel and member under the last mouseDown.
    pressed: Option<(usize, MemberId)>,
    /// The field that was last clicked.
    focus: usize,
}

impl Playing {
    fn new(title: Title, role: Role) -> Self {
        Self {
            role,
            placement: title.size(),
            frame: 1,
            channels: Self::channels(),
            entries: 0,
            loads: 0,
            entering: 0,
            exited: false,
            paused: false,
            inert: false,
            deferring: false,
            pending: None,
            returns: Vec::new(),
            borrowed: 0,
            tempo: title.config.tempo,
            wait: None,
            puppet_palette: None,
            click_on: 0,
            click_loc: Point::default(),
            pressed: None,
            focus: 0,
            title,
        }
    }

    fn channels() -> Vec<Channel> {
        (0..=Score::channels(Version::D6))
            .map(Channel::new)
            .collect()
    }
}

/// How a play ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// The score ran out, the movie halted, or it paused for good.
    Finished,
    /// It played as many frames as it was allowed.
    FrameLimit,
    /// A Lingo error, an unknown command or a spent budget. The log has the details.
    Failed(String),
}

/// One play, from the first frame to the end.
pub(crate) struct Player<'a> {
    host: &'a mut dyn Host,
    settings: Settings,
    vm: Vm,
    movies: Vec<Playing>,
    /// The movie that Lingo's `go`, `sprite` and `cast` mean.
    current: MovieId,
    windows: Vec<guests::Window>,
    /// Frames of the stage that are over.
    played: u32,
    /// Whether the frame after those has been drawn. One that is left before that does not count.
    shown: bool,
    /// The movie properties that Lingo has set, and that outlast a movie: hooks, the actorList and switches.
    kept: BTreeMap<Name, Value>,
    /// `the mouseDownScript` and its like, compiled.
    primary: BTreeMap<Name, Rc<Object>>,
    /// The event that is being handled.
    handling: events::Handling,
    devices: interaction::Devices,
    /// Input that is due and has not been delivered.
    queue: VecDeque<input::Event>,
    timer_start: i32,
    times: timeouts::Times,
    mixer: sound::Mixer,
    effects: effects::Effects,
    files: file_io::Files,
    warnings: BTreeSet<String>,
    logged: usize,
    screenshots: usize,
}

impl<'a> Player<'a> {
    pub fn new(host: &'a mut dyn Host, title: Title, settings: Settings) -> Self {
        let mut vm = Vm::new(Random(settings.seed), settings.steps);
        (vm.platform, vm.version) = (title.config.platform, title.config.version);
        vm.xobjects.push(Name::new("FileIO"));
        Self {
            host,
            settings,
            vm,
            movies: vec![Playing::new(title, Role::Stage)],
            current: STAGE,
            windows: Vec::new(),
            played: 0,
            shown: false,
            kept: BTreeMap::from([(Name::new("actorList"), Vec::new().into())]),
            primary: BTreeMap::new(),
            handling: events::Handling::default(),
            devices: interaction::Devices::default(),
            queue: VecDeque::new(),
            timer_start: 0,
            times: timeouts::Times::default(),
            mixer: sound::Mixer::default(),
            effects: effects::Effects::default(),
            files: file_io::Files::default(),
            warnings: BTreeSet::new(),
            logged: 0,
            screenshots: 0,
        }
    }

    /// Plays to the end, and gives the number of frames played with it.
    pub fn run(mut self) -> io::Result<(Ending, u32)> {
        let stop = match self.play_stage() {
            Stop::Halt | Stop::PlayDone => self.wind_up().err().unwrap_or(Stop::Halt),
            other => other,
        };
        self.vm.renew_budget();
        if let Err(Stop::Output(error)) = self.mix().and_then(|()| self.save_files()) {
            return Err(error);
        }
        let ending = match stop {
            Stop::Output(error) => return Err(error),
            Stop::Error(message) => self.report(message)?,
            Stop::FrameLimit => Ending::FrameLimit,
            Stop::Halt | Stop::PlayDone | Stop::Abort | Stop::Pass => Ending::Finished,
        };
        self.close_frame()?;
        Ok((ending, self.played))
    }

    fn play_stage(&mut self) -> Stop {
        let frame = self
            .settings
            .start_frame
            .map_or(Value::Void, |it| (it as usize).into());
        let started = self.show_blank_stage().and_then(|()| self.start(&frame));
        started.err().unwrap_or_else(|| self.play_on())
    }

    /// Even a movie that halts before its first frame leaves one picture.
    fn wind_up(&mut self) -> Flow<()> {
        if self.played == 0 && !self.shown {
            self.draw()?;
        }
        self.stop_movie()
    }

    fn report(&mut self, message: String) -> io::Result<Ending> {
        self.tell_state()?;
        let handlers = self.vm.handlers();
        let place = handlers
            .first()
            .map(|handler| format!(", in {handler}"))
            .unwrap_or_default();
        let stage = &self.movies[STAGE];
        let summary = format!(
            "{message}{place}, in frame {} of {}",
            stage.frame, stage.title.name
        );
        self.host.log(&format!("ERROR: {summary}"))?;
        for handler in handlers.iter().skip(1) {
            self.host.log(&format!("  called from {handler}"))?;
        }
        for step in self.vm.last_steps() {
            self.host.log(&format!("  step: {step}"))?;
        }
        Ok(Ending::Failed(summary))
    }

    fn millis(&self) -> u32 {
        self.settings.clock.millis(self.vm.rounds)
    }

    /// Tells the host the time, and stops a play that has lasted as long as it should.
    fn keep_time(&mut self, drew: bool) -> Flow<()> {
        self.mix()?;
        let Some(duration) = self.settings.duration else {
            return Ok(());
        };
        let (millis, is_over) = (self.millis().min(duration), self.millis() >= duration);
        self.host
            .time(millis, drew && !is_over)
            .map_err(Stop::Output)?;
        if is_over {
            Err(Stop::FrameLimit)
        } else {
            Ok(())
        }
    }

    fn movie(&self) -> &Playing {
        &self.movies[self.current]
    }

    fn movie_mut(&mut self) -> &mut Playing {
        &mut self.movies[self.current]
    }

    /// The version whose rules the current movie follows.
    fn rules(&self) -> Version {
        self.settings
            .rules
            .unwrap_or(self.movie().title.config.version)
    }

    /// Whether the current movie follows the rules of Director 2 and 3.
    fn is_early(&self) -> bool {
        self.settings.rules.is_none() && self.movie().title.config.is_early
    }

    /// Runs `act` with another movie as the current one.
    fn within<T>(&mut self, movie: MovieId, act: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.vm.descend()?;
        let outer = std::mem::replace(&mut self.current, movie);
        self.movies[movie].borrowed += 1;
        let done = act(self);
        self.movies[movie].borrowed -= 1;
        self.current = outer;
        self.vm.ascend();
        done
    }

    fn kept(&self, name: &str) -> Value {
        self.kept.get(&Name::new(name)).cloned().unwrap_or_default()
    }
}
