//! A movie made ready to play: its casts gathered, its pictures linked and its scripts compiled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{File, Host};
use crate::format::FormatError;
use crate::geometry::Rect;
use crate::limits;
use crate::lingo::{Charge, Name, Object, Script};
use crate::movie::{
    Bytecode, Config, Content, Library, Member, MemberId, Movie, Pixels, Platform, Score,
    ScriptKind, Version,
};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot find {0} in the movie's folder")]
    Missing(String),
    #[error("cannot read {0}: {1}")]
    Unreadable(String, std::io::Error),
    #[error("cannot play {0}: {1}")]
    Format(String, FormatError),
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
    /// The scripts that cannot be read whole, until the log has named them.
    pub mistakes: Vec<String>,
    _charge: Charge,
}

impl Title {
    pub fn locate(host: &dyn Host, folder: &Path, path: &str) -> Result<File, OpenError> {
        find(host, folder, path, &[".dir", ".dxr", ".dcr", ".mmm"])?
            .ok_or_else(|| OpenError::Missing(path.into()))
    }

    /// Bytecode comes first, unless `from_source`.
    pub fn open(host: &dyn Host, file: File, from_source: bool) -> Result<Self, OpenError> {
        let mut movie = read(&file)?;
        movie
            .check_playable()
            .map_err(|error| OpenError::Format(file.name.clone(), error))?;
        add_casts(host, &file, &mut movie)?;
        link_pictures(host, &file, &mut movie)?;
        let mut sources = movie
            .members
            .values()
            .map(|member| member.script.len() + member.macros().map_or(0, |it| it.len()))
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
            mistakes: Vec::new(),
            _charge: Charge::new(movie.bytes),
        };
        let own = title.compile(
            "of the movie",
            &movie.script,
            movie.code.as_deref(),
            from_source,
        );
        title.movie_scripts.push(own);
        for (id, member) in title.members.clone() {
            let name = || {
                if member.name.is_empty() {
                    id.number.to_string()
                } else {
                    member.name.clone()
                }
            };
            if title.config.is_early
                && let Some(macros) = member.macros()
            {
                let script = title.compile(&name(), &macros, None, from_source);
                title.movie_scripts.push(script);
            }
            if !member.has_script() && !matches!(member.content, Content::Script(_)) {
                continue;
            }
            let script =
                title.compile(&name(), &member.script, member.code.as_deref(), from_source);
            if matches!(member.content, Content::Script(ScriptKind::Movie)) {
                title.movie_scripts.push(script.clone());
            }
            title.scripts.insert(id, script);
        }
        Ok(title)
    }

    fn compile(
        &mut self,
        name: &str,
        source: &str,
        code: Option<&Bytecode>,
        from_source: bool,
    ) -> Rc<Object> {
        let script = match code.filter(|_| !from_source || source.is_empty()) {
            Some(code) => Script::decompile(name, code, source),
            None => Script::parse_leniently(name, source),
        };
        if let Some(mistake) = script.mistakes.first() {
            let what = if mistake.line == 0 {
                mistake.message.clone()
            } else {
                mistake.to_string()
            };
            self.mistakes.push(format!(
                "script \"{name}\" of {} has a part that fails if it is called: {what}",
                self.name
            ));
        }
        let factory =
            |factory: &Rc<Script>| (Name::new(&factory.name), Object::new(factory.clone(), 0));
        self.factories.extend(script.factories.iter().map(factory));
        Object::new(Rc::new(script), 0)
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
    Movie::of_forks(file.forks(), file.start)
        .map_err(|error| OpenError::Format(file.name.clone(), error))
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

/// Up to Director 4, a shared cast fills the slots that the movie leaves empty. Later versions name their external casts.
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
                find(host, &file.folder, &path, &[".cst", ".cxt", ".cct"])?
                    .ok_or(OpenError::Missing(path))?,
            ),
            None => match (movie.config.is_early, movie.config.platform) {
                (false, _) => find(host, &file.folder, "shared.dir", &[".dxr"])?,
                (true, Platform::Mac) => find(host, &file.folder, "Shared Cast", &[])?,
                (true, Platform::Windows) => find(host, &file.folder, "shardcst.mmm", &[])?,
            },
        };
        let Some(found) = found.filter(|found| found.name != file.name) else {
            continue;
        };
        let cast = read(&found)?;
        grow(
            file,
            movie,
            cast.bytes
                + if found.start == 0 {
                    found.bytes.len()
                } else {
                    0
                },
        )?;
        for (id, member) in cast.members.into_iter().filter(|(id, _)| id.library == 1) {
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
