//! Shockwave's container: the same chunks as in RIFX, found by a compressed map. Those that a movie
//! needs at once are compressed together, and the others one by one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::ZlibDecoder;

use super::container::{ChunkId, Chunks};
use super::{Allowance, Reader, Result, Tag, damaged};

/// The chunk that holds the chunks that are compressed together.
const INITIAL_SEGMENT: ChunkId = 2;
/// The first words of the GUIDs that name a compression.
const ZLIB: u32 = 0xAC99_E904;
const STORED: u32 = 0xAC99_982E;

struct Entry {
    tag: Tag,
    /// From the start of the body; -1 for a chunk of the initial segment.
    offset: u32,
    length: usize,
    compression: Option<u32>,
}

/// `file` is past the header. A chunk in another compression, such as Shockwave Audio, is left out.
pub(super) fn read<'a>(mut file: Reader<'a>, allowance: &mut Allowance) -> Result<Chunks<'a>> {
    section(&mut file, b"Fver")?;
    let table = inflate(section(&mut file, b"Fcdr")?, allowance)?;
    let table = file.of("its table of compressions", &table);
    let mut packed = Reader::new("its map", section(&mut file, b"ABMP")?);
    let (_compression, _length) = (packed.varint()?, packed.varint()?);
    let map = inflate(packed.rest(), allowance)?;
    let mut map = file.of("its map", &map);
    let (_, _, count) = (map.varint()?, map.varint()?, map.varint()?);
    let mut entries = BTreeMap::new();
    for _ in 0..count {
        allowance.take(4 * size_of::<Entry>())?;
        let (id, offset, length) = (map.varint()?, map.varint()?, map.varint()? as usize);
        let (_whole_length, index) = (map.varint()?, map.varint()? as usize);
        let compression = table.at(2 + 16 * index).u32().ok();
        entries.insert(
            id,
            Entry {
                tag: map.array()?,
                offset,
                length,
                compression,
            },
        );
    }
    if file.array()? != *b"FGEI" {
        return damaged("its FGEI section is missing");
    }
    file.varint()?;
    let Some(initial) = entries.remove(&INITIAL_SEGMENT) else {
        return damaged("its map has no initial segment");
    };
    let segment = inflate(file.clone().take(initial.length)?, allowance)?;
    allowance.take(segment.len())?;
    let (mut segment, mut chunks) = (Reader::new("its initial segment", &segment), Chunks::new());
    while segment.remaining() > 0 {
        let id = segment.varint()?;
        let Some(entry) = entries.remove(&id) else {
            return damaged(format!(
                "chunk {id} of its initial segment is not in its map"
            ));
        };
        chunks.insert(id, (entry.tag, segment.take(entry.length)?.to_vec().into()));
    }
    for (id, entry) in entries {
        let stored = || {
            file.at(file.position() + entry.offset as usize)
                .take(entry.length)
        };
        let payload = match entry.compression {
            _ if entry.length == 0 => Cow::Borrowed(&[][..]),
            Some(ZLIB) => inflate(stored()?, allowance)?.into(),
            Some(STORED) => stored()?.into(),
            _ => continue,
        };
        chunks.insert(id, (entry.tag, payload));
    }
    Ok(chunks)
}

fn section<'a>(file: &mut Reader<'a>, tag: &Tag) -> Result<&'a [u8]> {
    if file.array()? != *tag {
        return damaged(format!("its {} section is missing", tag.escape_ascii()));
    }
    let length = file.varint()?;
    file.take(length as usize)
}

/// Many entries may name the same bytes, so reading them counts as well as what they give.
fn inflate(packed: &[u8], allowance: &mut Allowance) -> Result<Vec<u8>> {
    allowance.take(packed.len() + 1024)?;
    let mut bytes = Vec::new();
    let mut decoder = ZlibDecoder::new(packed).take(allowance.left() as u64 + 1);
    if let Err(error) = decoder.read_to_end(&mut bytes) {
        return damaged(format!("a compressed chunk cannot be read ({error})"));
    }
    allowance.take(bytes.len())?;
    Ok(bytes)
}
