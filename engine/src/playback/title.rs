//! A movie made ready to play: its casts gathered, its pictures linked and its scripts compiled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{File, Host};
use crate::format::FormatError;
use crate::geometry::Rect;
use crate::limits;
use crate::lingo::{Charge, Name, Object, Script, SyntaxError};
use crate::movie::{
    Config, Content, Library, Member, MemberId, Movie, Pixels, Score, ScriptKind, Version,
};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot find {0} in the movie's folder")]
    Missing(String),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, std::io::Error),
    #[error("cannot play {0}: {1}")]
    Format(String, FormatError),
    #[error("syntax error in script \"{script}\" of {movie}, {error}")]
    Syntax {
        movie: String,
        script: String,
        error: SyntaxError,
    },
}

#[derive(Debug)]
pub struct Title {
    pub name: String,
    pub folder: PathBuf,
    pub config: Config,
    pub libraries: Vec<Library>,
    pub members: BTreeMap<MemberId, Rc<Member>>,
    pub scripts: BTreeMap<MemberId, Rc<Object>>,
    /// In the order in which they are searched.
    pub movie_scripts: Vec<Rc<Object>>,
    pub factories: Vec<(Name, Rc<Object>)>,
    pub score: Score,
    pub labels: Vec<(usize, String)>,
    /// Fields that Lingo has changed hold memory of their own.
    pub edits: BTreeMap<MemberId, Charge>,
    _charge: Charge,
}

impl Title {
    pub fn find(host: &dyn Host, folder: &Path, path: &str) -> Result<Self, OpenError> {
        let file = find(host, folder, path, &[".dir", ".dxr"])?;
        Self::open(host, file.ok_or_else(|| OpenError::Missing(path.into()))?)
    }

    pub fn open(host: &dyn Host, file: File) -> Result<Self, OpenError> {
        let mut movie = read(&file)?;
        movie
            .check_playable()
            .map_err(|error| OpenError::Format(file.name.clone(), error))?;
        add_casts(host, &file, &mut movie)?;
        link_pictures(host, &file, &mut movie)?;
        let mut sources = movie
            .members
            .values()
            .map(|member| member.script.len())
            .sum::<usize>();
        sources += movie.script.len();
        // A script's tree takes many times the room of its text.
        grow(&file, &mut movie, sources * 32)?;
        let mut title = Self {
            name: file.name,
            folder: file.folder,
            config: movie.config,
            libraries: movie.libraries,
            members: movie.members,
            scripts: BTreeMap::new(),
            movie_scripts: Vec::new(),
            factories: Vec::new(),
            score: movie.score,
            labels: movie.labels,
            edits: BTreeMap::new(),
            _charge: Charge::new(movie.bytes),
        };
        let own = title.compile("of the movie", &movie.script)?;
        title.movie_scripts.push(own);
        for (id, member) in title.members.clone() {
            if member.script.is_empty() && !matches!(member.content, Content::Script(_)) {
                continue;
            }
            let name = if member.name.is_empty() {
                id.number.to_string()
            } else {
                member.name.clone()
            };
            let script = title.compile(&name, &member.script)?;
            if matches!(member.content, Content::Script(ScriptKind::Movie)) {
                title.movie_scripts.push(script.clone());
            }
            title.scripts.insert(id, script);
        }
        Ok(title)
    }

    fn compile(&mut self, name: &str, source: &str) -> Result<Rc<Object>, OpenError> {
        let mistake = |error| OpenError::Syntax {
            movie: self.name.clone(),
            script: name.into(),
            error,
        };
        let script = Script::parse(name, source).map_err(mistake)?;
        let factory =
            |factory: &Rc<Script>| (Name::new(&factory.name), Object::new(factory.clone(), 0));
        self.factories.extend(script.factories.iter().map(factory));
        Ok(Object::new(Rc::new(script), 0))
    }

    /// The stage, from 0,0.
    pub fn size(&self) -> Rect {
        Rect::sized(self.config.stage.width(), self.config.stage.height())
    }

    /// Even an empty score has one frame.
    pub fn last_frame(&self) -> usize {
        self.score.frames.len().max(1)
    }

    /// The first member of that name, in the order of the casts.
    pub fn named(&self, name: &str, library: Option<u16>) -> Option<MemberId> {
        let mut members = self
            .members
            .iter()
            .filter(|(id, _)| library.is_none_or(|library| library == id.library));
        members
            .find(|(_, member)| !name.is_empty() && same_name(&member.name, name))
            .map(|(id, _)| *id)
    }
}

pub fn same_name(left: &str, right: &str) -> bool {
    left.chars()
        .flat_map(char::to_lowercase)
        .eq(right.chars().flat_map(char::to_lowercase))
}

fn find(
    host: &dyn Host,
    folder: &Path,
    path: &str,
    endings: &[&str],
) -> Result<Option<File>, OpenError> {
    host.find(folder, path, endings)
        .map_err(|error| OpenError::Unreadable(path.into(), error))
}

fn read(file: &File) -> Result<Movie, OpenError> {
    Movie::read(&file.bytes).map_err(|error| OpenError::Format(file.name.clone(), error))
}

fn grow(file: &File, movie: &mut Movie, bytes: usize) -> Result<(), OpenError> {
    movie.bytes += bytes;
    if movie.bytes > limits::UNPACKED_BYTES {
        let what = format!(
            "with its scripts and linked files it takes over {} MB",
            limits::UNPACKED_BYTES >> 20
        );
        return Err(OpenError::Format(
            file.name.clone(),
            FormatError::TooLarge(what),
        ));
    }
    Ok(())
}

/// Director 4's shared cast fills the slots that the movie leaves empty. Later versions name their external casts.
fn add_casts(host: &dyn Host, file: &File, movie: &mut Movie) -> Result<(), OpenError> {
    let mut casts = Vec::new();
    if movie.config.version == Version::D4 {
        casts.push((1, None));
    }
    let external = (1..=u16::MAX)
        .zip(&movie.libraries)
        .filter(|(_, library)| !library.file.is_empty());
    casts.extend(external.map(|(number, library)| (number, Some(library.file.clone()))));
    for (library, path) in casts {
        let found = match path {
            Some(path) => Some(
                find(host, &file.folder, &path, &[".cst", ".cxt"])?
                    .ok_or(OpenError::Missing(path))?,
            ),
            None => find(host, &file.folder, "shared.dir", &[".dxr"])?,
        };
        let Some(found) = found.filter(|found| found.name != file.name) else {
            continue;
        };
        let cast = read(&found)?;
        grow(file, movie, cast.bytes + found.bytes.len())?;
        for (id, member) in cast.members {
            movie
                .members
                .entry(MemberId::new(library, id.number))
                .or_insert(member);
        }
    }
    Ok(())
}

/// A picture that is missing or unreadable stays unlinked, which is an error only if it is shown.
fn link_pictures(host: &dyn Host, file: &File, movie: &mut Movie) -> Result<(), OpenError> {
    for (id, member) in movie.members.clone() {
        if let Content::Bitmap(bitmap) = &member.content
            && matches!(bitmap.pixels, Pixels::Linked)
            && let Some(picture) = find(host, &file.folder, &member.file, &[])?
        {
            grow(file, movie, picture.bytes.len())?;
            let Ok(linked) = bitmap.linked_to(&picture.bytes) else {
                continue;
            };
            grow(file, movie, 4 * linked.rect().area())?;
            let content = Content::Bitmap(Rc::new(linked));
            movie.members.insert(
                id,
                Rc::new(Member {
                    content,
                    ..Member::clone(&member)
                }),
            );
        }
    }
    Ok(())
}
