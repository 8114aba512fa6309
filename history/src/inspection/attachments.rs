//! Asking workers for attachments, keeping them, and finding them again.

use framelab_judge::{moments, sprites};
use framelab_model::{
    Attachments, Blob, BuildKind, CaseKey, Digest, Driver, EngineState, FrameChange, Moment,
    Output, RunId, Verdict, WantedAttachments,
};
use rusqlite::Connection;

use super::Inspection;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::sql::{self, Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Error, Result, outputs, reports, runs};

/// Of a play's states that were taken one by one, the pages get so many.
const MAX_TAKEN: u32 = 50;

/// A settled change, and where to look at it.
struct Look {
    comparison_id: i64,
    /// The old and the new output.
    output_ids: [i64; 2],
    at: String,
    pictures: [Option<Digest>; 2],
    change: Option<FrameChange>,
}

/// The lines that explain an output's comparison, if a worker has looked.
pub(crate) fn words(
    db: &Connection,
    output_id: i64,
    comparison_id: i64,
) -> Result<Option<Vec<String>>> {
    let sql = "SELECT words FROM attachments WHERE (output_id, kind, subject) = (?, 'words', ?)";
    db.first(sql, (output_id, comparison_id.to_string()), |row| {
        row.json(0)
    })
}

/// The output of an attempt, or of the one that stands for the case.
fn output_id(db: &Connection, run: RunId, key: &CaseKey, attempt: Option<u32>) -> Result<i64> {
    let case = CaseRow::by_key(db, key)?;
    let sql = "SELECT output_id FROM results WHERE (run_id, case_id, attempt) = (?, ?, ?)";
    let found = match attempt {
        Some(attempt) => db.first(sql, (run.0, case.id, attempt), |row| row.get(0))?,
        None => VerdictRow::get(db, run, case.id)?.and_then(|row| row.output_id),
    };
    found.ok_or_else(|| Error::NotFound(format!("run {run} has no such result for {key}")))
}

fn sound_track(output: &Output) -> Option<Digest> {
    Some(output.recording().timeline?.sound?.kept)
}

fn sound_of(db: &Connection, track: Digest) -> Result<Option<Digest>> {
    let sql = "SELECT blob FROM attachments INDEXED BY attachments_of_sound WHERE kind = 'sound' AND subject = ?";
    db.first(sql, [track.to_string()], |row| row.digest(0))
}

/// None once it has been looked at, and while a further attempt is awaited.
fn look(db: &Connection, run: RunId, key: &CaseKey) -> Result<Option<Look>> {
    let case = CaseRow::by_key(db, key)?;
    let row = VerdictRow::get(db, run, case.id)?
        .filter(|row| matches!(row.verdict, Verdict::Changed | Verdict::Broken));
    let Some(VerdictRow {
        output_id: Some(new),
        comparison_id: Some(comparison_id),
        frames_baseline,
        baseline,
        ..
    }) = row
    else {
        return Ok(None);
    };
    let sql =
        "SELECT again != 0 FROM results WHERE (run_id, case_id) = (?, ?) ORDER BY attempt DESC";
    let is_open = db.first(sql, (run.0, case.id), |row| row.get(0))? == Some(true);
    let before = frames_baseline
        .or(baseline)
        .map(|run| VerdictRow::get(db, run, case.id))
        .transpose()?;
    let Some(old) = before
        .flatten()
        .and_then(|row| row.output_id)
        .filter(|_| !is_open)
    else {
        return Ok(None);
    };
    if words(db, new, comparison_id)?.is_some() {
        return Ok(None);
    }
    let comparison = reports::case_report(db, run, &case)?.comparison;
    let sides = [outputs::load(db, old)?, outputs::load(db, new)?];
    let (at, pictures, change) = match moments::first_lasting(&sides[0], &sides[1], &comparison) {
        Some(millis) => {
            let is_then = |it: &&FrameChange| {
                Moment::of_name(&it.frame).is_some_and(|at| at.millis == millis)
            };
            let pictures = sides.each_ref().map(|side| moments::shown_at(side, millis));
            (
                Moment::at(millis).to_string(),
                pictures,
                comparison.frame_changes.iter().rfind(is_then),
            )
        }
        None => match framelab_frames::telling_change(&comparison) {
            Some(change) => (change.frame.clone(), [change.old, change.new], Some(change)),
            None => return Ok(None),
        },
    };
    Ok(Some(Look {
        comparison_id,
        output_ids: [old, new],
        at,
        pictures,
        change: change.cloned(),
    }))
}

fn put(db: &Connection, output_id: i64, (kind, subject): (&str, &str), blob: Digest) -> Result<()> {
    let sql =
        "INSERT OR REPLACE INTO attachments (output_id, kind, subject, blob) VALUES (?, ?, ?, ?)";
    db.run(sql, (output_id, kind, subject, blob.as_bytes()))
        .map(drop)
}

impl Inspection<'_> {
    /// What the lab lacks of an attempt.
    pub fn wanted(&self, run: RunId, key: &CaseKey, attempt: u32) -> Result<WantedAttachments> {
        self.lab.read(|db| {
            let id = output_id(db, run, key, Some(attempt))?;
            let mut wanted = WantedAttachments::default();
            if let Some(track) = sound_track(&outputs::without_frames(db, id)?.0) {
                wanted.sound = sound_of(db, track)?.is_none_or(|it| !self.lab.blobs().contains(Blob::file(it)));
            }
            let spec = RunContext::new(self.lab, db, run)?.spec(&CaseRow::by_key(db, key)?)?;
            if matches!(spec.target.driver, Driver::Scummvm(_)) {
                let sql = "SELECT NOT EXISTS (SELECT 1 FROM attachments WHERE (output_id, kind, subject) = (?, 'states', ''))";
                wanted.all_states = runs::summary(db, run)?.build.kind == BuildKind::Builtin && db.value(sql, [id])?;
                if let Some(look) = look(db, run, key)? {
                    (wanted.at, wanted.pictures) = (Some(look.at), look.pictures.into());
                }
            }
            Ok(wanted)
        })
    }

    /// Whether a case starts a Director movie, and not a whole game or another engine.
    pub fn is_movie(&self, run: RunId, key: &CaseKey) -> Result<bool> {
        self.lab.read(|db| {
            let spec = RunContext::new(self.lab, db, run)?.spec(&CaseRow::by_key(db, key)?)?;
            let is_movie = |game: Option<&str>| game != Some(&key.case) && !key.case.ends_with(".lingo");
            Ok(spec.target.data.digest.is_some() && spec.target.sdl.is_none() && matches!(&spec.target.driver, Driver::Scummvm(it) if is_movie(it.game_id.as_deref())))
        })
    }

    /// Whether a change waits for a worker to look inside the build of the run `old`. That is of no
    /// use where the game or the settings have changed too, since the worker has only the new ones.
    pub(crate) fn awaits_look(&self, old: RunId, run: RunId, key: &CaseKey) -> Result<bool> {
        self.lab.read(|db| {
            let (context, case) = (
                RunContext::new(self.lab, db, run)?,
                CaseRow::by_key(db, key)?,
            );
            Ok(context.is_alike(old, &case)? && look(db, run, key)?.is_some())
        })
    }

    /// Keeps files that have been uploaded, and works out what the states say of the case's change.
    pub fn attach(&self, attachments: &Attachments) -> Result<()> {
        let Attachments {
            run, key, attempt, ..
        } = attachments;
        let subject = |states: Option<Digest>| {
            let states = states
                .map(|it| self.read_states(it))
                .transpose()?
                .unwrap_or_default();
            Ok::<_, Error>(
                states
                    .into_iter()
                    .next()
                    .and_then(|it| it.at)
                    .unwrap_or_default(),
            )
        };
        let subjects = [
            subject(attachments.old_states)?,
            subject(attachments.states)?,
        ];
        let look = self.lab.read(|db| look(db, *run, key))?;
        self.lab.write(|db| {
            let id = output_id(db, *run, key, Some(*attempt))?;
            let files = [attachments.sound, attachments.states, attachments.old_states];
            // Within the transaction, so that `gc` cannot take one between the check and the row.
            self.lab.fleet().expect_stored(files.into_iter().flatten().map(Blob::file), "an attachment")?;
            if let Some((sound, track)) = attachments.sound.zip(sound_track(&outputs::without_frames(db, id)?.0)) {
                db.run("DELETE FROM attachments INDEXED BY attachments_of_sound WHERE kind = 'sound' AND subject = ?", [track.to_string()])?;
                put(db, id, ("sound", &track.to_string()), sound)?;
            }
            // Attempts that agree need not have the very same output.
            let shown = look.as_ref().map(|it| it.output_ids[1]).filter(|_| !subjects[1].is_empty());
            let sides = [attachments.old_states.zip(look.as_ref().map(|it| it.output_ids[0])), attachments.states.zip(shown.or(Some(id)))];
            for (side, subject) in sides.into_iter().zip(&subjects) {
                side.map_or(Ok(()), |(states, id)| put(db, id, ("states", subject), states))?;
            }
            Ok(())
        })?;
        look.map_or(Ok(()), |look| self.explain(&look))
    }

    fn explain(&self, look: &Look) -> Result<()> {
        let [old, new] = look.output_ids.map(|id| self.states_of(id));
        let (old, new) = (old?, new?);
        let Some(new) = EngineState::find(&new, &look.at) else {
            return Ok(());
        };
        let words = sprites::explain(EngineState::find(&old, &look.at), new, look.change.as_ref());
        let sql = "INSERT OR REPLACE INTO attachments (output_id, kind, subject, words) VALUES (?, 'words', ?, ?)";
        let row = (
            look.output_ids[1],
            look.comparison_id.to_string(),
            sql::json(&words),
        );
        self.lab.write(|db| db.run(sql, row.clone()).map(drop))
    }

    fn read_states(&self, digest: Digest) -> Result<Vec<EngineState>> {
        let refusal = || {
            Error::Invalid(format!(
                "the file {digest} is no list of states of at most {} MiB",
                EngineState::MAX_BYTES >> 20
            ))
        };
        let mut room = vec![0; EngineState::MAX_BYTES];
        let length = match self
            .lab
            .blobs()
            .copy_to(Blob::file(digest), &mut &mut room[..])
        {
            Err(error @ (Error::NotFound(_) | Error::Damaged { .. })) => return Err(error),
            Err(error) if error.is_of_bucket() => return Err(error),
            copied => copied.map_err(|_| refusal())?,
        };
        serde_json::from_slice(&room[..length as usize]).map_err(|_| refusal())
    }

    fn states_of(&self, output_id: i64) -> Result<Vec<EngineState>> {
        let sql = "SELECT blob FROM attachments WHERE (output_id, kind) = (?, 'states') ORDER BY subject LIMIT ?";
        let files = self
            .lab
            .read(|db| db.all(sql, (output_id, MAX_TAKEN), |row| row.digest(0)))?;
        let mut states = Vec::new();
        for file in files {
            states.extend(self.read_states(file)?);
        }
        Ok(states)
    }

    /// All that are known of an attempt, or of the one that stands for the case. [`EngineState::find`] picks one.
    pub fn states(
        &self,
        run: RunId,
        key: &CaseKey,
        attempt: Option<u32>,
    ) -> Result<Vec<EngineState>> {
        self.states_of(self.lab.read(|db| output_id(db, run, key, attempt))?)
    }

    /// Keeps a state that someone has asked for with the result that stands for the case.
    pub fn keep_state(&self, run: RunId, key: &CaseKey, state: &EngineState) -> Result<()> {
        let Some(at) = &state.at else {
            return Ok(());
        };
        let file = self.lab.blobs().add(sql::json(&[state]).as_bytes())?;
        self.lab
            .write(|db| put(db, output_id(db, run, key, None)?, ("states", at), file))
    }

    /// The WAV file that goes with an output's sound track.
    pub fn sound(&self, output: &Output) -> Result<Option<Digest>> {
        sound_track(output).map_or(Ok(None), |track| self.lab.read(|db| sound_of(db, track)))
    }
}
