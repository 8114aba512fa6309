//! A reference that is no picture must be found before a run, where it would look like a fault
//! of the engine.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use framelab_frames::Picture;
use framelab_targets::{Mistake, MistakeKind, Registered};
use rayon::prelude::*;

/// A mistake for each of a target's reference pictures that cannot be decoded.
pub(super) fn check(registered: &Registered) -> Vec<Mistake> {
    let references = registered
        .target
        .cases
        .iter()
        .flat_map(|case| &case.references);
    let pictures: HashSet<_> = references.map(|it| it.picture.digest).collect();
    let files = registered
        .attachments
        .iter()
        .filter(|(digest, _)| pictures.contains(digest));
    let files: BTreeSet<_> = files.map(|(_, path)| path).collect();
    let mistake = |path: &Path| {
        let cause = match fs::read(path) {
            Ok(bytes) => Picture::decode(&bytes).err()?.to_string(),
            Err(error) => error.to_string(),
        };
        let message = format!("this cannot be a reference picture: {cause}");
        let mistake = Mistake::new(MistakeKind::Invalid, &path.to_string_lossy(), message);
        Some(
            mistake
                .in_target(&registered.target.id)
                .mend("save it as a PNG"),
        )
    };
    files
        .into_par_iter()
        .filter_map(|path| mistake(path))
        .collect()
}
