//! The RIFX container: a map of chunks, and a table of which chunk owns which.

use std::collections::BTreeMap;

use super::{FormatError, Reader, Result, damaged};

/// A chunk's position in the memory map.
pub type ChunkId = u32;
type Tag = [u8; 4];
type Chunk<'a> = (Tag, &'a [u8]);

/// The owner of the chunks that belong to the movie as a whole.
pub const MOVIE: ChunkId = 1024;

/// The chunks of one file.
#[derive(Debug)]
pub struct Container<'a> {
    /// Free and junk entries are `None`.
    chunks: Vec<Option<Chunk<'a>>>,
    children: BTreeMap<(ChunkId, Tag), ChunkId>,
}

impl<'a> Container<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let little_endian = match bytes.first_chunk() {
            Some(b"RIFX") => false,
            Some(b"XFIR") => true,
            _ => return Err(FormatError::NotAMovie),
        };
        let file = Reader::new("the file", bytes).little_endian(little_endian);
        match &file.at(8).array()? {
            b"MV93" | b"MC95" => {}
            b"FGDM" | b"FGDC" => {
                return Err(FormatError::Unsupported("Shockwave compression".into()));
            }
            _ => return damaged("its header names no kind of movie or cast"),
        }
        let mut container = Self {
            chunks: read_map(&file)?,
            children: BTreeMap::new(),
        };
        let Some(keys) = container.tagged(b"KEY*").next() else {
            return damaged("it has no KEY* chunk");
        };
        let keys = Reader::new("the KEY* chunk", keys).little_endian(little_endian);
        let mut entry = keys.at(12);
        for _ in 0..keys.at(8).u32()? {
            let (child, owner, tag) = (entry.u32()?, entry.u32()?, entry.array()?);
            if container.chunk(child, &tag).is_some() {
                container.children.insert((owner, tag), child);
            }
        }
        Ok(container)
    }

    /// The payload of a chunk, if it is there and has this tag.
    pub fn chunk(&self, id: ChunkId, tag: &Tag) -> Option<&'a [u8]> {
        let (found, payload) = (*self.chunks.get(id as usize)?)?;
        (found == *tag).then_some(payload)
    }

    pub fn child(&self, owner: ChunkId, tag: &Tag) -> Option<&'a [u8]> {
        self.chunk(*self.children.get(&(owner, *tag))?, tag)
    }

    /// A chunk that a movie has one of.
    pub fn single(&self, tag: &Tag) -> Option<&'a [u8]> {
        self.child(MOVIE, tag).or_else(|| self.tagged(tag).next())
    }

    pub fn tagged(&self, tag: &Tag) -> impl Iterator<Item = &'a [u8]> {
        let chunks = self.chunks.iter().flatten();
        chunks
            .filter(move |(found, _)| found == tag)
            .map(|(_, payload)| *payload)
    }
}

/// Real files keep stale maps, so only the one that `imap` points at counts.
fn read_map<'a>(file: &Reader<'a>) -> Result<Vec<Option<Chunk<'a>>>> {
    let start = file.at(24).size()?;
    if file.at(12).array()? != *b"imap" || file.at(start).array()? != *b"mmap" {
        return damaged("its memory map is not where its header says");
    }
    let mut header = file.at(start + 8);
    let (header_size, entry_size) = (usize::from(header.u16()?), usize::from(header.u16()?));
    if entry_size < 12 {
        return damaged("the entries of its memory map are too short");
    }
    let mut chunks = Vec::new();
    for index in 0..file.at(start + 16).size()? {
        let mut entry = file.at(start + 8 + header_size + index * entry_size);
        let (tag, length, offset): (Tag, _, _) = (entry.array()?, entry.size()?, entry.size()?);
        if matches!(&tag, b"free" | b"junk" | b"RIFX" | b"\0\0\0\0") {
            chunks.push(None);
            continue;
        }
        let Ok(payload) = file.at(offset + 8).take(length) else {
            let tag = tag.escape_ascii();
            return damaged(format!(
                "chunk {index} ({tag}) lies past the end of the file"
            ));
        };
        chunks.push(Some((tag, payload)));
    }
    Ok(chunks)
}
