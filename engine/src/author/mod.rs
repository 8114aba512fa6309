//! The movie compiler: a folder of TOML, Lingo and PNG files becomes a real Director file.
//!
//! `source` is what people type, `resolve` checks it and turns it into a `movie`, and `write`
//! lays that out as bytes. Only `resolve` can find a mistake; the same folder always gives the
//! same bytes.

mod cast;
mod colors;
mod mistake;
mod movie;
mod palettes;
mod picture;
mod resolve;
mod score;
mod source;
mod text;
mod values;
mod write;

use std::collections::BTreeSet;
use std::path::Path;

pub use mistake::Mistake;

use colors::Colors;
use movie::Movie;
use values::{Platform, Version};

/// The file that makes a folder the source of a movie.
pub const SOURCE_FILE: &str = "movie.toml";

/// The input script in a source folder, if the movie has one.
pub const INPUT_FILE: &str = "input.txt";

/// What a source folder compiles to. All of it belongs in one folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Compiled {
    /// The name of the file to play.
    pub movie: String,
    /// The name of the empty file by which ScummVM knows the version and platform, such as
    /// `D4-win`. A folder can hold only one.
    pub marker: String,
    /// Names and contents, sorted by name: the movie, its linked movies, its input script as
    /// `MOVIE.input`, and the marker.
    pub files: Vec<(String, Vec<u8>)>,
}

/// Whether `folder` is the source of a movie.
pub fn is_source(folder: &Path) -> bool {
    folder.join(SOURCE_FILE).is_file()
}

/// The name of the input script that goes with a compiled movie.
pub fn input_name(movie: &str) -> String {
    format!("{movie}.input")
}

/// Every name that [`Compiled::marker`] can have.
pub fn markers() -> impl Iterator<Item = String> {
    let of = |version| [Platform::Win, Platform::Mac].map(|platform| marker(version, platform));
    [Version::Four, Version::Six].into_iter().flat_map(of)
}

fn marker(version: Version, platform: Platform) -> String {
    format!("D{}-{}", version.number(), platform.word())
}

/// Compiles a source folder in memory. The movie is named after the folder.
pub fn compile(folder: &Path) -> Result<Compiled, Mistake> {
    let (movie, colors) = resolve::top_movie(folder)?;
    let marker = marker(movie.version, movie.platform);
    let mut files = vec![(marker.clone(), Vec::new())];
    if let Some(input) = resolve::input_script(folder)? {
        files.push((input_name(&movie.file_name), input));
    }
    write_all(&movie, &colors, &mut files);
    files.sort();
    let mut names = BTreeSet::new();
    if let Some((name, _)) = files
        .iter()
        .find(|(name, _)| !names.insert(name.to_lowercase()))
    {
        let twice = format!("{} makes two files named {name}", folder.display());
        return Err(Mistake::plain(twice).help("give each linked movie's folder a name of its own"));
    }
    Ok(Compiled {
        movie: movie.file_name,
        marker,
        files,
    })
}

fn write_all(movie: &Movie, colors: &Colors, files: &mut Vec<(String, Vec<u8>)>) {
    files.push((movie.file_name.clone(), write::file(movie, colors)));
    for linked in &movie.linked {
        write_all(linked, colors, files);
    }
}
