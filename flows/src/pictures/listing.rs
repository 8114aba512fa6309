//! Which files of a folder are pictures.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use framelab_frames::{SIGNATURE_BYTES, looks_like_picture};
use walkdir::WalkDir;

use super::file::FileError;

const READ_EXTENSIONS: [&str; 16] = [
    "apng", "bmp", "dib", "gif", "jfif", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm",
    "qoi", "tga", "webp",
];
/// Pictures and films that cannot be decoded. Two that differ must still not pass as the same.
const UNREAD_EXTENSIONS: [&str; 26] = [
    "avi", "avif", "dds", "exr", "hdr", "heic", "ico", "iff", "jp2", "jxl", "ktx", "ktx2", "lbm",
    "mkv", "mov", "mp4", "pcx", "pfm", "psd", "raw", "rgb", "rgba", "tif", "tiff", "webm", "yuv",
];

/// What a search of folders could not use.
#[derive(Debug, Default)]
pub(super) struct LeftOut {
    pub errors: Vec<FileError>,
    /// Files that are no pictures.
    pub passed_over: Vec<PathBuf>,
}

/// The pictures at every depth, by their paths inside the folder.
pub(super) fn pictures(folder: &Path, left_out: &mut LeftOut) -> BTreeSet<PathBuf> {
    let mut names = BTreeSet::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry,
            Err(error) => {
                left_out.errors.push(error.into());
                continue;
            }
        };
        let (path, is_plain) = (entry.path(), entry.file_type().is_file());
        // macOS leaves a `._NAME` beside each file that it copies to another file system.
        let is_sidecar = entry.file_name().as_encoded_bytes().starts_with(b"._");
        let is_picture = !is_sidecar
            && (has_picture_extension(path)
                || is_plain && starts_as_picture(path).unwrap_or(false));
        if !is_picture {
            left_out.passed_over.push(entry.into_path());
        } else if is_plain {
            names.extend(path.strip_prefix(folder).map(Path::to_owned));
        } else {
            let error = FileError::new(path, "it is not a plain file");
            left_out.errors.push(error);
        }
    }
    names
}

pub(super) fn has_picture_extension(path: &Path) -> bool {
    has_extension(path, &READ_EXTENSIONS) || has_extension(path, &UNREAD_EXTENSIONS)
}

/// Whether its name promises a format that is read, so that any other content is damage.
pub(super) fn has_read_extension(path: &Path) -> bool {
    has_extension(path, &READ_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|end| extensions.iter().any(|it| end.eq_ignore_ascii_case(it)))
}

fn starts_as_picture(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?
        .take(SIGNATURE_BYTES as u64)
        .read_to_end(&mut start)?;
    Ok(looks_like_picture(&start))
}
