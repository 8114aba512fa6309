//! A game that is still in a zip or a disc image. Nothing is unpacked to disk.

mod hfs;
mod image;
mod iso;
mod zipped;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::image::Image;
use super::{FileError, Folder, Source, StoredFile};
use crate::hash::sha256;

/// Files that can each be read from some offset on.
trait Members: Send + Sync {
    fn with(&self, file: usize, offset: u64, read: &mut Reading<'_>) -> io::Result<()>;
}

type Reading<'a> = dyn FnMut(&mut dyn Read) -> io::Result<()> + 'a;

struct Packed {
    /// Of each member, as if the container were a folder.
    paths: Vec<PathBuf>,
    members: Box<dyn Members>,
}

impl Packed {
    fn with(&self, file: usize, offset: u64, read: &mut Reading<'_>) -> Result<(), FileError> {
        let done = self.members.with(file, offset, read);
        done.map_err(super::disk::unreadable(&self.paths[file]))
    }
}

impl Source for Packed {
    fn read(&self, file: usize, offset: u64, length: u64) -> Result<Vec<u8>, FileError> {
        let mut bytes = vec![0; length as usize];
        self.with(file, offset, &mut |member| member.read_exact(&mut bytes))?;
        Ok(bytes)
    }

    fn sha256(&self, file: usize) -> Result<Option<String>, FileError> {
        let mut sum = None;
        self.with(file, 0, &mut |member| {
            sum = Some(sha256(member)?);
            Ok(())
        })?;
        Ok(sum)
    }
}

fn damaged(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what)
}

/// A hybrid disc gives its Mac side only if `mac` is set.
pub(super) fn open(path: &Path, mac: bool) -> io::Result<Folder> {
    let mut name = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let mut problems = Vec::new();
    let mut image = Image::new(File::open(path)?)?;
    let (stored, members): (Vec<StoredFile>, Box<dyn Members>) = match (
        iso::root(&image),
        hfs::start(&image),
    ) {
        (Some(root), other) if !mac || other.is_none() => {
            problems.extend(other.map(|_| {
                "the disc's Mac side is passed over; give the platform mac for that".to_owned()
            }));
            iso::list(&mut image, root)?;
            (image.stored.clone(), Box::new(image))
        }
        (_, Some(start)) => {
            hfs::list(&mut image, start)?;
            (image.stored.clone(), Box::new(image))
        }
        _ if image.bytes(0, 2).is_ok_and(|magic| magic == b"PK") => {
            let (stored, zip) = zipped::list(File::open(path)?, &mut name)?;
            (stored, Box::new(zip))
        }
        _ => {
            return Err(damaged(
                "it is no folder, zip, ISO 9660 or HFS image; convert a BIN and CUE to ISO first",
            ));
        }
    };
    let paths = stored.iter().map(|file| path.join(&file.path)).collect();
    Ok(Folder {
        problems,
        ..Folder::new(name, stored, Box::new(Packed { paths, members }))
    })
}
