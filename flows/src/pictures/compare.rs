//! Comparing files, each pair of contents once: most frames of a movie repeat.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use framelab_frames::{
    DecodeError, FileCount, Picture, Unreadable, count_files, draw_difference, is_animated_png,
    measure,
};
use framelab_judge::threshold::is_changed;
use framelab_model::{Difference, Digest, Threshold};

use super::file::{self, FileError};
use super::listing::has_read_extension;

/// What is wanted of a changed pair besides its count. Either needs the whole pictures.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extras {
    pub measure: bool,
    pub draw: bool,
}

/// Two files, compared.
#[derive(Debug)]
pub(super) struct Compared {
    pub count: FileCount,
    pub is_changed: bool,
    pub difference: Option<Difference>,
    /// The difference as a PNG file.
    pub drawn: Option<Vec<u8>>,
}

type Answer = Result<Arc<Compared>, Unreadable>;

/// Compares pairs of files under one threshold, from any number of threads.
pub(super) struct Comparer {
    threshold: Threshold,
    extras: Extras,
    /// Without those that hold a drawing, which would fill the memory.
    answers: Mutex<HashMap<[Digest; 2], Answer>>,
}

impl Comparer {
    pub(super) fn new(threshold: Threshold, extras: Extras) -> Self {
        Self {
            threshold,
            extras,
            answers: Mutex::default(),
        }
    }

    pub(super) fn compare(&self, old: &Path, new: &Path) -> Result<Arc<Compared>, FileError> {
        let files = [file::read(old)?, file::read(new)?];
        let key = files.each_ref().map(Digest::of);
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let known = answers().get(&key).cloned();
        // Two threads may both work one out. Waiting instead could deadlock, since measuring
        // lets this thread take up other pairs.
        let answer = known.unwrap_or_else(|| {
            let answer = self.work_out(&files[0], &files[1]).map(Arc::new);
            if !answer
                .as_ref()
                .is_ok_and(|compared| compared.drawn.is_some())
            {
                answers().insert(key, answer.clone());
            }
            answer
        });
        answer.map_err(|unreadable| match unreadable {
            Unreadable::Old(cause) => FileError::new(old, cause),
            Unreadable::New(cause) => FileError::new(new, cause),
        })
    }

    /// Whether two files are byte for byte the same, in a form that is sound but not read.
    pub(super) fn are_equal_and_unread(old: &Path, new: &Path) -> bool {
        let (Ok(file), Ok(other)) = (file::read(old), file::read(new)) else {
            return false;
        };
        file == other
            && match Picture::decode(&file) {
                Err(DecodeError::Unsupported(_)) => true,
                Err(DecodeError::UnknownFormat) => !has_read_extension(new),
                _ => false,
            }
    }

    fn work_out(&self, old: &[u8], new: &[u8]) -> Result<Compared, Unreadable> {
        let count = count_files(old, new, &self.threshold)?;
        let is_changed = is_changed(
            &self.threshold,
            count.old_size,
            count.new_size,
            count.pixels,
        );
        if !is_changed && old != new {
            let animated = || {
                let cause = "it is animated, and only the first of its pictures can be compared";
                DecodeError::Unsupported(cause.to_owned())
            };
            if is_animated_png(old) {
                return Err(Unreadable::Old(animated()));
            }
            if is_animated_png(new) {
                return Err(Unreadable::New(animated()));
            }
        }
        let (mut difference, mut drawn) = (None, None);
        if is_changed && (self.extras.measure || self.extras.draw) {
            let old = Picture::decode(old).map_err(Unreadable::Old)?;
            let new = Picture::decode(new).map_err(Unreadable::New)?;
            difference = self
                .extras
                .measure
                .then(|| measure(&old, &new, &self.threshold));
            drawn = self
                .extras
                .draw
                .then(|| draw_difference(&old, &new, &self.threshold).to_png());
        }
        Ok(Compared {
            count,
            is_changed,
            difference,
            drawn,
        })
    }
}
