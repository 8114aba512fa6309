//! Opening a stored file as MacBinary or AppleDouble.

use std::ops::Range;

use framelab_forks::{self as forks, HEADER};

use super::{FinderInfo, Forks, Tried};
use crate::folder::{Extent, FileError, Folder};

/// MacBinary I has no checksum, and ScummVM accepts it only in some places.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checksum {
    Needed,
    Ignored,
}

pub(super) fn mac_binary(
    folder: &Folder,
    file: Extent,
    checksum: Checksum,
) -> Result<Tried, FileError> {
    let header = folder.read(file, 0, HEADER)?;
    let layout = forks::mac_binary(&header, file.length, checksum == Checksum::Needed);
    open(folder, file, layout)
}

pub(super) fn apple_double(folder: &Folder, file: Extent) -> Result<Tried, FileError> {
    let length = forks::apple_double_head(&folder.read(file, 0, HEADER)?).unwrap_or(0);
    let layout = forks::apple_double(&folder.read(file, 0, length)?, file.length);
    open(folder, file, layout)
}

fn open(folder: &Folder, file: Extent, layout: forks::Tried) -> Result<Tried, FileError> {
    let layout = match layout {
        None => return Ok(Tried::Other),
        Some(Err(reason)) => return Ok(Tried::Broken(reason)),
        Some(Ok(layout)) => layout,
    };
    let part = |range: Range<u64>| file.part(range.start, range.end - range.start);
    let finder = layout
        .finder
        .map(|at| folder.read(file, at, 8))
        .transpose()?;
    Ok(part(layout.resource).map_or(Tried::Other, |resource| {
        Tried::Holds(Forks {
            data: layout.data.and_then(part),
            resource,
            finder: finder.and_then(|bytes| FinderInfo::read(&bytes, 0)),
        })
    }))
}
