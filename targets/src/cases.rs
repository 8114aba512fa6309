//! Names and patterns, and the things in a folder that they can stand for.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use framelab_detection::name;
use globset::{GlobBuilder, GlobMatcher};

/// A folder that holds this is a movie's source.
const SOURCE_FILE: &str = "movie.toml";

/// The characters that make a name a pattern.
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Endings of the files that hold a Mac file's other parts.
pub(crate) const SIDECARS: [&str; 2] = [".rsrc", ".finf"];

/// One entry of a list of cases.
#[derive(Debug, Clone)]
pub(crate) enum Selector {
    /// Passed to the engine as it is, whatever it holds: upstream's names have `*` in them.
    Verbatim(String),
    /// Stored or decoded.
    Name(String),
    Pattern {
        text: String,
        glob: GlobMatcher,
    },
}

impl Selector {
    /// `*` and `?` stay within a folder, `**` does not, and `\` makes the next character plain.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut plain = String::new();
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            if WILDCARDS.contains(&c) {
                let glob = glob(text.trim_start_matches("./").trim_end_matches('/'), false)?;
                let text = text.to_owned();
                return Ok(Self::Pattern { text, glob });
            }
            let escaped = chars.next_if(|&next| c == '\\' && is_special(next));
            plain.push(escaped.unwrap_or(c));
        }
        Ok(Self::Name(plain))
    }

    /// The text that [`Selector::parse`] reads as just this name.
    pub fn escape(name: &str) -> String {
        let mut text = String::new();
        for (at, c) in name.char_indices() {
            if WILDCARDS.contains(&c) || c == '\\' || (c == '!' && at == 0) {
                text.push('\\');
            }
            text.push(c);
        }
        text
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Verbatim(text) | Self::Name(text) | Self::Pattern { text, .. } => text,
        }
    }

    /// Whether it stands for a case, under either spelling of its name.
    pub fn matches(&self, stored: &str) -> bool {
        let is_it = |name: &str| {
            name == self.text() || matches!(self, Self::Pattern { glob, .. } if glob.is_match(name))
        };
        is_it(stored) || (stored.contains("xn--") && is_it(&name::display(stored)))
    }
}

fn is_special(c: char) -> bool {
    WILDCARDS.contains(&c) || matches!(c, '\\' | '!' | ']' | '}')
}

pub(crate) fn glob(text: &str, any_case: bool) -> Result<GlobMatcher, String> {
    let built = GlobBuilder::new(text)
        .literal_separator(true)
        .backslash_escape(true)
        .case_insensitive(any_case)
        .build();
    built
        .map(|glob| glob.compile_matcher())
        .map_err(|error| format!("{text:?} is not a pattern: {}", error.kind()))
}

/// Whether ScummVM takes a file of this name as the sign of a folder of loose Director movies.
pub(crate) fn is_marker(file: &str) -> bool {
    let file = file.to_ascii_lowercase();
    let version = file.strip_suffix("-mac").or(file.strip_suffix("-win"));
    let is_version = |text: &str| matches!(text.as_bytes(), [b'd', b'2'..=b'9']);
    file == "director-movie" || version.is_some_and(is_version)
}

/// A folder's content, by `/`-separated paths.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    /// Files, and movie source folders in place of their files.
    entries: BTreeSet<String>,
    folders: BTreeSet<String>,
    sources: BTreeSet<String>,
    /// Entries whose real names are not Unicode, so that no case can name them.
    garbled: HashSet<String>,
    /// Every entry as ScummVM compares it.
    folded: HashSet<String>,
}

impl Contents {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut contents = Self::default();
        let mut paths = Vec::new();
        for file in files {
            let parts: Vec<_> = file.iter().map(|part| part.to_string_lossy()).collect();
            let path = parts.join("/");
            if file.to_str().is_none() {
                contents.garbled.insert(path.clone());
            }
            if let Some((folder, SOURCE_FILE)) = path.rsplit_once('/') {
                contents.sources.insert(folder.to_owned());
            }
            paths.push(path);
        }
        for path in &paths {
            // The outermost one: a source may keep the source of a linked movie inside it.
            let above = || path.match_indices('/').map(|(at, _)| &path[..at]);
            let source = above().find(|folder| contents.sources.contains(*folder));
            let entry = source.unwrap_or(path);
            let folders = above().take_while(|folder| folder.len() <= entry.len());
            contents.folders.extend(folders.map(str::to_owned));
            contents.folded.insert(fold(entry));
            contents.entries.insert(entry.to_owned());
        }
        contents
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains(name)
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.sources.contains(name)
    }

    pub fn is_garbled(&self, name: &str) -> bool {
        self.garbled.contains(name)
    }

    /// The stored name of the entry that has this stored or decoded name.
    pub fn stored(&self, wanted: &str) -> Option<&str> {
        let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
        let exact = self.entries.get(wanted).map(String::as_str);
        let decodes = |entry: &&str| entry.contains("xn--") && name::display(entry) == wanted;
        exact.or_else(|| self.entries().find(decodes))
    }

    /// Whether ScummVM would find a movie of this name. It ignores case and punycode, and looks
    /// for the files in which a Mac file is kept elsewhere.
    pub fn has_movie(&self, movie: &str) -> bool {
        let movie = fold(&movie.replace('\\', "/"));
        let endings = ["", ".bin", ".rsrc", ".dir", ".dxr", ".mmm"];
        endings
            .iter()
            .any(|ending| self.folded.contains(&format!("{movie}{ending}")))
    }

    /// What a pattern matches, in order. One that ends in `/` matches folders. As in a shell,
    /// hidden files match only when asked for; with `movies`, nor does what cannot be a movie.
    pub fn matching(&self, pattern: &Selector, movies: bool) -> Vec<&str> {
        let text = pattern.text().trim_start_matches("./");
        if let Some(exact) = self.stored(text) {
            return vec![exact];
        }
        let is_hidden = |path: &str| path.starts_with('.') || path.contains("/.");
        let is_support = |path: &str| {
            let file = path.rsplit('/').next().unwrap_or(path);
            let is_sidecar = SIDECARS
                .iter()
                .any(|end| file.ends_with(end) && !text.ends_with(end));
            is_sidecar || is_marker(file) || matches!(file, "scummvm.conf" | crate::DEFAULT_FILE)
        };
        let among = if text.ends_with('/') {
            &self.folders
        } else {
            &self.entries
        };
        among
            .iter()
            .map(String::as_str)
            .filter(|path| (is_hidden(text) || !is_hidden(path)) && !(movies && is_support(path)))
            .filter(|path| pattern.matches(path))
            .collect()
    }
}

fn fold(path: &str) -> String {
    name::display(path).to_lowercase()
}
