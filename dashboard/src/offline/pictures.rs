//! The pictures that show what happened to a case.

use std::collections::HashMap;

use framelab_frames::{Picture, draw_difference, visible_png};
use framelab_history::Lab;
use framelab_model::{
    Blob, CaseReport, Digest, FrameChange, ReferenceCheck, RunId, Target, Threshold,
};
use framelab_report::{count, describe, printable};
use serde::Serialize;

use super::OfflineError;
use super::folder::Folder;

/// Distinct changes of one case, the most visible first.
const MAX_STRIPS: usize = 4;

/// Pictures that are looked at side by side.
#[derive(Serialize)]
pub(super) struct Strip {
    caption: String,
    figures: Vec<Figure>,
}

#[derive(Serialize)]
struct Figure {
    label: &'static str,
    src: Option<String>,
    /// Why there is no picture.
    absent: &'static str,
}

pub(super) struct PictureWriter<'a> {
    pub lab: &'a Lab,
    pub run: RunId,
    pub targets: Vec<Target>,
    pub folder: &'a mut Folder,
}

impl PictureWriter<'_> {
    /// Its changed frames and failed references, or else its last picture.
    pub fn strips(&mut self, case: &CaseReport) -> Result<Vec<Strip>, OfflineError> {
        let mut strips = Vec::from_iter(self.clip(case)?);
        for check in case
            .references
            .iter()
            .filter(|it| !it.passed)
            .take(MAX_STRIPS)
        {
            strips.extend(self.reference(case, check)?);
        }
        for (change, frames) in distinct(&case.comparison.frame_changes)
            .into_iter()
            .take(MAX_STRIPS)
        {
            let mut caption = describe::frame_change(change);
            if let more @ 1.. = frames - 1 {
                caption += &format!(", and the same in {}", count(more, "other frame"));
            }
            let threshold = self.lab.threshold(self.run, &case.key())?;
            let pair = [change.old, change.new].map(|it| it.map(Blob::picture));
            strips.push(self.compare(caption, ["Before", "After"], pair, &threshold)?);
        }
        if let (true, Some(last)) = (strips.is_empty(), case.picture) {
            let figures = vec![self.figure("Last picture", Some(Blob::picture(last)))?];
            strips.push(Strip {
                caption: String::new(),
                figures,
            });
        }
        Ok(strips)
    }

    fn clip(&mut self, case: &CaseReport) -> Result<Option<Strip>, OfflineError> {
        let is_changed = case
            .comparison
            .play
            .as_ref()
            .is_some_and(|it| it.first_difference.is_some());
        let Some(baseline) = case.frames_baseline.filter(|_| is_changed) else {
            return Ok(None);
        };
        let (lab, key) = (self.lab, case.key());
        let shown = |run| {
            lab.attempts(run, &key)
                .ok()?
                .into_iter()
                .find(|it| it.shown)
                .map(|it| it.output)
        };
        let film = || {
            lab.inspection()
                .clip(&*shown(baseline)?, &*shown(self.run)?, &case.comparison)
        };
        let src = self.folder.file(
            Digest::of_json(&(baseline, self.run, &key, &case.comparison)),
            "png",
            film,
        )?;
        Ok(src.map(|src| Strip {
            caption: "the first lasting difference, with the second before it and the three after"
                .to_owned(),
            figures: vec![Figure {
                label: "Before, on the left, and after",
                src: Some(src),
                absent: "",
            }],
        }))
    }

    /// The address of a picture, or of a reference picture in whatever format it came.
    pub fn picture(&mut self, blob: Blob) -> Result<Option<String>, OfflineError> {
        let lab = self.lab;
        self.folder.file(blob.digest, "png", || {
            let bytes = lab.blobs().read(blob).ok()?;
            match framelab_frames::is_png(&bytes) {
                true => Some(visible_png(bytes)),
                false => Some(Picture::decode(&bytes).ok()?.visible().to_png()),
            }
        })
    }

    /// The address of a log. The mark tells a browser its encoding, which no header can here.
    pub fn log(&mut self, log: Digest) -> Result<Option<String>, OfflineError> {
        let text = || Some(format!("\u{feff}{}", self.lab.blobs().text(log).ok()?).into_bytes());
        self.folder.file(log, "txt", text)
    }

    fn reference(
        &mut self,
        case: &CaseReport,
        check: &ReferenceCheck,
    ) -> Result<Option<Strip>, OfflineError> {
        let target = self.targets.iter().filter(|it| it.id == case.target);
        let mut cases = target.flat_map(|target| target.cases.iter().map(move |it| (target, it)));
        let Some((target, planned)) = cases.find(|(_, it)| it.name == case.case) else {
            return Ok(None);
        };
        let found = planned.references.iter().find(|it| {
            it.picture.name == check.reference
                && (it.frame.is_none() || check.frame.is_none() || it.frame == check.frame)
        });
        let Some(reference) = found.cloned() else {
            return Ok(None);
        };
        let threshold = reference.threshold_under(
            target.threshold_of(planned),
            &self.lab.threshold(self.run, &case.key())?,
        );
        let attempts = self.lab.attempts(self.run, &case.key())?;
        let failed = attempts
            .iter()
            .filter(|it| it.output.references.contains(check));
        let drawn = failed
            .flat_map(|it| &it.output.frames)
            .find(|it| Some(&it.name) == check.frame.as_ref());
        let pair = [
            Some(Blob::file(reference.picture.digest)),
            drawn.map(|it| Blob::picture(it.kept)),
        ];
        let caption = format!("against {}", printable(&check.reference));
        self.compare(caption, ["Reference", "Drawn"], pair, &threshold)
            .map(Some)
    }

    fn compare(
        &mut self,
        caption: String,
        labels: [&'static str; 2],
        [old, new]: [Option<Blob>; 2],
        threshold: &Threshold,
    ) -> Result<Strip, OfflineError> {
        let mut figures = vec![self.figure(labels[0], old)?, self.figure(labels[1], new)?];
        if let (Some(old), Some(new)) = (old, new) {
            let decode = |blob| Picture::decode(&self.lab.blobs().read(blob).ok()?).ok();
            let draw = || Some(draw_difference(&decode(old)?, &decode(new)?, threshold).to_png());
            let src = self
                .folder
                .file(Digest::of_json(&(old, new, threshold)), "png", draw)?;
            figures.push(Figure {
                label: "Difference",
                src,
                absent: "It needs both pictures",
            });
        }
        Ok(Strip { caption, figures })
    }

    fn figure(&mut self, label: &'static str, blob: Option<Blob>) -> Result<Figure, OfflineError> {
        Ok(match blob {
            Some(blob) => Figure {
                label,
                src: self.picture(blob)?,
                absent: "The lab no longer has this picture",
            },
            None => Figure {
                label,
                src: None,
                absent: "No such frame",
            },
        })
    }
}

/// The first change for each pair of pictures, with the number of frames that share it. Pairs come
/// before lone pictures, and what stays in view before a flash.
fn distinct(changes: &[FrameChange]) -> Vec<(&FrameChange, usize)> {
    let mut places = HashMap::new();
    let mut found = Vec::new();
    for change in changes {
        let at = *places
            .entry((change.old, change.new))
            .or_insert(found.len());
        if at == found.len() {
            found.push((change, 0));
        }
        found[at].1 += 1;
    }
    let weight = |&(change, frames): &(&FrameChange, usize)| match change.old.and(change.new) {
        Some(_) => change.visibility * frames as f32,
        None => -1.0,
    };
    found.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    found
}
