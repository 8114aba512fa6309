use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::Duration;

use framelab_model::{Digest, Tree};
use framelab_targets::{HashCache, snapshot};
use framelab_testkit::write;

use crate::Project;

fn tree(project: &Project) -> Tree {
    snapshot(&project.path("game"), &mut HashCache::default()).unwrap()
}

fn paths(tree: &Tree) -> Vec<&str> {
    tree.files.iter().map(|file| &*file.path).collect()
}

#[test]
fn links_are_followed_and_what_has_no_content_is_left_out() {
    let project = Project::with(&["game/ a", "game/sub/ダ", "outside/file"]);
    let game = project.path("game");
    symlink("../outside/file", game.join("to-file")).unwrap();
    symlink("../outside", game.join("to-folder")).unwrap();
    symlink("nowhere", game.join("dangling")).unwrap();
    symlink("itself", game.join("itself")).unwrap();
    symlink("..", game.join("sub/up")).unwrap();
    symlink("/dev/zero", game.join("device")).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(game.join("pipe"))
            .status()
            .unwrap()
            .success()
    );
    write(game.join(std::ffi::OsStr::from_bytes(b"\x83e")), "");
    fs::create_dir_all(game.join("saves/empty")).unwrap();

    let tree = tree(&project);
    assert_eq!(
        paths(&tree),
        [" a", "%83e", "sub/ダ", "to-file", "to-folder/file"]
    );
    assert_eq!(tree.files[3].digest, Digest::of("outside/file"));
    assert_eq!(tree.empty_folders, ["saves/empty"]);
}

#[test]
fn a_lab_or_a_repository_inside_a_game_is_not_its_data() {
    let project = Project::with(&["game/movie"]);
    let before = tree(&project);
    for file in [
        ".git/index",
        ".framelab/cache/hashes",
        "my-lab/framelab.db",
        "my-lab/blobs/a",
    ] {
        write(project.path("game").join(file), "");
    }
    assert_eq!(tree(&project), before);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::with(&["game/movie"]);
    let (movie, cache) = (project.path("game/movie"), project.path("cache"));
    let digest = || {
        let mut hashes = HashCache::open(&cache);
        let tree = snapshot(&project.path("game"), &mut hashes).unwrap();
        hashes.save().unwrap();
        tree.files[0].digest
    };
    // A file is remembered only once it is a few seconds old.
    while !cache.exists() {
        assert_eq!(digest(), Digest::of("game/movie"));
        std::thread::sleep(Duration::from_millis(200));
    }
    let modified = movie.metadata().unwrap().modified().unwrap();
    fs::write(&movie, "GAME/MOVIE").unwrap();
    File::open(&movie).unwrap().set_modified(modified).unwrap();
    assert_eq!(digest(), Digest::of("GAME/MOVIE"));
}
