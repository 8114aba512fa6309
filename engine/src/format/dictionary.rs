//! A table of names, as a font map and a projector's list of files are.

use super::{Reader, Result, damaged};

/// The length of the table's own header, which also tells its byte order.
const HEADER: u16 = 28;

/// Each name, with the four bytes that go with it.
pub fn dictionary<'a>(what: &'static str, bytes: &'a [u8]) -> Result<Vec<(&'a [u8], [u8; 4])>> {
    let chunk = Reader::new(what, bytes);
    let chunk = chunk.clone().little_endian(chunk.at(24).u16()? != HEADER);
    let (names, count) = (8 + chunk.at(0).size()?, chunk.at(16).size()?);
    if count > usize::from(u16::MAX) {
        return damaged(format!("{what} claims {count} names"));
    }
    let mut entry = chunk.at(8 + usize::from(HEADER));
    (0..count)
        .map(|_| {
            let mut name = chunk.at(names + entry.size()?);
            let length = name.size()?.min(255);
            Ok((name.take(length)?, entry.array()?))
        })
        .collect()
}
