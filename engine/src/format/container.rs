//! The RIFX container: a map of chunks, and a table of which chunk owns which.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Allowance, FormatError, Reader, Result, Tag, damaged, shockwave};

/// A chunk's position in the memory map.
pub type ChunkId = u32;
pub(super) type Chunks<'a> = BTreeMap<ChunkId, (Tag, Cow<'a, [u8]>)>;

/// The owner of the chunks that belong to the movie as a whole.
pub const MOVIE: ChunkId = 1024;

/// The chunks of one file.
#[derive(Debug)]
pub struct Container<'a> {
    chunks: Chunks<'a>,
    children: BTreeMap<(ChunkId, Tag), ChunkId>,
}

/// A chunk in the memory map.
pub(super) struct Entry {
    pub id: ChunkId,
    pub tag: Tag,
    pub length: usize,
    /// Of its header, from the start of the file. In a projector that is the start of the program.
    pub offset: usize,
}

/// The kind of the container that begins at `start`, and a reader in its byte order at what follows that.
pub(super) fn header(bytes: &[u8], start: usize) -> Option<(Tag, Reader<'_>)> {
    let little_endian = match bytes.get(start..)?.first_chunk()? {
        b"RIFX" => false,
        b"XFIR" => true,
        _ => return None,
    };
    let mut file = Reader::new("the file", bytes)
        .little_endian(little_endian)
        .at(start + 8);
    Some((file.array().unwrap_or_default(), file))
}

impl<'a> Container<'a> {
    /// Whether a movie or a cast begins at `start`.
    pub fn begins(bytes: &[u8], start: usize) -> bool {
        header(bytes, start).is_some_and(|(kind, _)| kind != *b"APPL")
    }

    pub fn read(bytes: &'a [u8], start: usize, allowance: &mut Allowance) -> Result<Self> {
        let (kind, file) = header(bytes, start).ok_or(FormatError::NotAMovie)?;
        let chunks = match &kind {
            b"MV93" | b"MC95" => read_chunks(&file, allowance)?,
            b"FGDM" | b"FGDC" => shockwave::read(file.clone(), allowance)?,
            _ => return damaged("its header names no kind of movie or cast"),
        };
        let mut container = Self {
            chunks,
            children: BTreeMap::new(),
        };
        let Some(keys) = container.tagged(b"KEY*").next() else {
            return damaged("it has no KEY* chunk");
        };
        let keys = file.of("the KEY* chunk", keys);
        let (mut entry, mut children) = (keys.at(12), BTreeMap::new());
        for _ in 0..keys.at(8).u32()? {
            let (child, owner, tag) = (entry.u32()?, entry.u32()?, entry.array()?);
            if container.chunk(child, &tag).is_some() {
                allowance.take(32)?;
                children.insert((owner, tag), child);
            }
        }
        container.children = children;
        Ok(container)
    }

    /// The payload of a chunk, if it is there and has this tag.
    pub fn chunk(&self, id: ChunkId, tag: &Tag) -> Option<&[u8]> {
        let (found, payload) = self.chunks.get(&id)?;
        (found == tag).then_some(payload)
    }

    pub fn child(&self, owner: ChunkId, tag: &Tag) -> Option<&[u8]> {
        self.chunk(*self.children.get(&(owner, *tag))?, tag)
    }

    /// A chunk that a movie has one of.
    pub fn single(&self, tag: &Tag) -> Option<&[u8]> {
        self.child(MOVIE, tag).or_else(|| self.tagged(tag).next())
    }

    fn tagged(&self, tag: &Tag) -> impl Iterator<Item = &[u8]> + use<'_, 'a> {
        let tag = *tag;
        let chunks = self.chunks.values().filter(move |(found, _)| *found == tag);
        chunks.map(|(_, payload)| &**payload)
    }
}

fn read_chunks<'a>(file: &Reader<'a>, allowance: &mut Allowance) -> Result<Chunks<'a>> {
    let mut chunks = Chunks::new();
    for Entry {
        id,
        tag,
        length,
        offset,
    } in read_map(file, allowance)?
    {
        let Ok(payload) = file.at(offset + 8).take(length) else {
            let tag = tag.escape_ascii();
            return damaged(format!("chunk {id} ({tag}) lies past the end of the file"));
        };
        chunks.insert(id, (tag, payload.into()));
    }
    Ok(chunks)
}

/// `file` is at the `imap`. Real files keep stale maps, so only the one that it points at counts.
pub(super) fn read_map(file: &Reader, allowance: &mut Allowance) -> Result<Vec<Entry>> {
    let start = file.at(file.position() + 12).size()?;
    if file.clone().array()? != *b"imap" || file.at(start).array()? != *b"mmap" {
        return damaged("its memory map is not where its header says");
    }
    let mut header = file.at(start + 8);
    let (header_size, entry_size) = (usize::from(header.u16()?), usize::from(header.u16()?));
    if entry_size < 12 {
        return damaged("the entries of its memory map are too short");
    }
    let mut entries = Vec::new();
    for id in 0..file.at(start + 16).u32()? {
        let mut entry = file.at(start + 8 + header_size + id as usize * entry_size);
        let (tag, length, offset): (Tag, _, _) = (entry.array()?, entry.size()?, entry.size()?);
        if !matches!(&tag, b"free" | b"junk" | b"RIFX" | b"\0\0\0\0") {
            allowance.take(4 * size_of::<Entry>())?;
            entries.push(Entry {
                id,
                tag,
                length,
                offset,
            });
        }
    }
    Ok(entries)
}
