//! A resource fork: its data section, which is what ScummVM hashes, and its map.

use super::{FinderInfo, Forks, Tag, array, be16, be32};
use crate::folder::{Extent, FileError, Folder};

/// Real applications have a few dozen.
const MAX_TYPES: u64 = 256;

pub(crate) struct ResourceFork {
    pub data: Extent,
    pub finder: Option<FinderInfo>,
    map: Option<Extent>,
}

/// A type of resource that a fork holds.
pub(crate) struct ResourceType {
    pub tag: Tag,
    /// Where in the map the reference to its first resource is.
    first: u64,
}

impl ResourceFork {
    /// `None` if the header is one that ScummVM passes over.
    pub(super) fn open(folder: &Folder, forks: &Forks) -> Result<Option<Self>, FileError> {
        let fork = forks.resource;
        let header = folder.read(fork, 0, 16)?;
        let [
            Some(data_at),
            Some(map_at),
            Some(data_length),
            Some(map_length),
        ] = [0, 4, 8, 12].map(|at| be32(&header, at))
        else {
            return Ok(None);
        };
        if data_at.max(map_at) >= fork.length || data_length + map_length > fork.length {
            return Ok(None);
        }
        let damaged = || FileError::Damaged(folder.path_of(fork).to_owned());
        Ok(Some(Self {
            data: fork.part(data_at, data_length).ok_or_else(damaged)?,
            finder: forks.finder,
            map: fork.part(map_at, map_length),
        }))
    }

    /// The types in the map; none if it is damaged, since hashes do not depend on it.
    pub fn types(&self, folder: &Folder) -> Result<Vec<ResourceType>, FileError> {
        let Some(map) = self.map else {
            return Ok(Vec::new());
        };
        let Some(list_at) = be16(&folder.read(map, 24, 2)?, 0).map(u64::from) else {
            return Ok(Vec::new());
        };
        let last = be16(&folder.read(map, list_at, 2)?, 0);
        let count = last.map_or(0, |last| u64::from(last.wrapping_add(1)));
        let list = folder.read(map, list_at + 2, 8 * count.min(MAX_TYPES))?;
        let read = |item: &[u8]| {
            Some(ResourceType {
                tag: array(item, 0)?,
                first: list_at + u64::from(be16(item, 6)?),
            })
        };
        Ok(list.chunks_exact(8).filter_map(read).collect())
    }

    /// The first `length` bytes of the first resource of a type.
    pub fn first(
        &self,
        folder: &Folder,
        of: &ResourceType,
        length: u64,
    ) -> Result<Vec<u8>, FileError> {
        let Some(map) = self.map else {
            return Ok(Vec::new());
        };
        match be32(&folder.read(map, of.first + 4, 4)?, 0) {
            // The top byte holds attributes, and a resource begins with its length.
            Some(at) => folder.read(self.data, (at & 0x00FF_FFFF) + 4, length),
            None => Ok(Vec::new()),
        }
    }
}
