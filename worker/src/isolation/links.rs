//! An overlay passes a link on as it is, so a write would go through to the file outside, and a
//! relative link would break. A layer above the game holds copies in place of such links.

use std::path::{Component, Path};
use std::{fs, io};

use walkdir::WalkDir;

use super::copy::{copy_file, list};
use super::scratch::{is_foreign, remove};

/// Fills `layer` for a game, and says whether there was anything to put in it.
pub(super) fn make_layer(game: &Path, layer: &Path) -> io::Result<bool> {
    remove(layer)?;
    for entry in WalkDir::new(game)
        .into_iter()
        .filter_entry(|entry| !is_foreign(entry))
    {
        let entry = entry?;
        let link = entry.path();
        if !entry.path_is_symlink() || leads_down(&fs::read_link(link)?) {
            continue;
        }
        let place = layer.join(link.strip_prefix(game).map_err(io::Error::other)?);
        fs::create_dir_all(place.parent().unwrap_or(layer))?;
        match link.canonicalize() {
            Ok(file) if file.is_file() => copy_file(&file, &place)?,
            Ok(folder)
                if folder.is_dir() && !(folder.starts_with(game) && link.starts_with(&folder)) =>
            {
                fs::create_dir(&place)?;
                for (inside, is_folder) in list(&folder)? {
                    match is_folder {
                        true => fs::create_dir(place.join(inside))?,
                        false => copy_file(&folder.join(&inside), &place.join(inside))?,
                    }
                }
            }
            // Writing to a link that leads nowhere would make the file outside.
            _ => hide(&place)?,
        }
    }
    Ok(layer.exists())
}

/// Such a link stays within the overlay, as every link that it may pass does.
fn leads_down(target: &Path) -> bool {
    target
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// A device numbered 0 in a layer hides what lies beneath, and anyone may make one.
#[cfg(target_os = "linux")]
fn hide(place: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, FileType, Mode, mknodat};
    Ok(mknodat(
        CWD,
        place,
        FileType::CharacterDevice,
        Mode::empty(),
        0,
    )?)
}

#[cfg(not(target_os = "linux"))]
fn hide(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
