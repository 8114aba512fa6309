//! From a case's settings and script to what the library, or the built-in engine, is given.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use framelab_input::{Key, Place, Script, ScriptError, Step, monkey};
use framelab_model::{BuildKind, Case, Driver, Playthrough, Target};
use framelab_preload::protocol::{self, Action, Plan, Status};

use crate::{Invocation, Layout};

const LIBRARY_FILE: &str = "libframelab-preload.so";

/// An input script that cannot be read, or that the engine cannot be given.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the input script {name} cannot be played: {cause}")]
#[non_exhaustive]
pub struct UnplayableScript {
    pub name: String,
    pub cause: ScriptError,
}

/// All that decides how one engine is played.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlaySetup {
    pub millis: u32,
    /// With the monkey's lines.
    pub script: Script,
    /// Whether the library pauses for a person to watch and play.
    pub is_live: bool,
    is_builtin: bool,
    is_page: bool,
}

impl PlaySetup {
    /// `script` is the name and content of the case's input script, if it has one.
    pub fn new(
        play: &Playthrough,
        script: Option<(&str, &[u8])>,
        target: &Target,
        kind: BuildKind,
    ) -> Result<Self, UnplayableScript> {
        let is_builtin = kind == BuildKind::Builtin && matches!(target.driver, Driver::Scummvm(_));
        let (name, bytes) = script.unwrap_or_default();
        let refuse = |cause| UnplayableScript {
            name: name.to_owned(),
            cause,
        };
        let mut script = Script::parse(bytes).map_err(refuse)?;
        if let Some(line) = script
            .lines
            .iter()
            .find(|it| !is_builtin && it.when.millis().is_none())
        {
            return Err(refuse(line.error(
                "only the built-in engine counts frames; give a time, such as 2s",
            )));
        }
        if let Some(seed) = play.monkey {
            script.lines.extend(monkey(seed, script.end(), play.millis));
        }
        Ok(Self {
            millis: play.millis,
            script,
            is_live: false,
            is_builtin,
            is_page: target.browser.is_some(),
        })
    }

    /// The folder of the files through which the lab and the library talk.
    pub fn folder(layout: &Layout) -> PathBuf {
        layout.scratch.join("play")
    }

    /// Where the built-in engine finds its script.
    pub(crate) fn script_file(layout: &Layout) -> PathBuf {
        Self::folder(layout).join("input")
    }

    /// Whether the built-in engine plays it, and not the library.
    pub const fn is_builtin(&self) -> bool {
        self.is_builtin
    }

    /// Whether a browser plays it.
    pub const fn is_page(&self) -> bool {
        self.is_page
    }

    /// Adds the files and the environment that have a command played.
    pub fn apply(&self, run: &mut Invocation, layout: &Layout) {
        let folder = Self::folder(layout);
        run.folders.push(folder.clone());
        run.env
            .insert(protocol::FOLDER_VARIABLE.into(), folder.clone().into());
        run.files.push((
            folder.join(protocol::STATUS_FILE),
            vec![0; Status::FILE_BYTES],
        ));
        if self.is_builtin {
            return run.files.push((
                Self::script_file(layout),
                self.script.to_string().into_bytes(),
            ));
        }
        let mut plan = Plan::default();
        (plan.millis, plan.is_live, plan.actions) =
            (self.millis, self.is_live, actions(&self.script));
        run.files
            .push((folder.join(protocol::PLAN_FILE), plan.to_bytes()));
        if self.is_page {
            return;
        }
        run.files.push((
            folder.join(LIBRARY_FILE),
            framelab_preload::LIBRARY.to_vec(),
        ));
        // AddressSanitizer wants to be the first library, and works without.
        let lists = [
            ("LD_PRELOAD", folder.join(LIBRARY_FILE).into()),
            ("ASAN_OPTIONS", "verify_asan_link_order=0".into()),
        ];
        for (name, ours) in lists {
            let list: Vec<OsString> = [ours].into_iter().chain(run.env.remove(name)).collect();
            run.env.insert(name.into(), list.join(":".as_ref()));
        }
    }
}

/// The script that lies beside a movie, as its name and its path. `data` is the target's folder.
pub fn own_script(target: &Target, case: &Case, data: &Path) -> Option<(String, PathBuf)> {
    let name = format!("{}.input", case.file.as_ref().unwrap_or(&case.name));
    let path = data.join(&name);
    (matches!(target.driver, Driver::Scummvm(_)) && path.is_file()).then_some((name, path))
}

/// What the library does for a script's lines that have a time.
pub(super) fn actions(script: &Script) -> Vec<(u32, Action)> {
    let steps = script
        .steps()
        .into_iter()
        .filter_map(|(when, step)| Some((when.millis()?, step)));
    steps
        .flat_map(|(millis, step)| of_step(step).into_iter().map(move |it| (millis, it)))
        .collect()
}

fn of_step(step: Step) -> Vec<Action> {
    const { assert!(Place::WHOLE == protocol::SHARES) };
    let to = |place| match place {
        Place::Shares(x, y) => Action::MoveInShares(x, y),
        other => {
            let (x, y) = Place::pixels(other, (0, 0));
            Action::Move(x, y)
        }
    };
    let key = |key: Key, is_down| Action::Key(key.scancode(), key.keycode(), is_down);
    match step {
        Step::Move(place) => vec![to(place)],
        Step::Button(button, is_down, place) => {
            vec![to(place), Action::Button(button as u8, is_down)]
        }
        Step::Wheel(steps) => vec![Action::Wheel(steps)],
        Step::Typing(character, is_down) => {
            let keys = Key::typing(character)
                .into_iter()
                .flat_map(|(it, is_shifted)| {
                    is_shifted.then_some(Key::SHIFT).into_iter().chain([it])
                });
            let mut actions: Vec<_> = keys.map(|it| key(it, is_down)).collect();
            match is_down {
                true => {
                    actions.extend((!character.is_control()).then_some(Action::Text(character)))
                }
                false => actions.reverse(),
            }
            actions
        }
        Step::Text(character) => vec![Action::Text(character)],
        Step::Key(it, is_down) => vec![key(it, is_down)],
        Step::Pad(button, is_down) => vec![Action::PadButton(button, is_down)],
        Step::Axis(axis, percent) => vec![Action::PadAxis(
            axis,
            (i32::from(percent) * i32::from(i16::MAX) / 100) as i16,
        )],
        other => unreachable!("this version's scripts have no {other:?}"),
    }
}
