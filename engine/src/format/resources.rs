//! The resources of a movie of Director 2 or 3: a Mac resource fork, or the RIFF file that holds the
//! same on Windows.

use std::collections::BTreeMap;

use super::{Reader, Result, Tag, damaged};
use crate::limits;

/// Resources by their type, in capitals, and their number.
#[derive(Debug, Default)]
pub struct Resources<'a>(BTreeMap<(Tag, u16), &'a [u8]>);

impl<'a> Resources<'a> {
    /// Whether a file starts as a resource fork does: its data at 256, and its map after that.
    pub fn is_fork(bytes: &[u8]) -> bool {
        let word = |at| Reader::new("", bytes).at(at).size().unwrap_or(0);
        word(0) == 256 && word(4) >= 256 + word(8) && word(4) < bytes.len()
    }

    pub fn is_riff(bytes: &[u8]) -> bool {
        let is = |at: usize, tag: &Tag| {
            bytes
                .get(at..at + 4)
                .is_some_and(|it| it.eq_ignore_ascii_case(tag))
        };
        is(0, b"RIFF") && is(8, b"RMMP")
    }

    pub fn of_fork(bytes: &'a [u8]) -> Result<Self> {
        let fork = Reader::new("its resource fork", bytes);
        let (data, map) = (fork.at(0).size()?, fork.at(4).size()?);
        let types = map + usize::from(fork.at(map + 24).u16()?);
        let (mut all, mut list, mut seen) = (Self::default(), fork.at(types), 0);
        for _ in 0..list.u16()?.wrapping_add(1) {
            let (tag, last, first) = (list.array()?, list.u16()?, list.u16()?);
            let mut references = fork.at(types + usize::from(first));
            for _ in 0..=last {
                let (id, _name, place) = (references.u16()?, references.u16()?, references.size()?);
                references.take(4)?;
                // The top byte holds attributes.
                let mut resource = fork.at(data + (place & 0xFF_FFFF));
                let length = resource.size()?;
                all.add(tag, id, resource.take(length)?, &mut seen)?;
            }
        }
        Ok(all)
    }

    /// Its table, `CFTC`, is little-endian. The resources are as on the Mac.
    pub fn of_riff(bytes: &'a [u8]) -> Result<Self> {
        let file = Reader::new("the file", bytes).little_endian(true);
        if !file.at(12).take(4)?.eq_ignore_ascii_case(b"CFTC") {
            return damaged("it has no table of resources");
        }
        let (end, mut table) = (20 + file.at(16).size()?, file.at(24));
        let (mut all, mut seen) = (Self::default(), 0);
        while table.position() + 16 <= end {
            let tag = table.u32()?.to_le_bytes();
            let (length, id, offset) = (table.size()?, table.u32()?, table.size()?);
            if tag == [0; 4] {
                break;
            }
            // After the tag, the length and the number comes a name, padded to an even length.
            let start =
                offset + 12 + (1 + usize::from(file.at(offset + 12).u8()?)).next_multiple_of(2);
            let payload = file
                .at(start)
                .take((offset + 8 + length).saturating_sub(start))?;
            all.add(tag, id as u16, payload, &mut seen)?;
        }
        Ok(all)
    }

    fn add(&mut self, tag: Tag, id: u16, payload: &'a [u8], seen: &mut usize) -> Result<()> {
        *seen += 1;
        if *seen > limits::RESOURCES {
            return damaged(format!("it claims over {} resources", limits::RESOURCES));
        }
        self.0
            .insert((tag.map(|it| it.to_ascii_uppercase()), id), payload);
        Ok(())
    }

    pub fn get(&self, tag: &Tag, id: u16) -> Option<&'a [u8]> {
        self.0.get(&(*tag, id)).copied()
    }

    /// The lowest number of a type.
    pub fn first(&self, tag: &Tag) -> Option<u16> {
        let (&(_, id), _) = self.0.range((*tag, 0)..=(*tag, u16::MAX)).next()?;
        Some(id)
    }
}
