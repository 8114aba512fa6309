//! The score, cast and scripts of a stored case's movie, for the dashboard.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use framelab_detection::name;
use framelab_history::Lab;
use framelab_model::{Blob, CaseKey, DataHome, Digest, RunId, Target, Tree, TreeEntry};
use serde_json::{Value, json};

use crate::Context;
use crate::targets::Selection;

const MAX_MOVIE_BYTES: u64 = 128 << 20;

/// The movie that a case starts with, or another of its game by its file's name. It is read from
/// the lab, or else from where the run found it if it is unchanged. The error is for people.
pub fn movie_outline(
    lab: &Lab,
    (run, key): (RunId, &CaseKey),
    movie: Option<&str>,
    context: &Context,
) -> Result<Value, String> {
    let recipe = lab
        .diagnose()
        .recipe(run, key)
        .map_err(|error| error.to_string())?;
    let target = &recipe.target;
    let (tree, inside) = match &target.data.home {
        DataHome::Build { folder, .. } => (Some(recipe.build.digest), format!("{folder}/")),
        _ => (target.data.digest, String::new()),
    };
    let stored =
        tree.and_then(|it| serde_json::from_slice(&lab.blobs().read(Blob::file(it)).ok()?).ok());
    let mut here = stored
        .is_none()
        .then(|| where_it_ran(lab, run, target, context))
        .flatten();
    let tree: Tree = stored
        .or(here.as_ref().map(|it| it.0.clone()))
        .ok_or(NOT_HERE)?;
    let own = target
        .cases
        .first()
        .map_or("", |it| it.file.as_ref().unwrap_or(&it.name));
    let entry = find(&tree, &format!("{inside}{own}"), movie)
        .ok_or("the game has no such file, or the case is not a movie")?;
    let mut read = |entry: &TreeEntry| {
        if entry.size > MAX_MOVIE_BYTES {
            return Err(format!("the movie has over {} MiB", MAX_MOVIE_BYTES >> 20));
        }
        let file = lab.blobs().read(Blob::file(entry.digest)).ok().or_else(|| {
            here = here
                .take()
                .or_else(|| where_it_ran(lab, run, target, context));
            std::fs::read(here.as_ref()?.1.join(Tree::decode_path(&entry.path).ok()?))
                .ok()
                .filter(|it| Digest::of(it) == entry.digest)
        });
        framelab_engine::outline::outline(&file.ok_or(NOT_HERE)?)
            .map_err(|why| format!("the built-in engine cannot read it: {why}"))
    };
    let outline = read(entry).or_else(|why| {
        resource_forks(&tree, entry)
            .find_map(|it| read(it).ok())
            .ok_or(why)
    })?;
    let mut shown = json!(outline);
    shown["name"] = name::display(&entry.path).into();
    for (place, member) in outline.members.iter().enumerate() {
        let address = member
            .thumbnail
            .as_ref()
            .map(|png| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)));
        shown["members"][place]["thumbnail"] = address.into();
    }
    Ok(shown)
}

const NOT_HERE: &str = "the lab does not hold the game, and it is not where the run found it";

/// An engine names a movie without its folder, in any case, and perhaps without its ending.
fn find<'a>(tree: &'a Tree, own: &str, movie: Option<&str>) -> Option<&'a TreeEntry> {
    let plain = |path: &str| name::decode(path.rsplit('/').next().unwrap_or(path)).to_lowercase();
    let folder = |path: &str| path.rsplit_once('/').map(|it| it.0.to_owned());
    let wanted = movie.map_or_else(|| plain(own), str::to_lowercase);
    let names = ["", ".dir", ".dxr", ".dcr", ".mmm", ".bin", ".rsrc"]
        .map(|ending| format!("{wanted}{ending}"));
    let alike = tree
        .files
        .iter()
        .filter(|file| names.contains(&plain(&file.path)));
    alike.min_by_key(|file| (file.path != own, folder(&file.path) != folder(own)))
}

/// The files that may hold the resource fork of a Mac file, which before Director 4 is the movie.
fn resource_forks<'a>(tree: &'a Tree, of: &TreeEntry) -> impl Iterator<Item = &'a TreeEntry> {
    let (path, (folder, name)) = (
        &of.path,
        of.path.split_at(of.path.rfind('/').map_or(0, |it| it + 1)),
    );
    let places = [
        format!("{path}.rsrc"),
        format!("{path}.bin"),
        format!("{folder}._{name}"),
        format!("{folder}__MACOSX/._{name}"),
        format!("__MACOSX/{folder}._{name}"),
    ];
    tree.files
        .iter()
        .filter(move |file| places.contains(&file.path))
}

fn where_it_ran(
    lab: &Lab,
    run: RunId,
    target: &Target,
    context: &Context,
) -> Option<(Tree, PathBuf)> {
    let selection = Selection {
        targets: vec![target.id.clone()],
        ..Selection::of_file(Some(lab.origin(run).ok()?.targets?.into()))
    };
    let mut prepared = selection.prepare(None, context).ok()?;
    prepared
        .trees
        .remove(&target.data.digest?)
        .zip(prepared.folders.remove(&target.id))
}
