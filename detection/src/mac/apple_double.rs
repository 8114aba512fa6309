//! AppleDouble: all of a Mac file but its data fork.

use super::{FinderInfo, Forks, Tried, be16, be32};
use crate::folder::{Extent, FileError, Folder};

const MAGIC: u64 = 0x0005_1607;
const HEADER: u64 = 26;
const ENTRY: u64 = 12;
const RESOURCE_FORK: u64 = 2;
const FINDER_INFO: u64 = 9;

pub(super) fn open(folder: &Folder, file: Extent) -> Result<Tried, FileError> {
    let header = folder.read(file, 0, HEADER)?;
    if be32(&header, 0) != Some(MAGIC) {
        return Ok(Tried::Other);
    }
    let count = be16(&header, 24).unwrap_or_default();
    let entries = folder.read(file, HEADER, u64::from(count) * ENTRY)?;
    let find = |id| {
        let mut entries = entries.chunks_exact(ENTRY as usize);
        let entry = entries.find(|entry| be32(entry, 0) == Some(id))?;
        Some((be32(entry, 4)?, be32(entry, 8)?))
    };
    let Some((offset, length)) = find(RESOURCE_FORK) else {
        return Ok(Tried::Broken("is AppleDouble without a resource fork"));
    };
    let Some(resource) = file.part(offset, length) else {
        return Ok(Tried::Broken("is AppleDouble, but cut short"));
    };
    let finder = match find(FINDER_INFO) {
        Some((offset, _)) => FinderInfo::read(&folder.read(file, offset, 8)?, 0),
        None => None,
    };
    Ok(Tried::Holds(Forks {
        data: None,
        resource,
        finder,
    }))
}
