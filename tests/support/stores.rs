//! What tests of both stores share. Include it with `#[path = "../support/stores.rs"]`.

use std::fs::{self, File};
use std::path::Path;
use std::time::UNIX_EPOCH;

use framelab_frames::{Picture, pack};
use framelab_model::{Blob, Size};

/// A play's pictures with their files, each packed as its difference from the one before.
pub fn packed_play(seed: u16, length: u8) -> Vec<(Blob, Vec<u8>)> {
    let ([high, low], size) = (
        seed.to_be_bytes(),
        Size {
            width: 16,
            height: 16,
        },
    );
    let draw = |step: u8| Picture::from_fn(size, |_, y| [high, low, step * u8::from(y == 3), 254]);
    let packed = |step: u8| {
        let (picture, base) = (draw(step), step.checked_sub(1).map(draw));
        let file = pack(
            &picture,
            picture.digest(),
            base.as_ref().map(|it| (it, it.digest())),
        );
        (Blob::picture(picture.digest()), file)
    };
    (0..length).map(packed).collect()
}

/// Makes it seem that nobody has stored or asked about any blob for years.
pub fn age_blobs(lab: &Path) {
    let files = ["pictures", "files"].map(|folder| walkdir::WalkDir::new(lab.join(folder)));
    for file in files
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it.path().is_file())
    {
        File::open(file.path())
            .unwrap()
            .set_modified(UNIX_EPOCH)
            .unwrap();
    }
    for folder in fs::read_dir(lab.join("bucket"))
        .into_iter()
        .flatten()
        .flatten()
    {
        let index = rusqlite::Connection::open(folder.path().join("index.db")).unwrap();
        index.execute("UPDATE objects SET kept = 0", []).unwrap();
    }
}
