//! Which picture of one folder goes with which of the other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::listing::{LeftOut, has_picture_extension, pictures};

/// A picture's files. One side may be without.
#[derive(Debug)]
pub(super) struct Pair {
    /// Its path inside the folders: the new one's, where they differ.
    pub name: PathBuf,
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

/// Pairs by path, and then a lone `a.bmp` with a lone `a.png`.
pub(super) fn folders(old: &Path, new: &Path, left_out: &mut LeftOut) -> Vec<Pair> {
    let (in_old, in_new) = (pictures(old, left_out), pictures(new, left_out));
    let mut only_old: HashMap<PathBuf, Vec<&PathBuf>> = HashMap::new();
    for name in in_old.difference(&in_new) {
        only_old.entry(stem(name)).or_default().push(name);
    }
    let mut pairs = Vec::new();
    for name in &in_new {
        let partner = in_old
            .get(name)
            .or_else(|| only_old.get_mut(&stem(name))?.pop());
        pairs.push(Pair {
            name: name.clone(),
            old: partner.map(|name| old.join(name)),
            new: Some(new.join(name)),
        });
    }
    pairs.extend(only_old.into_values().flatten().map(|name| Pair {
        name: name.clone(),
        old: Some(old.join(name)),
        new: None,
    }));
    pairs.sort_by_cached_key(|pair| (counting_order(&pair.name), pair.name.clone()));
    pairs
}

/// What files of one picture in different formats share. `shot.001` is not `shot.002`.
fn stem(name: &Path) -> PathBuf {
    if has_picture_extension(name) {
        name.with_extension("")
    } else {
        name.to_owned()
    }
}

/// A key that puts `2.png` before `10.png`.
fn counting_order(name: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
