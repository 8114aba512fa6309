//! What a comparison of pictures found, as data and as text.

use framelab_model::{Cause, Rect, Size};
use framelab_report::printable;
use serde::Serialize;

/// Further files that were passed over are only counted, except in JSON.
const MAX_NAMED: usize = 20;

/// Every pair that was compared, and the files that were not.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Differences {
    pub(super) pairs: Vec<Row>,
    /// Pictures that could not be compared, each with the reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// Files that are no pictures, or that are identical in a form that is not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<String>,
    #[serde(skip)]
    pub(super) are_folders: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Same,
    Pixels,
    Resized,
    Added,
    Missing,
}

#[derive(Debug, Serialize)]
pub(super) struct Row {
    pub name: String,
    pub kind: Kind,
    pub pixels: u64,
    #[serde(flatten)]
    pub sizes: Option<Sizes>,
    #[serde(flatten)]
    pub explained: Option<Explained>,
}

#[derive(Debug, Serialize)]
pub(super) struct Sizes {
    pub old_size: Size,
    pub new_size: Size,
}

#[derive(Debug, Serialize)]
pub(super) struct Explained {
    pub visibility: f32,
    pub regions: Vec<Rect>,
    pub cause: Option<Cause>,
}

impl Differences {
    /// The errors, and the first few files that were passed over.
    pub fn notes(&self) -> Vec<String> {
        [self.errors.clone(), name_some(&self.passed_over)].concat()
    }

    /// How many pairs differ, with added and missing pictures.
    pub fn changed(&self) -> usize {
        self.pairs
            .iter()
            .filter(|row| row.kind != Kind::Same)
            .count()
    }

    /// Lines for people. Of folders, only the pairs that differ are listed.
    pub fn text(&self) -> String {
        let shown = self
            .pairs
            .iter()
            .filter(|row| row.kind != Kind::Same || !self.are_folders);
        let mut text: String = shown
            .map(|row| format!("{}: {}\n", printable(&row.name), row.words()))
            .collect();
        if self.are_folders {
            text += &format!(
                "{} changed, {} the same",
                self.changed(),
                self.pairs.len() - self.changed()
            );
            if !self.errors.is_empty() {
                text += &format!(", {} not compared", self.errors.len());
            }
            text.push('\n');
        }
        text
    }
}

impl Row {
    fn words(&self) -> String {
        let differ = match self.pixels {
            1 => "1 pixel differs".to_owned(),
            pixels => format!("{pixels} pixels differ"),
        };
        if let Some(Sizes {
            old_size: old,
            new_size: new,
        }) = self.sizes
        {
            return format!(
                "resized from {}×{} to {}×{}",
                old.width, old.height, new.width, new.height
            );
        }
        match (self.kind, &self.explained) {
            (Kind::Added, _) => "added".to_owned(),
            (Kind::Missing, _) => "missing".to_owned(),
            (Kind::Same, _) if self.pixels == 0 => "same".to_owned(),
            (Kind::Same, _) => format!("same ({differ}, within the threshold)"),
            (_, None) => differ,
            (
                _,
                Some(Explained {
                    visibility,
                    regions,
                    cause,
                }),
            ) => {
                let largest = regions.first().map(
                    |Rect {
                         x,
                         y,
                         width,
                         height,
                     }| format!(", largest region {width}×{height} at {x},{y}"),
                );
                let cause = cause
                    .as_ref()
                    .map(|cause| format!(". {}", framelab_frames::describe(cause)));
                format!(
                    "{differ}, visibility {visibility:.2}{}{}",
                    largest.unwrap_or_default(),
                    cause.unwrap_or_default()
                )
            }
        }
    }
}

pub(super) fn name_some(passed_over: &[String]) -> Vec<String> {
    let named = passed_over.iter().take(MAX_NAMED);
    let more = passed_over.len().saturating_sub(MAX_NAMED);
    named
        .map(|file| format!("passed over {file}"))
        .chain((more > 0).then(|| format!("passed over {more} more, which --json names")))
        .collect()
}
