//! Finds ScummVM's fonts, data files and themes. ScummVM itself looks only where it was configured
//! to be installed and in its working folder, which in the lab is the game's.

use std::path::{Path, PathBuf};

/// What its Director engine draws with.
const DATA_FILES: [&str; 4] = [
    "classicmacfonts.dat",
    "macgui.dat",
    "encoding.dat",
    "fonts.dat",
];
const THEME_FILES: [&str; 3] = ["scummremastered.zip", "scummmodern.zip", "scummclassic.zip"];
/// The kinds of file that it installs in its data folder.
const EXTENSIONS: [&str; 8] = ["dat", "zip", "cpt", "tbl", "lab", "m4b", "dic", "ccs"];

/// From the program's folder: a copy by hand, `make dist-generic`, a source tree, `make install`.
const PLACES: [&str; 6] = [
    "",
    "data",
    "dists/engine-data",
    "gui/themes",
    "share/scummvm",
    "../share/scummvm",
];

/// The folders that hold a ScummVM build's own files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EngineData {
    /// For its setting `extrapath`.
    pub data: Option<PathBuf>,
    /// For its setting `themepath`.
    pub themes: Option<PathBuf>,
}

impl EngineData {
    /// The data files and themes themselves.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.data.iter().chain(&self.themes);
        folders.flat_map(|folder| super::dependencies::files_in(folder, is_data_file))
    }

    /// What the Director engine loads as it starts. Without them it draws text and windows wrongly.
    pub const NEEDED: [&str; 2] = [DATA_FILES[0], DATA_FILES[1]];

    /// Those of them that its folder lacks.
    pub fn missing(&self) -> Vec<&'static str> {
        let has = |file: &str| self.data.as_ref().is_some_and(|it| it.join(file).is_file());
        Self::NEEDED.into_iter().filter(|file| !has(file)).collect()
    }

    /// Searches near a program, and near its target if it is a link.
    pub fn find(program: &Path) -> Self {
        let programs = [Some(program.to_owned()), program.canonicalize().ok()];
        let folders = programs.iter().flatten().filter_map(|it| it.parent());
        let folders = folders.flat_map(|it| [Some(it.to_owned()), source_tree(it)]);
        let places: Vec<PathBuf> = (folders.flatten())
            .flat_map(|folder| PLACES.map(|place| folder.join(place)))
            .filter_map(|place| place.canonicalize().ok())
            .collect();
        Self {
            data: fullest(&places, &DATA_FILES),
            themes: fullest(&places, &THEME_FILES),
        }
    }
}

/// Whether ScummVM may read a file that lies in one of these folders.
pub(super) fn is_data_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
}

/// The first of the places that hold the most of these files.
fn fullest(places: &[PathBuf], files: &[&str]) -> Option<PathBuf> {
    let held = |place: &&PathBuf| files.iter().filter(|it| place.join(it).is_file()).count();
    let places = places.iter().rev().filter(|place| held(place) > 0);
    places.max_by_key(held).cloned()
}

/// Run from another folder, `configure` writes a Makefile that names the source tree at its top.
fn source_tree(folder: &Path) -> Option<PathBuf> {
    let start = super::start_of(&folder.join("Makefile")).ok()?;
    let start = String::from_utf8_lossy(&start);
    let path = start.lines().find_map(|it| it.strip_prefix("srcdir = "))?;
    Some(folder.join(path))
}
