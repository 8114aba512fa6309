//! Projectors: programs that carry movies, or name the one to start with.

use super::container::{self, Container};
use super::forks::Forks;
use super::{Allowance, Reader, Resources, Result, damaged, dictionary};

/// A movie or a cast of a projector.
#[derive(Debug, Clone)]
pub struct Packed {
    /// Its path on the machine that it was made on, in that machine's encoding.
    pub path: Vec<u8>,
    /// Where it begins in the data fork; `None` for a file beside the projector.
    pub start: Option<usize>,
}

/// Those of a projector, in its order; none for any other file. One of Director 2 or 3 for the Mac
/// that holds its movie is simply that movie.
pub fn contents(Forks { data, resources }: Forks) -> Result<Vec<Packed>> {
    let file = Reader::new("the projector", data);
    if data.starts_with(b"MZ") {
        let windows = file.little_endian(true);
        let header = windows.at(data.len().saturating_sub(4)).size()?;
        return match data.get(header..) {
            Some(rest) if is_header(rest) => application(data, windows.at(header + 4).size()?),
            _ => Ok(early_windows(windows.at(header)).unwrap_or_default()),
        };
    }
    if is_header(data) {
        return application(data, file.at(4).size()?);
    }
    if container::header(data, 0).is_some_and(|(kind, _)| kind == *b"APPL") {
        return application(data, 0);
    }
    if Container::begins(data, 0) || resources.is_empty() {
        return Ok(Vec::new());
    }
    let resources = Resources::of_fork(resources)?;
    let names = resources
        .get(b"STR#", 0)
        .filter(|_| resources.first(b"VWCF").is_none());
    let first = names.map(|names| Reader::new("its list of movies", names).at(2).counted());
    Ok(Vec::from_iter(first.transpose()?.map(|path| Packed {
        path: path.into(),
        start: None,
    })))
}

/// `PJ93`, `PJ95` and their like, in either byte order.
fn is_header(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [b'P', b'J', b'0'..=b'9', b'0'..=b'9', ..] | [b'0'..=b'9', b'0'..=b'9', b'J', b'P', ..]
    )
}

/// A RIFX file whose `File` chunks are whole movies, casts and Xtras, and whose `Dict` names them.
fn application(data: &[u8], start: usize) -> Result<Vec<Packed>> {
    let file = match container::header(data, start) {
        Some((kind, file)) if kind == *b"APPL" => file,
        Some(_) => {
            return Ok(vec![Packed {
                path: Vec::new(),
                start: Some(start),
            }]);
        }
        None => return damaged("the projector's movies are not where its header says"),
    };
    let map = container::read_map(&file, &mut Allowance::default())?;
    let names = match map.iter().find(|entry| entry.tag == *b"Dict") {
        Some(entry) => dictionary(
            "its list of files",
            file.at(entry.offset + 8).take(entry.length)?,
        )?,
        None => Vec::new(),
    };
    let files = map.iter().filter(|entry| entry.tag == *b"File").enumerate();
    let is_movie = |start| {
        container::header(data, start)
            .is_some_and(|(kind, _)| matches!(&kind, b"MV93" | b"MC95" | b"FGDM" | b"FGDC"))
    };
    let movies = files
        .filter(|(_, entry)| is_movie(entry.offset))
        .map(|(place, entry)| Packed {
            path: names
                .get(place)
                .map(|name| name.0.into())
                .unwrap_or_default(),
            start: Some(entry.offset),
        });
    let movies: Vec<_> = movies.collect();
    if movies.is_empty() {
        return damaged("the projector holds no movie");
    }
    Ok(movies)
}

/// Director 3 lists the movies with their sizes, and those that it holds follow the list.
fn early_windows(mut list: Reader) -> Result<Vec<Packed>> {
    let count = list.u16()?;
    list.take(5)?;
    let mut entries = Vec::new();
    for _ in 0..count {
        let (size, name, _folder) = (list.size()?, list.counted()?, list.counted()?);
        entries.push((size, name));
    }
    let mut next = list.position();
    let packed = entries.into_iter().map(|(size, name)| {
        let start = Resources::is_riff(list.at(next).rest()).then_some(next);
        next += start.map_or(0, |_| size);
        Packed {
            path: name.into(),
            start,
        }
    });
    Ok(packed.collect())
}
