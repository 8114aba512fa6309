//! A folder made ready for one case, outside any run.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use framelab_model::Tree;
use framelab_targets::{HashCache, snapshot};
use framelab_worker::playthrough::PlaySetup;
use framelab_worker::{Invocation, Layout, LocalBuild, Screen, invocation_in};

use crate::probe::Subject;
use crate::{Error, Refusal, Result};

/// Copies the game into `dir`, which is empty, writes what the engine needs beside it, and gives
/// the command.
pub(crate) fn stage(
    subject: &Subject,
    build: &LocalBuild,
    dir: &Path,
    screen: Screen,
    setup: Option<&PlaySetup>,
) -> Result<(Invocation, Layout)> {
    let data = subject.folder_on(build).ok_or(Refusal::NotInBuild)?;
    let layout = Layout {
        engine: build
            .root
            .join(Tree::decode_path(&build.build.exe).map_err(Error::input)?),
        game: dir.join("game"),
        scratch: dir.to_owned(),
        data,
    };
    let tree = snapshot(&layout.data, &mut HashCache::default()).map_err(Error::input)?;
    let made = copy(&tree, &layout.data, &layout.game).and_then(|()| {
        let mut run = invocation_in(
            &build.root,
            &subject.target,
            &subject.target.cases[0],
            build.build.kind,
            &layout,
            screen,
        )?;
        setup
            .iter()
            .for_each(|setup| setup.apply(&mut run, &layout));
        run.folders.iter().try_for_each(fs::create_dir_all)?;
        run.files
            .iter()
            .try_for_each(|(path, bytes)| fs::write(path, bytes))?;
        Ok(run)
    });
    let run = made.map_err(|error| {
        Error::system(error).context(format!("cannot set the case up in {}", dir.display()))
    })?;
    Ok((run, layout))
}

fn copy(tree: &Tree, from: &Path, to: &Path) -> io::Result<()> {
    let path = |text: &str| Tree::decode_path(text).map_err(io::Error::other);
    fs::create_dir_all(to)?;
    for folder in &tree.empty_folders {
        fs::create_dir_all(to.join(path(folder)?))?;
    }
    for file in &tree.files {
        let (original, copy) = (from.join(path(&file.path)?), to.join(path(&file.path)?));
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(original, &copy)?;
        fs::set_permissions(
            &copy,
            Permissions::from_mode(if file.executable { 0o755 } else { 0o644 }),
        )?;
    }
    Ok(())
}
