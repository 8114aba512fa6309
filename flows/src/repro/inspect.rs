//! A stored case's engine, looked into at a moment.

use std::collections::HashMap;

use framelab_frames::Picture;
use framelab_judge::moments::shown_at;
use framelab_model::{Blob, EngineState, LabLink, Moment};
use framelab_worker::{Places, Question, Trials};

use super::{Repro, Source};
use crate::{Context, Error, Refusal, Result, Shortfall};

impl Repro {
    /// Replays the case, and gives the state at a time of a playthrough or at a frame of any other
    /// case. A lab on this machine keeps it for the case's page, if the build is the result's own.
    pub async fn inspect(self, at: &str, context: &Context) -> Result<EngineState> {
        let (at, picture) = self.find(at.trim())?;
        let is_own_build = self.build.is(&self.stored.recipe.build);
        let picture = match picture.filter(|_| is_own_build || self.setup.is_none()) {
            Some(digest) => self.picture(Blob::picture(digest)).await?,
            None => None,
        };
        let mut target = self.subject.target.clone();
        target.cases[0].threshold = Some(self.stored.recipe.threshold.clone());
        let folder = self.subject.folder_on(&self.build);
        let places = Places {
            build_root: self.build.root.clone(),
            folders: HashMap::from_iter(folder.map(|it| (target.id.clone(), it))),
        };
        let stop = context.stop_token()?;
        let trials = Trials::new(
            &self.build.build,
            std::slice::from_ref(&target),
            &places,
            &context.options,
            stop.clone(),
        )?;
        let (script, name) = (
            self.setup.clone().map(|it| it.script).unwrap_or_default(),
            at.clone(),
        );
        let ask = move || {
            let question = Question::new(&name, picture.as_ref(), &script);
            trials.inspect(&mut trials.slot(0), (&target, &target.cases[0]), question)
        };
        let states = tokio::task::spawn_blocking(ask)
            .await
            .map_err(Error::system)??;
        if stop.is_cancelled() {
            return Err(Shortfall::Stopped.into());
        }
        let lacking = |why: &str| {
            Err(Shortfall::NoState {
                why: why.to_owned(),
            }
            .into())
        };
        let state = match EngineState::find(&states, &at) {
            None if states.is_empty() => {
                return lacking(
                    "only the built-in engine and ScummVM's Director give one; others have their traces",
                );
            }
            None => return lacking("the engine had drawn nothing by then"),
            Some(EngineState {
                problem: Some(why), ..
            }) => return lacking(why),
            Some(state) => state.clone(),
        };
        if let (Source::Here(lab, run), true) = (&self.stored.source, is_own_build) {
            lab.inspection()
                .keep_state(*run, &self.subject.key(), &state)?;
        }
        Ok(state)
    }

    /// The name of what was asked for, and the picture that the result has there.
    fn find(&self, at: &str) -> Result<(String, Option<framelab_model::Digest>)> {
        let output = self.stored.recipe.output.as_ref();
        let Some(setup) = &self.setup else {
            let frames = output.map_or(&[][..], |it| &it.frames);
            return match frames.iter().find(|frame| frame.name == at) {
                Some(frame) => Ok((frame.name.clone(), Some(frame.kept))),
                None => Err(Refusal::NoSuchFrame {
                    at: at.to_owned(),
                    frames: frames.len(),
                }
                .into()),
            };
        };
        let millis = crate::movie::time(at).map_err(|_| Refusal::NotATime { at: at.to_owned() })?;
        let end = output
            .and_then(|it| it.play_report())
            .map_or(setup.millis, |it| it.millis);
        if millis > end {
            return Err(Refusal::PastTheEnd {
                end: Moment::roughly(end),
            }
            .into());
        }
        Ok((
            Moment::at(millis).to_string(),
            output.and_then(|it| shown_at(it, millis)),
        ))
    }

    async fn picture(&self, blob: Blob) -> Result<Option<Picture>> {
        let file = tempfile::NamedTempFile::new().map_err(Error::system)?;
        match &self.stored.source {
            Source::Here(lab, _) => lab.fetch(blob, file.path()).await?,
            Source::Server(_, server) => server.fetch(blob, file.path()).await?,
        }
        Ok(Picture::decode(&std::fs::read(file.path()).map_err(Error::system)?).ok())
    }
}
