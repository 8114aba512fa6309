//! Drivers: how each kind of engine is started, and where it leaves what it drew.

pub(crate) mod browser;
mod builtin;
mod command;
mod found;
mod ini;
mod placeholders;
pub(crate) mod scummvm;
pub(crate) mod sdl;
pub(crate) mod seeds;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use found::{Found, Pattern, is_number};
use framelab_judge::log::{Dialect, Reading};
use framelab_model::{
    BrowserOptions, BuildKind, Case, CommandDriver, Driver, Outcome, ScummvmDriver, Target,
};
use placeholders::Placeholders;

/// The places that a case's command names. All are absolute.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The build's program.
    pub engine: PathBuf,
    /// The target's folder, which is only read.
    pub data: PathBuf,
    /// Where the engine finds its own copy of that folder, and runs.
    pub game: PathBuf,
    /// An empty folder for its home, settings and output. ScummVM writes no pictures to a path
    /// that it would spell in punycode, so this one should be plain ASCII.
    pub scratch: PathBuf,
}

impl Layout {
    pub(crate) const OUT: &str = "out";

    /// The folder that `{out}` stands for.
    pub fn out(&self) -> PathBuf {
        self.scratch.join(Self::OUT)
    }
}

/// Whether a person watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// As the lab runs it.
    Headless,
    /// In a window, at its own pace and with no end set. It needs the user's environment too.
    Window,
}

/// A case's exact command.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    /// Folders to make first.
    pub folders: Vec<PathBuf>,
    /// Files to write then.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The working folder.
    pub cwd: PathBuf,
    /// The whole environment.
    pub env: BTreeMap<String, OsString>,
    /// A program and its arguments to run before the engine, or nothing.
    pub setup: Vec<OsString>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
}

/// As [`invocation_in`], for a build whose program lies in its top folder.
pub fn invocation(
    target: &Target,
    case: &Case,
    kind: BuildKind,
    layout: &Layout,
    screen: Screen,
) -> io::Result<Invocation> {
    let build = layout.engine.parent().unwrap_or(&layout.engine);
    invocation_in(build, target, case, kind, layout, screen)
}

/// How a case is started, where `build` is the folder that `{build}` stands for. It fails only if
/// the game's own `scummvm.conf` cannot be read.
pub fn invocation_in(
    build: &Path,
    target: &Target,
    case: &Case,
    kind: BuildKind,
    layout: &Layout,
    screen: Screen,
) -> io::Result<Invocation> {
    let player = Player::new(target, case, kind);
    player
        .unlimited()
        .unwrap_or(player)
        .invocation(build, layout, screen)
}

/// The `PATH` that engines get.
pub(crate) fn search_path() -> OsString {
    std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into())
}

/// A case with the driver that plays it on this build.
#[derive(Clone, Copy)]
pub(crate) struct Player<'a> {
    pub target: &'a Target,
    pub case: &'a Case,
    pub engine: Engine<'a>,
    /// Whether `fewframesonly` is left out, though the target has it.
    is_unlimited: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Engine<'a> {
    Scummvm(&'a ScummvmDriver),
    Builtin(&'a ScummvmDriver),
    Command(&'a CommandDriver),
    Browser(&'a BrowserOptions),
}

/// Which of a target's lines are replayed and which are errors, unless it says otherwise.
pub(crate) fn dialect(target: &Target) -> Dialect {
    match target.driver {
        Driver::Scummvm(_) => Dialect::Director,
        Driver::Command(_) => Dialect::Plain,
    }
}

impl<'a> Player<'a> {
    pub fn new(target: &'a Target, case: &'a Case, kind: BuildKind) -> Self {
        let engine = match (&target.driver, kind) {
            _ if let Some(options) = &target.browser => Engine::Browser(options),
            (Driver::Scummvm(driver), BuildKind::Builtin) => Engine::Builtin(driver),
            (Driver::Scummvm(driver), _) => Engine::Scummvm(driver),
            (Driver::Command(driver), _) => Engine::Command(driver),
        };
        Self {
            target,
            case,
            engine,
            is_unlimited: false,
        }
    }

    /// For a Lingo test that `fewframesonly` may stop early, the player that runs it to its end.
    pub fn unlimited(self) -> Option<Self> {
        let Engine::Scummvm(driver) = self.engine else {
            return None;
        };
        (!self.is_unlimited && self.case.play.is_none() && scummvm::is_limited_test(&self, driver))
            .then_some(Self {
                is_unlimited: true,
                ..self
            })
    }

    pub fn invocation(
        &self,
        build: &Path,
        layout: &Layout,
        screen: Screen,
    ) -> io::Result<Invocation> {
        let (home, tmp) = (layout.scratch.join("home"), layout.scratch.join("tmp"));
        let mut run = Invocation {
            folders: vec![home.clone(), tmp.clone(), layout.out()],
            cwd: layout.game.clone(),
            ..Invocation::default()
        };
        run.set("PATH", search_path());
        run.set("HOME", home);
        run.set("TMPDIR", tmp);
        run.set("LANG", "C.UTF-8");
        run.set("TZ", "UTC");
        if screen == Screen::Headless {
            // SDL 2's names, and SDL 3's.
            for name in [
                "SDL_VIDEODRIVER",
                "SDL_AUDIODRIVER",
                "SDL_VIDEO_DRIVER",
                "SDL_AUDIO_DRIVER",
            ] {
                run.set(name, "dummy");
            }
            if self.target.sdl.is_some() {
                run.set("SDL_VIDEO_DUMMY_SAVE_FRAMES", "1");
            }
        }
        if screen == Screen::Headless && self.case.play.is_some() {
            self.prepare_sdl_for_play(&mut run);
        }
        let values = Placeholders::new(build, layout, self.movie());
        match self.engine {
            Engine::Scummvm(driver) => {
                scummvm::start(self, driver, layout, &values, screen, &mut run)?
            }
            Engine::Builtin(driver) => builtin::start(self, driver, layout, &values, &mut run),
            Engine::Command(driver) => command::start(self, driver, &values, &mut run),
            Engine::Browser(options) => {
                browser::start(self, options, (build, layout), &values, &mut run)?
            }
        }
        for (name, value) in &self.target.env {
            run.set(name, values.fill(value));
        }
        Ok(run)
    }

    fn prepare_sdl_for_play(&self, run: &mut Invocation) {
        // It has OpenGL too, which ScummVM would take if it could, and be many times slower.
        if matches!(self.engine, Engine::Command(_)) {
            run.set("SDL_VIDEODRIVER", "offscreen");
            run.set("SDL_VIDEO_DRIVER", "offscreen");
        }
        for (name, value) in [
            ("SDL_RENDER_DRIVER", "software"),
            ("SDL_FRAMEBUFFER_ACCELERATION", "0"),
            ("EGL_PLATFORM", "surfaceless"),
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
            ("LP_NUM_THREADS", "0"),
            ("MESA_SHADER_CACHE_DISABLE", "true"),
            // The machine's own pads are no part of a play, and the lab's has no window's focus.
            ("SDL_JOYSTICK_HIDAPI", "0"),
            ("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1"),
            // An engine that is told to stop draws no farewell.
            ("SDL_NO_SIGNAL_HANDLERS", "1"),
            // OpenAL would look for the machine's sound card.
            ("ALSOFT_DRIVERS", "null"),
        ] {
            run.set(name, value);
        }
    }

    /// The program that is started, where `engine` is the build's.
    pub fn program(&self, engine: &Path) -> PathBuf {
        self.target
            .browser
            .as_ref()
            .map_or_else(|| engine.into(), |_| browser::program())
    }

    pub fn timeout_ms(&self) -> u64 {
        self.case
            .timeout_ms
            .unwrap_or(self.target.limits.timeout_ms)
    }

    /// The file to play.
    fn movie(&self) -> &'a str {
        self.case.file.as_deref().unwrap_or(&self.case.name)
    }

    /// The target's arguments, then the case's.
    fn extra_args(&self, values: &Placeholders) -> Vec<OsString> {
        let args = self.target.args.iter().chain(&self.case.args);
        args.map(|arg| values.fill(arg)).collect()
    }

    /// Whether a play without frames has no output.
    pub fn wants_frames(&self) -> bool {
        self.target.sdl.is_some()
            || self.case.play.is_some()
            || match self.engine {
                Engine::Command(driver) => driver.frames.is_some(),
                Engine::Browser(_) => true,
                Engine::Scummvm(driver) | Engine::Builtin(driver) => {
                    let mut references = self.case.references.iter();
                    driver
                        .debugflags
                        .iter()
                        .any(|flag| flag.eq_ignore_ascii_case("screenshot"))
                        || references
                            .any(|reference| reference.frame.as_deref().is_none_or(is_number))
                }
            }
    }

    /// Whether a reference picture is compared with the frame of this name.
    fn refers_to(&self, frame: &str) -> bool {
        let mut references = self.case.references.iter();
        references.any(|reference| reference.frame.as_deref() == Some(frame))
    }

    /// Whether an entry of the game's top folder is one that the engine's pictures go to, so
    /// that what the user's folder has there must not be taken for them.
    pub fn draws_in(&self, name: &str) -> bool {
        match (self.engine, self.target.sdl) {
            (_, Some(_)) => name.starts_with(sdl::PREFIX),
            (Engine::Scummvm(_), None) => scummvm::PICTURE_FOLDERS.contains(&name),
            _ => false,
        }
    }

    /// The files that are its frames so far, in playing order. `written` holds what the engine
    /// wrote in the game's folder; the masked log tells at which line each was drawn.
    pub fn frames(
        &self,
        layout: &Layout,
        written: &Path,
        pattern: Option<&Pattern>,
        log: &str,
    ) -> Vec<Found> {
        match self.engine {
            Engine::Scummvm(_) => scummvm::frames(self, &layout.out(), written, log),
            Engine::Builtin(_) => builtin::frames(self, &layout.out(), log),
            Engine::Browser(_) => Vec::new(),
            Engine::Command(_) => pattern.map_or_else(Vec::new, |pattern| {
                command::frames(pattern, &layout.out(), log)
            }),
        }
    }

    /// Why the case does not count as played, if it does not.
    pub fn lacks(&self, log: &Reading, drew: bool) -> Option<&'static str> {
        // A playthrough has pictures of ScummVM's own dialogs too.
        let may_be_unopened = !drew || self.case.play.is_some() && !log.masked.is_empty();
        if may_be_unopened && matches!(self.engine, Engine::Scummvm(_)) && !scummvm::opened(log) {
            Some("the engine did not open the case")
        } else {
            (!drew && self.wants_frames()).then_some("the engine drew no frames")
        }
    }

    pub fn exit_codes(&self) -> Cow<'a, BTreeMap<String, Outcome>> {
        match self.engine {
            Engine::Scummvm(_) => Cow::default(),
            Engine::Builtin(_) => Cow::Owned(builtin::exit_codes()),
            Engine::Browser(_) => Cow::Owned(browser::exit_codes()),
            Engine::Command(driver) => Cow::Borrowed(&driver.exit_codes),
        }
    }
}

/// The pattern of a target's state traces under `{out}`.
pub(crate) fn trace_files(target: &Target, kind: BuildKind) -> Option<&str> {
    match (&target.driver, kind) {
        _ if let Some(page) = &target.browser => {
            page.state.as_ref().map(|_| framelab_browser::STATE_FILE)
        }
        (Driver::Scummvm(_), BuildKind::Builtin) => {
            target.builtin.state.then_some(builtin::STATE_FILE)
        }
        // The target's rules for traces are then meant for the built-in engine.
        (Driver::Scummvm(_), _) => None,
        (Driver::Command(_), _) => target.traces.files.as_deref(),
    }
}

impl Invocation {
    fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.to_owned(), value.into());
    }

    fn arg(&mut self, arg: impl Into<OsString>) {
        self.command.push(arg.into());
    }

    /// Adds `name=value`, in which a value may start with a dash.
    fn option(&mut self, name: &str, value: impl Into<OsString>) {
        self.arg([name.into(), value.into()].join("=".as_ref()));
    }
}
