//! Recording what a person does, and checking that it replays.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use framelab_input::{Line, MAX_MILLIS, Script};
use framelab_model::{Digest, Moment, Playthrough};
use framelab_worker::LocalBuild;
use framelab_worker::playthrough::{PlaySetup, Reported};
use tokio_util::sync::CancellationToken;

use super::engine::{Next, play};
use super::window::Window;
use crate::probe::Subject;
use crate::targets::Selection;
use crate::{Context, Engine, Error, Refusal, Result};

/// What to record, and where.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RecordRequest {
    /// An SDL engine.
    pub engine: Engine,
    /// One case. Its own input and duration play no part.
    pub selection: Selection,
    /// The script to write.
    pub out: PathBuf,
    /// When to finish, if the player has not.
    pub millis: Option<u32>,
}

/// A script that has been written.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recording {
    /// How long the play lasted.
    pub millis: u32,
    /// Of input.
    pub lines: usize,
    /// How many the player saw.
    pub pictures: usize,
    /// When the replay first showed another picture, if it did.
    pub first_difference: Option<u32>,
}

/// Each picture with its time.
type Pictures = Vec<(u32, Digest)>;

impl RecordRequest {
    /// With no end set.
    pub fn new(engine: Engine, selection: Selection, out: PathBuf) -> Self {
        Self {
            engine,
            selection,
            out,
            millis: None,
        }
    }

    /// Opens a window, and returns when the script is written and has been replayed.
    pub async fn record(self, context: &Context) -> Result<Recording> {
        let build = self.engine.resolve(&context.cache)?;
        let mut prepared = self.selection.prepare(Some(&build), context)?;
        let cases = prepared
            .targets
            .iter()
            .map(|it| it.target.cases.len())
            .sum();
        let Some(mut target) = prepared
            .targets
            .pop()
            .map(|it| it.target)
            .filter(|_| cases == 1)
        else {
            return Err(Refusal::SeveralCases { cases }.into());
        };
        let mut settings = Playthrough::lasting(self.millis.unwrap_or(MAX_MILLIS).max(1));
        settings.keeps_flags = target.cases[0]
            .play
            .as_ref()
            .is_some_and(|it| it.keeps_flags);
        let setup =
            PlaySetup::new(&settings, None, &target, build.build.kind).map_err(Error::input)?;
        if setup.is_builtin() {
            return Err(Refusal::RecordOnBuiltin.into());
        }
        (target.cases[0].play, target.sdl) = (Some(settings), None);
        let subject = Subject {
            folder: prepared.folders.remove(&target.id),
            target,
        };
        let stop = context.stop_token()?;
        let record = move || self.play_and_replay((&subject, &build), setup, &stop);
        tokio::task::spawn_blocking(record)
            .await
            .map_err(Error::system)?
    }

    fn play_and_replay(
        &self,
        case: (&Subject, &LocalBuild),
        mut setup: PlaySetup,
        stop: &CancellationToken,
    ) -> Result<Recording> {
        let unwritable =
            |error| Error::input(error).context(format!("cannot write {}", self.out.display()));
        let mut window = Window::open(&format!("framelab record: {}", case.0.key().case))?;
        self.out
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(unwritable)?;
        let mut file = File::create_new(&self.out).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Refusal::FileExists {
                file: self.out.clone(),
            }
            .into(),
            _ => unwritable(error),
        })?;
        let (mut script, mut seen, mut end) = (Script::default(), Pictures::new(), 0);
        setup.is_live = true;
        let played = play(case, &setup, stop, |millis, reported| {
            if !matches!(reported, Reported::Sound(..)) {
                end = millis;
            }
            match reported {
                Reported::Picture(picture) => {
                    seen.push((millis, picture.digest()));
                    window.show(picture);
                }
                Reported::Pause => {
                    let Some(commands) = window.wait_until(millis) else {
                        return Ok(Next::Stop);
                    };
                    let mut answer = Script::default();
                    answer
                        .lines
                        .extend(commands.into_iter().map(|it| Line::at(millis, it)));
                    // Line by line, so that nothing is lost however the play ends.
                    file.write_all(answer.to_string().as_bytes())
                        .map_err(unwritable)?;
                    script.lines.extend(answer.lines.clone());
                    return Ok(Next::Answer(answer));
                }
                _ => {}
            }
            Ok(Next::GoOn)
        });
        drop(window);
        if played.is_err() && script.lines.is_empty() {
            let _ = std::fs::remove_file(&self.out);
        }
        // An engine that quit did so in its last millisecond, or before the next pause.
        let millis = if played? { end + 1 } else { end.max(1) };
        writeln!(file, "# duration = \"{}\"", Moment::at(millis)).map_err(unwritable)?;

        let (lines, mut again) = (script.lines.len(), Pictures::new());
        (setup.is_live, setup.millis, setup.script) = (false, millis, script);
        play(
            case,
            &setup,
            &CancellationToken::new(),
            |millis, reported| {
                if let Reported::Picture(picture) = reported {
                    again.push((millis, picture.digest()));
                }
                Ok(Next::GoOn)
            },
        )?;
        seen.retain(|(at, _)| *at < millis);
        let shared = seen
            .iter()
            .zip(&again)
            .take_while(|(one, other)| one == other)
            .count();
        let rest = [&seen, &again].into_iter().filter_map(|it| it.get(shared));
        Ok(Recording {
            millis,
            lines,
            pictures: seen.len(),
            first_difference: rest.map(|(at, _)| *at).min(),
        })
    }
}
