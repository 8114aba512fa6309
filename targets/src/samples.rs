//! The sources of the sample movies, embedded so that an installed program has them too.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

static SAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/samples");

/// Every file, by its path under `targets/samples`.
pub fn files() -> Vec<(&'static Path, &'static [u8])> {
    let mut files = Vec::new();
    let mut folders = vec![&SAMPLES];
    while let Some(folder) = folders.pop() {
        for entry in folder.entries() {
            match entry {
                // What `framelab movie build` left in a checkout is no source.
                DirEntry::Dir(inner) if inner.path().ends_with("build") => {}
                DirEntry::Dir(inner) => folders.push(inner),
                DirEntry::File(file) => files.push((file.path(), file.contents())),
            }
        }
    }
    files
}
