use std::fs;

use framelab_targets::{Edit, NewTarget, Options, add, discover, load};
use framelab_testkit::{corpus_with, write};

use crate::{HEAD, Project, names, told};

const MOVIE: &[u8] = b"RIFX\0\0\0\0MV93";

fn new(project: &Project, folder: &str) -> NewTarget {
    NewTarget {
        folder: project.path(folder),
        ..NewTarget::default()
    }
}

#[test]
fn the_movies_of_the_corpus_are_found_by_content() {
    let Some(corpus) = corpus_with("director-tests/targets.json") else {
        return;
    };
    for listed in load(
        &corpus.join("director-tests/targets.json"),
        &Options::default(),
    )
    .unwrap()
    {
        let found = discover(&listed.folder.unwrap()).unwrap();
        assert_eq!(found.movies, names(&listed.target));
        assert!(found.has_marker);
        assert_eq!(found.game_id.is_some(), listed.name == "D3-replay");
    }
}

#[test]
fn odd_names_survive_and_the_rest_of_the_file_keeps_its_bytes() {
    let project = Project::with(&["game/a", "new/notes.DIR"]);
    let movies = [" ダ", "!a", "a\"b'\\", "a*[1]{2}", "sub/line\nfeed"];
    for movie in movies {
        write(project.path("new").join(movie), MOVIE);
    }
    let before =
        format!("\u{feff}# mine\n{HEAD}cases   =  ['a']  # no line end").replace('\n', "\r\n");
    let file = write(project.path("framelab.toml"), &before);

    assert_eq!(add(&file, &new(&project, "new")).unwrap().edit, Edit::Added);
    let after = fs::read_to_string(&file).unwrap();
    let added = after.strip_prefix(&before).unwrap();
    assert!(
        added.starts_with("\r\n\r\n[[target]]\r\nname = \"new\"\r\n")
            && added.contains("path = \"new\""),
        "{added:?}"
    );
    assert_eq!(
        names(&load(&file, &Options::default()).unwrap()[1].target),
        movies
    );

    assert_eq!(
        add(&file, &new(&project, "game/../new")).unwrap().edit,
        Edit::Unchanged
    );
    let edition = NewTarget {
        edition: Some("e".into()),
        ..new(&project, "game")
    };
    assert_eq!(add(&file, &edition).unwrap().edit, Edit::EditionSet);
    let expected = after.replace("path = 'game'\r\n", "path = 'game'\r\nedition = \"e\"\r\n");
    assert_eq!(fs::read_to_string(&file).unwrap(), expected);
}

#[test]
fn a_refusal_leaves_the_file_alone() {
    let project = Project::with(&["empty/readme"]);
    write(project.path("t/movie"), MOVIE);
    let sound = format!("{HEAD}cases = ['a']");
    for (text, folder, says) in [
        (&*sound, "empty", "no Director movie"),
        (&sound, "absent", "cannot read"),
        (&sound, "t", "--name"),
        ("[[target]", "t", ":1:"),
        ("target = []", "t", "left alone"),
        (&crate::upstream::entry("a", ""), "t", "only ever read"),
    ] {
        let file = write(project.path("framelab.toml"), text);
        let told = told(&add(&file, &new(&project, folder)).unwrap_err());
        assert!(told.contains(says), "{told}");
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn games_added_at_the_same_time_are_all_kept() {
    let project = Project::with(&["lab/keep"]);
    let file = project.path("lab/framelab.toml");
    std::thread::scope(|scope| {
        for game in ["a", "b", "c", "d", "e", "f"] {
            write(project.path(game).join("movie"), MOVIE);
            scope.spawn(|| add(&file, &new(&project, game)).unwrap());
        }
    });
    let targets = load(&file, &Options::default()).unwrap();
    assert_eq!(targets.iter().filter(|it| it.found).count(), 6);
    assert!(
        fs::read_to_string(file)
            .unwrap()
            .contains(r#"path = "../a""#)
    );
}
