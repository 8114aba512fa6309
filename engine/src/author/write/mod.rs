//! Laying a checked movie out as a Director file. Nothing here can fail.

mod bytes;
mod config;
mod container;
mod member;
mod score;

use super::colors::Colors;
use super::movie::{Movie, PaletteChoice};
use super::values::Version;
use bytes::{Bytes, bytes};
use container::{Container, MOVIE};

/// The number of the movie's one cast, in version 6.
const INTERNAL_CAST: u16 = 1;

pub(super) fn file(movie: &Movie, colors: &Colors) -> Vec<u8> {
    let mut container = Container::default();
    container.add_owned(MOVIE, b"VWCF", config::config(movie));
    let slots = bytes().each(&movie.cast, |slots, slot| {
        let member = slot.as_ref();
        slots.u32(member.map_or(0, |member| {
            member::add(&mut container, member, movie, colors)
        }))
    });
    container.add_owned(MOVIE, b"CAS*", slots);
    container.add_owned(MOVIE, b"VWSC", score::score(&movie.score, movie.version));
    if !movie.score.labels.is_empty() {
        container.add_owned(MOVIE, b"VWLB", score::labels(&movie.score.labels));
    }
    match movie.version {
        Version::Four => container.finish(0),
        Version::Six => {
            container.add_owned(MOVIE, b"MCsL", cast_list(movie));
            container.finish(config::version_code(Version::Six).into())
        }
    }
}

fn cast_list(movie: &Movie) -> Bytes {
    let name = bytes().pstr(b"Internal").u8(0);
    let range = bytes().u16(1).len16(movie.cast.len()).u32(MOVIE);
    let items = [Vec::new(), name.0, Vec::new(), vec![0; 2], range.0];
    bytes()
        .u32(12)
        .u16(0)
        .u16(1)
        .u16(4)
        .u16(0)
        .len16(items.len())
        .table(&items)
}

impl PaletteChoice {
    /// The number in the configuration and in bitmaps.
    fn number(self) -> i16 {
        match self {
            Self::Mac => 0,
            Self::Windows => -100,
            Self::Member(number) => number as i16,
        }
    }

    /// The number in the score, where 0 means "no change".
    fn number_in_score(self) -> i16 {
        match self {
            Self::Member(_) => self.number(),
            _ => self.number() - 1,
        }
    }

    /// The cast that goes with the number, in version 6.
    fn cast(self) -> i16 {
        match self {
            Self::Member(_) => INTERNAL_CAST as i16,
            _ => -1,
        }
    }
}
