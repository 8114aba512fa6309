//! Playthroughs, and the frame that a movie starts at.

use framelab_input::{Line, Script};
use framelab_model::{BrowserOptions, Case, Driver, Playthrough, Target};

use super::Resolver;
use crate::cases::Contents;
use crate::declared::{PlayRule, Written};
use crate::mistake::MistakeKind;
use crate::source::read_small;

/// With so many, a result still fits what a server takes.
const PLAY_FRAMES: u32 = 150_000;

impl Resolver<'_> {
    pub(super) fn set_play(
        &mut self,
        case: &mut Case,
        rule: Option<Written<Option<PlayRule>>>,
        will_run: bool,
    ) {
        let Some(Written {
            value: Some(rule),
            span,
        }) = rule
        else {
            return;
        };
        let mut play = Playthrough::lasting(rule.millis);
        (play.monkey, play.keeps_flags) = (rule.monkey, self.declared.plays_with_flags);
        if let Some(file) = rule.input.filter(|_| will_run) {
            play.input = self.attach("input", &file, &case.name, &span);
        }
        if let (Some(input), Some((_, path))) = (&play.input, self.attachments.last())
            && let Ok(bytes) = read_small(path)
        {
            let is_late = |line: &Line| line.when.millis() >= Some(rule.millis);
            let mistake = match Script::parse(&bytes) {
                Err(error) => Some((format!("cannot be read: {error}"), "correct that line")),
                Ok(script) if !script.lines.is_empty() && script.lines.iter().all(is_late) => {
                    Some((
                        "starts after the play has ended".to_owned(),
                        "raise `duration`",
                    ))
                }
                Ok(_) => None,
            };
            if let Some((what, mend)) = mistake {
                self.note(
                    MistakeKind::Invalid,
                    &span,
                    format!("the input script {:?} {what}", input.name),
                    mend,
                );
            }
        }
        // Unless it is told otherwise, the lab waits for a play that is no faster than real time.
        if self.declared.default_timeout && case.timeout_ms.is_none() {
            case.timeout_ms = Some(self.declared.target.limits.timeout_ms + u64::from(rule.millis));
        }
        case.play = Some(play);
    }

    /// For when all its cases are known.
    pub(super) fn fit_to_plays(&mut self, target: &mut Target) {
        let has_plays = target.cases.iter().any(|case| case.play.is_some());
        if has_plays && self.declared.default_frames {
            target.limits.frames = PLAY_FRAMES;
        }
        let is_unplayable = |case: &&Case| {
            case.play
                .as_ref()
                .is_none_or(|it| it.millis > BrowserOptions::MAX_MILLIS)
        };
        if let Some(case) = target
            .cases
            .iter()
            .find(is_unplayable)
            .filter(|_| target.browser.is_some())
        {
            let message = format!(
                "the case {:?} is a page, so it must be a playthrough of at most an hour",
                case.name
            );
            self.note(
                MistakeKind::Invalid,
                &self.declared.path.span,
                message,
                r#"set play = { duration = "30s" }"#,
            );
        }
        let is_idle = |case: &&Case| {
            let added =
                target.threshold_of(case).time_masks.len() > target.threshold.time_masks.len();
            case.play.is_none() && (added || !has_plays && !target.threshold.time_masks.is_empty())
        };
        if let Some(case) = target.cases.iter().find(is_idle) {
            let message = format!(
                "the case {:?} has a mask in time, and is no playthrough",
                case.name
            );
            self.note(
                MistakeKind::Invalid,
                &self.declared.path.span,
                message,
                "add `play`, or remove the mask",
            );
        }
    }

    /// Whether a case starts a game from its beginning, and so names no file.
    pub(super) fn is_whole_game(&self, case: &str) -> bool {
        let declared = self.declared;
        let rules = declared
            .rules
            .iter()
            .filter(|(names, _)| names.value.matches(case));
        let mut plays =
            std::iter::once(&declared.checks).chain(rules.map(|(_, rule)| &rule.checks));
        let is_played =
            plays.any(|checks| checks.play.as_ref().is_some_and(|it| it.value.is_some()));
        is_played
            && matches!(&declared.target.driver, Driver::Scummvm(it) if it.game_id.as_deref() == Some(case))
    }

    /// The movie and the frame of a case such as `INTRO.DIR@5`, unless a movie has that very name.
    pub(super) fn start_of<'a>(
        &self,
        case: &'a str,
        contents: Option<&'a Contents>,
    ) -> Option<(&'a str, u32)> {
        let (movie, frame) = case.rsplit_once('@')?;
        let frame = frame
            .parse()
            .ok()
            .filter(|&number| number > 0 && !frame.starts_with('+'))?;
        let is_own_name = contents.is_some_and(|it| it.has_movie(case));
        let stored = contents.and_then(|it| it.stored(movie));
        (self.plays_movies() && !is_own_name).then_some((stored.unwrap_or(movie), frame))
    }
}
