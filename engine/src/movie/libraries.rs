//! The list of a movie's casts.

use super::{Config, Version};
use crate::format::{ChunkId, Container, MOVIE, Reader, Result, damaged};

/// One cast of a movie. Before Director 5 there is only one.
#[derive(Debug, Clone)]
pub struct Library {
    pub name: String,
    /// The file of an external cast; empty for one inside the movie.
    pub file: String,
    pub(super) first_member: u16,
    pub(super) owner: ChunkId,
}

impl Library {
    pub(super) fn only(config: &Config) -> Self {
        Self {
            name: "Internal".into(),
            file: String::new(),
            first_member: config.first_member,
            owner: MOVIE,
        }
    }
}

pub(super) fn read(file: &Container, config: &Config) -> Result<Vec<Library>> {
    let Some(bytes) = file
        .single(b"MCsL")
        .filter(|_| config.version > Version::D4)
    else {
        return Ok(vec![Library::only(config)]);
    };
    const WHAT: &str = "the MCsL chunk";
    let chunk = Reader::new(WHAT, bytes);
    let (count, stride) = (chunk.at(6).u16()?, chunk.at(8).u16()?);
    if stride < 4 {
        return damaged("its list of casts has too few fields");
    }
    let items = chunk.at(chunk.at(0).size()?).list()?;
    let text = |item: &[u8]| {
        config
            .platform
            .decode(Reader::new(WHAT, item).counted().unwrap_or_default())
    };
    let casts = items
        .get(1..)
        .unwrap_or_default()
        .chunks_exact(stride.into());
    casts
        .take(count.into())
        .map(|fields| {
            let numbers = Reader::new(WHAT, fields[3]);
            Ok(Library {
                name: text(fields[0]),
                file: text(fields[1]),
                first_member: numbers.at(0).u16()?,
                owner: numbers.at(4).u32()?,
            })
        })
        .collect()
}
