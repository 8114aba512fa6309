//! Cast and score: what a file holds, as plain data. It knows nothing of Lingo or of playing.

mod bitmap;
mod bytecode;
mod cast;
mod config;
mod early;
mod effects;
mod font;
mod layout;
mod libraries;
mod member;
mod palette;
mod pict;
mod score;
mod sound;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(crate) use bitmap::{Bitmap, Pixels};
pub(crate) use bytecode::{Bytecode, Constant, Routine};
pub(crate) use config::{Config, Platform};
pub(crate) use effects::{PaletteCell, PaletteEffect, Tempo, Transition, TransitionCell};
pub(crate) use font::Family;
pub(crate) use libraries::Library;
pub(crate) use member::{Content, Member, MemberId, ScriptKind, Shape, ShapeKind};
pub use palette::Palette;
pub(crate) use palette::PaletteId;
pub(crate) use score::{Frame, Ink, Score, Sprite};
pub(crate) use sound::Sound;
pub(crate) use text::{Align, Style, TextBox};

use crate::format::forks::{self, Forks};
use crate::format::{
    Allowance, Container, FormatError, Reader, Resources, Result, damaged, projector,
};
use crate::geometry::Rect;
use crate::limits;

/// A version of Director: that of a file, or the one whose rules the player follows. A movie of
/// Director 2 or 3 counts as version 4, with rules of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    D4 = 4,
    D5 = 5,
    D6 = 6,
}

impl std::str::FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text.trim_start_matches(['D', 'd']) {
            "4" => Ok(Self::D4),
            "5" => Ok(Self::D5),
            "6" => Ok(Self::D6),
            _ => Err("the player knows the rules of Director 4, 5 and 6"),
        }
    }
}

/// One file: a movie, or a cast with an empty score.
#[derive(Debug)]
pub(crate) struct Movie {
    pub config: Config,
    pub libraries: Vec<Library>,
    pub members: BTreeMap<MemberId, Rc<Member>>,
    /// The movie script that old movies keep in their file information.
    pub script: String,
    pub code: Option<Rc<Bytecode>>,
    pub score: Score,
    /// Frames and their names, in the order of the frames.
    pub labels: Vec<(usize, String)>,
    /// Roughly the memory that all this takes.
    pub bytes: usize,
}

impl Movie {
    /// A file as it is stored. Of a projector, the first movie is read.
    pub fn read(file: &[u8]) -> Result<Self> {
        Self::of_forks(forks::split(file)?, 0)
    }

    /// The movie that begins at `start` of the data fork, or else is the resource fork.
    pub fn of_forks(forks: Forks, mut start: usize) -> Result<Self> {
        if start == 0 {
            let first = projector::contents(forks)?.first().and_then(|it| it.start);
            start = first.unwrap_or(0);
        }
        let data = forks.data.get(start..).unwrap_or_default();
        let mut movie = if Container::begins(forks.data, start) {
            Self::of_chunks(forks.data, start)?
        } else if Resources::is_riff(data) {
            early::read(&Resources::of_riff(data)?, Platform::Windows)?
        } else if !forks.resources.is_empty() {
            early::read(&Resources::of_fork(forks.resources)?, Platform::Mac)?
        } else {
            return Err(FormatError::NotAMovie);
        };
        movie.add_drawn_shapes();
        Ok(movie)
    }

    fn of_chunks(bytes: &[u8], start: usize) -> Result<Self> {
        let mut allowance = Allowance::default();
        let file = Container::read(bytes, start, &mut allowance)?;
        let Some(config) = file.single(b"VWCF").or_else(|| file.single(b"DRCF")) else {
            return damaged("it has no VWCF chunk");
        };
        let config = Config::read(config)?;
        let libraries = libraries::read(&file, &config)?;
        let members = cast::read(&file, &config, &libraries, &mut allowance)?;
        let info = cast::Info::read(file.single(b"VWFI").unwrap_or_default())?;
        let code =
            match info.script_number {
                0 => None,
                number => {
                    bytecode::Scripts::read(&file, crate::format::MOVIE, &config, &mut allowance)?
                        .get(number, &config, &mut allowance)?
                }
            };
        let score = match file.single(b"VWSC") {
            Some(bytes) => Score::read(bytes, &config, &[], &mut allowance)?,
            None => Score::default(),
        };
        let labels = match file.single(b"VWLB") {
            Some(bytes) => read_labels(bytes, config.platform)?,
            None => Vec::new(),
        };
        Ok(Self {
            script: info.source(config.platform),
            code,
            config,
            libraries,
            members,
            score,
            labels,
            bytes: allowance.used(),
        })
    }

    /// Gives a member to each shape that is drawn in the score and has none.
    fn add_drawn_shapes(&mut self) {
        let loops = self
            .members
            .values()
            .filter_map(|member| match &member.content {
                Content::FilmLoop(_, score) => Some(&**score),
                _ => None,
            });
        let shapes: Vec<_> = loops
            .chain([&self.score])
            .flat_map(|score| score.shapes.clone())
            .collect();
        for (id, shape) in shapes {
            self.members
                .insert(id, Rc::new(Member::of(Content::Shape(shape))));
        }
    }

    /// Checks what a movie needs and a cast does not.
    pub fn check_playable(&self) -> Result<()> {
        if self.config.stage.is_empty() {
            return damaged("its stage has no size");
        }
        check_size("its stage", self.config.stage)
    }
}

fn check_size(what: &str, rect: Rect) -> Result<()> {
    let (width, height) = (rect.width(), rect.height());
    if width.max(height) > limits::SIDE {
        return Err(FormatError::TooLarge(format!(
            "{what} is {width}x{height}, and the limit is {} a side",
            limits::SIDE
        )));
    }
    Ok(())
}

fn read_labels(bytes: &[u8], platform: Platform) -> Result<Vec<(usize, String)>> {
    let mut table = Reader::new("the VWLB chunk", bytes);
    let count = usize::from(table.u16()?);
    let mut labels = Vec::new();
    for _ in 0..count {
        let (frame, start) = (table.u16()?, table.u16()?);
        let end = table.at(table.position() + 2).u16()?;
        let Some(length) = end.checked_sub(start) else {
            return damaged("the offsets of its labels run backwards");
        };
        let text = table
            .at(6 + 4 * count + usize::from(start))
            .take(length.into())?;
        // A comment may follow the name, on lines of its own.
        let name = text.split(|&byte| byte == b'\r').next().unwrap_or_default();
        labels.push((frame.into(), platform.decode(name)));
    }
    labels.sort_by_key(|(frame, _)| *frame);
    Ok(labels)
}
