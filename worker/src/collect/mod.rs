//! Turns what an engine left into a result: frames against their baseline and references, traces,
//! and the log with its checks.

mod pictures;
mod playthrough;
mod traces;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use framelab_judge::log::{RawLog, Reading, Surroundings};
use framelab_judge::outcome::{self, Exit, Play};
use framelab_judge::replay::SILENT_AT_STOP;
use framelab_model::{Assignment, Blob, BlobKind, Digest, Ending, LinkError, Outcome, Output};
use framelab_sound::Listening;
pub(crate) use pictures::{Similarity, similarity};
use rustix::fs::{Mode, OFlags};

use crate::driver::{Found, Player};
use crate::error::WorkError;
use crate::playthrough::{Recorded, Spool};
use crate::rules::Rules;
use crate::store::Store;
use crate::supervisor::Stop;

/// A play that has ended.
pub(crate) struct Played<'a> {
    pub player: Player<'a>,
    pub rules: &'a Rules,
    pub assignment: &'a Assignment,
    pub ended: Ending,
    pub exit: Exit,
    pub set_up_failed: bool,
    pub stop: Option<Stop>,
    pub log: RawLog<'a>,
    pub surroundings: Surroundings,
    pub out: &'a Path,
}

impl Played<'_> {
    /// Whether the engine had no more lines to replay and no more errors after its last frame, so
    /// that a later stop would have given the same ones.
    fn fell_silent(&self, until_then: &Reading) -> bool {
        match self.stop.as_ref().map(|stop| stop.printed_after.as_deref()) {
            None | Some(Some([])) => true,
            Some(None) => false,
            Some(Some(after)) => {
                let bytes = &[self.log.bytes, after].concat();
                let all = self
                    .rules
                    .checks
                    .read(RawLog { bytes, ..self.log }, &self.surroundings);
                (&all.replay, &all.errors) == (&until_then.replay, &until_then.errors)
            }
        }
    }

    /// Whether the engine wrote nothing to a file after its last frame.
    fn left_alone(&self, path: &Path) -> bool {
        let written = std::fs::symlink_metadata(path).and_then(|file| file.modified());
        self.stop
            .as_ref()
            .is_none_or(|stop| written.is_ok_and(|time| time < stop.at))
    }
}

/// An output, with the content of the blobs that it may add to the lab.
pub(crate) struct CollectedOutput {
    pub output: Output,
    /// The files stay in their slot until the next case.
    pictures: HashMap<Digest, PathBuf>,
    /// In place of those, for a playthrough.
    spool: Option<Spool>,
    pub listening: Option<Listening>,
    texts: HashMap<Digest, String>,
    /// What the lab itself found wrong.
    faults: Vec<String>,
}

impl CollectedOutput {
    /// The output of a case that did not run.
    pub fn nothing(outcome: Outcome, detail: String) -> Self {
        let mut collected = Self::empty(outcome);
        collected.output.detail = Some(detail);
        collected
    }

    /// Checks a play. Unless it is a playthrough, `find_frames` is called, with the masked log.
    pub fn gather(
        played: &Played<'_>,
        mut recorded: Option<Recorded>,
        store: &Store,
        find_frames: impl FnOnce(&str) -> Vec<Found>,
    ) -> Result<Self, WorkError> {
        let Played { player, rules, .. } = played;
        let log = rules.checks.read(played.log, &played.surroundings);
        let mut found = match &mut recorded {
            Some(recorded) => std::mem::take(&mut recorded.for_references),
            None => find_frames(&log.masked),
        };
        let drew = recorded
            .as_ref()
            .map_or(!found.is_empty(), |it| !it.frames.is_empty());
        let hang = recorded.as_mut().and_then(|it| it.hang.take());
        let mut ended = played.ended;
        let most_frames = player.target.limits.frames as usize;
        if found.len() > most_frames {
            found.truncate(most_frames);
            if matches!(ended, Ending::Engine | Ending::FrameLimit) {
                ended = Ending::OutputCap;
            }
        }
        let mut play = Play {
            ended,
            exit: played.exit,
            set_up_failed: played.set_up_failed,
            exit_codes: &player.exit_codes(),
            log: &log,
            lacks: player.lacks(&log, drew),
            has_faults: false,
        };
        // A play that broke off leaves half-written files and fails its checks as a matter of course.
        let is_checked = outcome::decide(&play).outcome <= Outcome::Failed;

        let mut collected = Self::empty(Outcome::Ok);
        if recorded.is_none() {
            collected.add_frames(&found, played.assignment, store)?;
        }
        collected.add_traces(played, store)?;
        if let Some(recorded) = recorded {
            collected.add_playthrough(recorded, played.assignment, store)?;
        }
        if is_checked {
            collected.check_references(played, &found, store)?;
            collected.check_expected(played, &log, store)?;
        } else {
            collected.faults.clear();
        }
        play.has_faults = !collected.faults.is_empty();
        let ruling = outcome::decide(&play);
        collected.faults.extend(ruling.error);

        let log_tail = if ruling.outcome > Outcome::Failed {
            log.tail()
        } else {
            Vec::new()
        };
        let fell_silent = ended == Ending::FrameLimit && played.fell_silent(&log);
        let Reading {
            masked,
            mut replay,
            mut errors,
            mismatches,
            tests,
            ..
        } = log;
        errors.append(&mut collected.faults);
        if fell_silent {
            replay += &format!("{SILENT_AT_STOP}\n");
        }
        collected.output = Output {
            outcome: ruling.outcome,
            ended,
            complete: ruling.complete,
            detail: hang
                .filter(|_| ruling.outcome == Outcome::TimedOut)
                .or(ruling.detail),
            log: Some(collected.add_text(masked)),
            replay: (!replay.is_empty()).then(|| collected.add_text(replay)),
            errors,
            log_tail,
            mismatches,
            tests,
            ..collected.output
        };
        Ok(collected)
    }

    /// The output's blobs that the lab may lack, each after any that it rests on.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut blobs = self.output.blobs();
        if let Some(spool) = &self.spool {
            blobs.retain(|blob| blob.kind != BlobKind::Picture);
            blobs.extend(spool.order.iter().copied().map(Blob::picture));
        }
        blobs
    }

    /// The bytes under which one of the output's blobs is stored.
    pub fn content(&self, blob: Blob) -> Result<Vec<u8>, WorkError> {
        if let Some(packed) = self.spool.as_ref().and_then(|it| it.read(blob.digest)) {
            return packed;
        }
        match (
            self.texts.get(&blob.digest),
            self.pictures.get(&blob.digest),
        ) {
            (Some(text), _) => Ok(text.clone().into_bytes()),
            (None, Some(path)) => pictures::as_png(path),
            (None, None) => Err(LinkError::Failed(format!(
                "the lab wants {blob}, which was not offered"
            ))
            .into()),
        }
    }

    /// One of the output's texts.
    pub fn text(&self, digest: Digest) -> &str {
        self.texts.get(&digest).map_or("", String::as_str)
    }

    fn empty(outcome: Outcome) -> Self {
        Self {
            output: Output::bare(outcome),
            pictures: HashMap::new(),
            spool: None,
            listening: None,
            texts: HashMap::new(),
            faults: Vec::new(),
        }
    }

    fn add_text(&mut self, text: String) -> Digest {
        let digest = Digest::of(&text);
        self.texts.insert(digest, text);
        digest
    }

    fn fault(&mut self, what: std::fmt::Arguments<'_>) {
        self.faults.push(format!("framelab: {what}"));
    }

    fn check_expected(
        &mut self,
        played: &Played<'_>,
        log: &Reading,
        store: &Store,
    ) -> Result<(), WorkError> {
        let Some(file) = &played.player.case.expected else {
            return Ok(());
        };
        let expected = store.read(Blob::file(file.digest))?;
        let may_go_on = played.ended == Ending::FrameLimit;
        self.output.unexpected =
            played
                .rules
                .checks
                .unexpected(&expected, &log.replay, may_go_on, &played.surroundings);
        if self.output.unexpected.is_some() {
            self.fault(format_args!("the output is not that of {}", file.name));
        }
        Ok(())
    }
}

/// Reads an engine's file, unless it is too large, or a link or a pipe in a file's place.
pub(crate) fn read_plain(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let not_plain = || io::Error::other("it is not a plain file");
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = match rustix::fs::open(path, flags, Mode::empty()) {
        Err(rustix::io::Errno::LOOP) => return Err(not_plain()),
        opened => File::from(opened?),
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(not_plain());
    }
    if metadata.len() > most {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB",
            most >> 20
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
