//! The templates and assets inside the binary.
//!
//! A debug build reads them afresh from `$FRAMELAB_DASHBOARD_SOURCE`, if that names this crate's
//! folder, so that a page can be worked on without compiling.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use framelab_model::Digest;
use include_dir::{Dir, DirEntry, File, include_dir};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");
static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// Changes with any asset. It is part of their addresses, so browsers may keep them for ever.
pub(crate) static ASSETS_VERSION: LazyLock<String> = LazyLock::new(|| {
    let digests: Vec<_> = walk(&ASSETS)
        .iter()
        .map(|file| Digest::of(file.contents()))
        .collect();
    Digest::of_json(&digests).short()
});

/// The folder to read from in place of the binary.
pub(crate) fn live_source() -> Option<PathBuf> {
    let source = env::var_os("FRAMELAB_DASHBOARD_SOURCE")?;
    cfg!(debug_assertions).then(|| source.into())
}

/// Every template's name and text.
pub(crate) fn templates() -> Vec<(String, String)> {
    let named = |file: &'static File<'static>| {
        let text = String::from_utf8_lossy(&contents("templates", file)).into_owned();
        (file.path().to_string_lossy().into_owned(), text)
    };
    walk(&TEMPLATES).into_iter().map(named).collect()
}

/// An asset's media type and bytes.
pub(crate) fn asset(name: &str) -> Option<(&'static str, Cow<'static, [u8]>)> {
    let file = ASSETS.get_file(name)?;
    let media_type = match Path::new(name).extension()?.to_str()? {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Some((media_type, contents("assets", file)))
}

fn contents(folder: &str, file: &'static File<'static>) -> Cow<'static, [u8]> {
    let live = live_source().and_then(|dir| fs::read(dir.join(folder).join(file.path())).ok());
    live.map_or(Cow::Borrowed(file.contents()), Cow::Owned)
}

fn walk(dir: &Dir<'static>) -> Vec<&'static File<'static>> {
    let files = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => walk(inner),
        DirEntry::File(file) => vec![file],
    };
    dir.entries().iter().flat_map(files).collect()
}
