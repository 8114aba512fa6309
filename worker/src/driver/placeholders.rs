//! `{engine}`, `{build}`, `{case}` and `{out}` in a target's settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Layout;

/// What each stands for in one case.
pub(super) struct Placeholders([(&'static str, PathBuf); 4]);

impl Placeholders {
    pub fn new(build: &Path, layout: &Layout, case: &str) -> Self {
        Self([
            ("{engine}", layout.engine.clone()),
            ("{build}", build.to_owned()),
            ("{case}", case.into()),
            ("{out}", layout.out()),
        ])
    }

    /// What is put in is not looked at again.
    pub fn fill(&self, mut text: &str) -> OsString {
        let mut filled = OsString::new();
        loop {
            // `${build}` is a variable of the shell that the command starts.
            let find = |name| {
                let mut places = text.match_indices(name).map(|(at, _)| at);
                places.find(|&at| name != "{build}" || !text[..at].ends_with('$'))
            };
            let places =
                (self.0.iter()).filter_map(|(name, value)| Some((find(*name)?, name.len(), value)));
            let Some((at, length, value)) = places.min() else {
                filled.push(text);
                return filled;
            };
            filled.push(&text[..at]);
            filled.push(value);
            text = &text[at + length..];
        }
    }
}
