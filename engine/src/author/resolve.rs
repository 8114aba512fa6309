//! From a source folder to a checked [`Movie`]: the movie's own settings, and the files it names.
//! `cast`, `score` and `palettes` do the rest.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use toml::Spanned;

use super::colors::Colors;
use super::movie::{Body, Member, MemberNumber, Movie, PaletteChoice, ScriptKind};
use super::picture::{Picture, PictureError};
use super::source::{Key, MovieSource};
use super::text::{TextFile, read_bytes};
use super::values::{Names, Platform, Size, Version};
use super::{INPUT_FILE, Mistake, SOURCE_FILE};
use crate::{InputScript, lingo};

/// How deep linked movies may nest. A folder can be a link to its own parent.
const MAX_DEPTH: u8 = 4;

/// The most movies that one folder may compile to.
const MAX_MOVIES: usize = 64;

const DEFAULT_STAGE: Size = Size {
    width: 320,
    height: 240,
};

/// What a movie shares with the movies that it links.
pub(super) struct Family {
    pub version: Version,
    pub platform: Platform,
    pub colors: Colors,
    pub bitmap_bytes: usize,
    /// `None` when each movie carries the palette as a member.
    pub system_palette: Option<PaletteChoice>,
    movies: usize,
}

/// One movie while it is being checked.
pub(super) struct Resolver<'a> {
    pub toml: &'a TextFile,
    pub family: &'a mut Family,
    pub cast: BTreeMap<MemberNumber, Member>,
    /// Every `[[member]]` by its name in lower case, and so also those still to be read.
    pub declared: BTreeMap<String, MemberNumber>,
    /// The members made from a file that was named in place of a member.
    pub implied: BTreeMap<(String, Option<ScriptKind>), MemberNumber>,
    pub last_number: MemberNumber,
    folder: &'a Path,
    depth: u8,
    check_lingo: bool,
    linked: BTreeMap<PathBuf, Movie>,
}

/// The movie in `folder`, and the palette of it and all that it links.
pub(super) fn top_movie(folder: &Path) -> Result<(Movie, Colors), Mistake> {
    let path = folder.join(SOURCE_FILE);
    let bytes = read_bytes(&path).map_err(|error| {
        Mistake::plain(format!("cannot read {}: {error}", path.display())).help(format!(
            "a movie's source is a folder that holds {SOURCE_FILE}"
        ))
    })?;
    let toml = TextFile::decode(&path, &bytes)?;
    let source = parse(&toml)?;
    let mut family = Family {
        version: source
            .version
            .as_ref()
            .map_or(Version::Four, |v| *v.get_ref()),
        platform: source
            .platform
            .as_ref()
            .map_or(Platform::Win, |p| *p.get_ref()),
        colors: Colors::growing(),
        bitmap_bytes: 0,
        system_palette: None,
        movies: 1,
    };
    let mut resolver = Resolver::new(folder, &toml, &mut family, 0);
    resolver.choose_palette(&source)?;
    let movie = resolver.movie(&source)?;
    Ok((movie, family.colors))
}

/// The folder's input script, if it has one.
pub(super) fn input_script(folder: &Path) -> Result<Option<Vec<u8>>, Mistake> {
    let path = folder.join(INPUT_FILE);
    let file = match read_bytes(&path) {
        Ok(bytes) => TextFile::decode(&path, &bytes)?,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => {
            let path = path.display();
            return Err(Mistake::plain(format!("cannot read {path}: {error}")));
        }
    };
    InputScript::parse(file.text.as_bytes())
        .map_err(|error| file.on_line(error.line, error.message))?;
    Ok(Some(file.text.into_bytes()))
}

fn parse(toml: &TextFile) -> Result<MovieSource, Mistake> {
    // Parsing takes up to a hundred times as much memory.
    if toml.text.len() > 2 << 20 {
        return Err(toml.mistake(0..0, "it is over the limit of 2 MiB"));
    }
    toml::from_str(&toml.text)
        .map_err(|error| toml.mistake(error.span().unwrap_or(0..0), error.message()))
}

/// `NAME.dir`. A punycode name stays as it is, since it encodes the whole of a file's name.
fn file_name(folder: &Path) -> Result<String, Mistake> {
    let whole = match folder.file_name() {
        Some(_) => folder.to_owned(),
        None => folder.canonicalize().unwrap_or_default(),
    };
    match whole.file_name().and_then(|name| name.to_str()) {
        Some(name) if name.starts_with("xn--") => Ok(name.to_owned()),
        Some(name) => Ok(format!("{name}.dir")),
        None => Err(Mistake::plain(format!(
            "a movie is named after its folder, and {} has no name in UTF-8",
            folder.display()
        ))),
    }
}

impl<'a> Resolver<'a> {
    fn new(folder: &'a Path, toml: &'a TextFile, family: &'a mut Family, depth: u8) -> Self {
        Self {
            toml,
            family,
            cast: BTreeMap::new(),
            declared: BTreeMap::new(),
            implied: BTreeMap::new(),
            last_number: 0,
            folder,
            depth,
            check_lingo: true,
            linked: BTreeMap::new(),
        }
    }

    fn movie(mut self, source: &MovieSource) -> Result<Movie, Mistake> {
        self.check_lingo = source.check_lingo.unwrap_or(true);
        let background = self.color(&source.background, 0)?;
        self.members(&source.member)?;
        for file in each(&source.script) {
            self.script_member(&file, ScriptKind::Movie)?;
        }
        let mut score = self.score(source)?;
        for folder in each(&source.links) {
            self.link(&folder)?;
        }
        let palette = match (&source.palette, self.family.system_palette) {
            (Some(name), _) => self.palette(name)?,
            (None, Some(system)) => system,
            (None, None) => {
                let name = Spanned::new(0..0, "movie palette".to_owned());
                PaletteChoice::Member(self.append(&name, Vec::new(), Body::MoviePalette)?)
            }
        };
        score.start_with(palette);
        let slots = 1..=self.last_number;
        Ok(Movie {
            file_name: file_name(self.folder)?,
            version: self.family.version,
            platform: self.family.platform,
            stage: source.stage.unwrap_or(DEFAULT_STAGE),
            background,
            palette,
            tempo: source.tempo.map_or(15, |tempo| tempo.0 as u8),
            cast: slots.map(|number| self.cast.remove(&number)).collect(),
            score,
            linked: self.linked.into_values().collect(),
        })
    }

    /// Compiles the movie in a subfolder, once however often it is named.
    pub fn link(&mut self, name: &Spanned<String>) -> Result<&Movie, Mistake> {
        let relative: PathBuf = Path::new(name.get_ref()).components().collect();
        let inside = |part| matches!(part, Component::Normal(_));
        if relative.as_os_str().is_empty() || !relative.components().all(inside) {
            return Err(self
                .toml
                .at(name, "a linked movie is a folder inside this one"));
        }
        if !self.linked.contains_key(&relative) {
            let movie = self.linked_movie(name, &relative)?;
            self.linked.insert(relative.clone(), movie);
        }
        Ok(&self.linked[&relative])
    }

    fn linked_movie(&mut self, name: &Spanned<String>, relative: &Path) -> Result<Movie, Mistake> {
        self.family.movies += 1;
        if self.depth == MAX_DEPTH || self.family.movies > MAX_MOVIES {
            let limit = format!("the limit is {MAX_MOVIES} movies, linked {MAX_DEPTH} deep");
            return Err(self.toml.at(name, limit));
        }
        let file = relative.join(SOURCE_FILE).display().to_string();
        let toml = self.text_file(&Spanned::new(name.span(), file))?;
        let source = parse(&toml)?;
        let (version, platform) = (self.family.version, self.family.platform);
        let version = source
            .version
            .as_ref()
            .filter(|own| *own.get_ref() != version);
        let platform = source
            .platform
            .as_ref()
            .filter(|own| *own.get_ref() != platform);
        let own = [
            version.map(Spanned::span),
            platform.map(Spanned::span),
            source.palette.as_ref().map(Spanned::span),
        ];
        if let Some(span) = own.into_iter().flatten().next() {
            let shared = "a linked movie has the version, platform and palette of its host";
            return Err(toml.mistake(span, shared).help("remove this line"));
        }
        let folder = self.folder.join(relative);
        Resolver::new(&folder, &toml, self.family, self.depth + 1).movie(&source)
    }

    /// Reads a PNG and makes something of it; what goes wrong is shown where the file is named.
    pub fn picture<T>(
        &mut self,
        file: &Spanned<String>,
        make: impl FnOnce(Picture, &mut Colors) -> Result<T, PictureError>,
    ) -> Result<T, Mistake> {
        Picture::decode(&self.bytes(file)?)
            .and_then(|picture| make(picture, &mut self.family.colors))
            .map_err(|error| self.toml.at(file, format!("{}: {error}", file.get_ref())))
    }

    /// The text of a script as Director stores it.
    pub fn lingo(&self, file: &Spanned<String>) -> Result<Vec<u8>, Mistake> {
        let script = self.text_file(file)?;
        let stored = script.encoded(self.family.platform)?;
        if self.check_lingo {
            lingo::check(&script.text).map_err(|error| {
                let help =
                    "to compile it as it is, put `check_lingo = false` at the top of movie.toml";
                script
                    .on_line(error.line as usize, error.message)
                    .help(help)
            })?;
        }
        Ok(stored)
    }

    fn text_file(&self, file: &Spanned<String>) -> Result<TextFile, Mistake> {
        TextFile::decode(&self.folder.join(file.get_ref()), &self.bytes(file)?)
    }

    fn bytes(&self, file: &Spanned<String>) -> Result<Vec<u8>, Mistake> {
        if Path::new(file.get_ref()).has_root() {
            return Err(self
                .toml
                .at(file, format!("paths are relative to {SOURCE_FILE}")));
        }
        let path = self.folder.join(file.get_ref());
        read_bytes(&path).map_err(|error| {
            self.toml
                .at(file, format!("cannot read {}: {error}", path.display()))
        })
    }
}

/// Each name of a key, with the key's place.
pub(super) fn each(names: &Key<Names>) -> impl Iterator<Item = Spanned<String>> {
    names.iter().flat_map(|names| {
        let each = names.get_ref().0.iter();
        each.map(|name| Spanned::new(names.span(), name.clone()))
    })
}
