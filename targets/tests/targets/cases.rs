use framelab_model::{DataHome, Target, Tree};
use framelab_targets::{HashCache, MistakeKind, fill_from_build, select_cases, snapshot};

use crate::{Project, names, told};

fn game() -> Project {
    Project::with(&[
        "game/A.DIR",
        "game/B.DIR",
        "game/SHARED.DIR",
        "game/sub/C.DIR",
        "game/xn--File IO-oa82b",
        "game/ lead",
        "game/star*",
        "game/D4-win",
        "game/putter",
        "game/putter.rsrc",
        "game/.hidden",
    ])
}

#[test]
fn patterns_and_names_give_stored_names() {
    let project = game();
    for (list, expected) in [
        (
            "cases = ['*.DIR']\nexclude = ['SHARED.*']",
            &["A.DIR", "B.DIR"][..],
        ),
        (
            "cases = ['B.DIR', '**/?.DIR']",
            &["B.DIR", "A.DIR", "sub/C.DIR"],
        ),
        ("cases = ['File I/O']", &["xn--File IO-oa82b"]),
        ("cases = ['File I/?']", &["xn--File IO-oa82b"]),
        ("cases = ['./{A,B}.DIR']", &["A.DIR", "B.DIR"]),
        (r"cases = ['star\*', ' lead']", &["star*", " lead"]),
        ("cases = ['a.dir']", &["a.dir"]),
        (
            "cases = ['*']\nexclude = ['*.DIR']",
            &[" lead", "putter", "star*", "xn--File IO-oa82b"],
        ),
        (
            "cases = ['*/', 'intro']\ndriver = 'command'\ncommand = ['x']",
            &["sub", "intro"],
        ),
    ] {
        assert_eq!(names(&project.target(list)), expected, "{list}");
    }
}

#[test]
fn only_what_would_be_lost_in_silence_stops_a_run() {
    use MistakeKind::*;
    let project = game();
    for (list, kind, stops, says) in [
        ("cases = ['A.DIR', 'A.DIR']", DuplicateCase, false, ":4:19"),
        (
            "cases = ['SHRED.DIR']",
            MissingMovie,
            false,
            r#"did you mean "SHARED.DIR"?"#,
        ),
        ("cases = ['*.dir']", EmptyPattern, true, "capitals matter"),
        ("cases = ['C.*']", EmptyPattern, true, "start with **/"),
        (
            "cases = ['A.DIR']\nexclude = ['*']",
            EmptyPattern,
            true,
            "no case",
        ),
        (
            "cases = ['A.DIR']\ncase.'A.DIX'.timeout = 1",
            EmptyPattern,
            true,
            r#"did you mean "A.DIR"?"#,
        ),
        (
            "cases = ['A.DIR']\nexpected = '{stem}.log'",
            MissingFile,
            true,
            r#""A.log""#,
        ),
    ] {
        let resolved = project.resolve(list);
        let [mistake] = &resolved.mistakes[..] else {
            panic!("{list}: {:?}", resolved.mistakes)
        };
        assert_eq!(mistake.kind(), kind, "{list}");
        assert!(told(mistake).contains(says), "{}", told(mistake));
        match resolved.runnable() {
            Ok(resolved) => assert!(
                !stops && resolved.targets[0].target.cases.len() == 1,
                "{list}"
            ),
            Err(_) => assert!(stops, "{list}"),
        }
    }
}

#[test]
fn a_target_without_its_folder_still_has_cases() {
    let project = Project::with(&["games/A.DIR"]);
    let resolved = project
        .resolve("cases = ['*.DIR', 'intro']\nexpected = '{path}/{case}.log'")
        .runnable()
        .unwrap();
    assert_eq!(names(&resolved.targets[0].target), ["*.DIR", "intro"]);
    assert!(!resolved.targets[0].found);
    assert_eq!(resolved.mistakes[0].kind(), MistakeKind::MissingFolder);
    assert!(told(&resolved.mistakes[0]).contains(r#"did you mean "games"?"#));
}

#[test]
fn data_on_the_workers_needs_no_folder_here() {
    let project = Project::with(&[]);
    let settings = format!("data = 'worker'\ndigest = '{}'\n", Tree::default().digest());
    let target = project.target(&format!("{settings}cases = ['A.DIR']"));
    assert_eq!(target.data.digest, Some(Tree::default().digest()));
    assert_eq!(
        target.data.home,
        DataHome::Worker {
            folder: "game".into()
        }
    );
    assert!(
        project
            .resolve(&format!("{settings}cases = ['*']"))
            .runnable()
            .is_err()
    );
}

#[test]
fn a_source_folder_is_one_case_with_its_own_checks() {
    let project = Project::with(&[
        "game/a/movie.toml",
        "game/a/expected.log",
        "game/a/expected.png",
        "game/a/inner/movie.toml",
        "game/b/movie.toml",
    ]);
    let registered = project.resolve("cases = ['**']").targets.remove(0);
    assert_eq!(registered.sources, ["a", "b"]);
    let [a, b] = &registered.target.cases[..] else {
        panic!()
    };
    assert_eq!(a.expected.as_ref().unwrap().name, "a/expected.log");
    assert_eq!(a.references[0].picture.name, "a/expected.png");
    assert_eq!(b.attachments().count(), 0);
    assert!(format!("{:?}", registered.target.driver).contains("nobytecode"));
}

#[test]
fn cases_come_with_the_build() {
    let project = Project::with(&[
        "build/scummvm",
        "build/game/a.lingo",
        "build/game/b.lingo",
        "build/game2/c.lingo",
    ]);
    let tree = |folder| snapshot(&project.path(folder), &mut HashCache::default()).unwrap();
    let declared = |cases| {
        project.target(&format!(
            "data = 'build'\nexclude = ['b.lingo']\ncases = [{cases}]"
        ))
    };

    let mut target = declared("'*.lingo'");
    assert_eq!(
        fill_from_build(&mut target, &tree("build")),
        Ok(Some(tree("build/game")))
    );
    assert_eq!(names(&target), ["a.lingo"]);
    assert_eq!(target.data.digest, Some(tree("build/game").digest()));

    assert_eq!(fill_from_build(&mut target, &Tree::default()), Ok(None));
    assert_eq!(
        (names(&target), target.data.digest),
        (vec!["*.lingo"], None)
    );
    assert!(fill_from_build(&mut declared("'*.txt'"), &tree("build")).is_err());
}

#[test]
fn filters_take_either_spelling_and_must_match() {
    let whole = game().target("cases = ['*']");
    let other = Target {
        id: "other".into(),
        cases: whole.cases[..1].into(),
        ..whole.clone()
    };
    let select = |filters: &[&str]| {
        let filters: Vec<_> = filters.iter().map(|&it| it.to_owned()).collect();
        select_cases(vec![whole.clone(), other.clone()], &filters)
    };
    assert!(select(&[]).unwrap().iter().all(|it| !it.filtered));
    for (filter, expected) in [
        ("File I/O", &["xn--File IO-oa82b"][..]),
        ("xn--File IO-oa82b", &["xn--File IO-oa82b"]),
        ("?.DIR", &["A.DIR", "B.DIR"]),
    ] {
        let [planned] = &select(&[filter]).unwrap()[..] else {
            panic!("{filter}")
        };
        assert_eq!(names(&planned.target), expected);
        assert!(planned.filtered);
    }
    let error = select(&["A.DIR", "puter"]).unwrap_err();
    assert_eq!(error.to_string(), r#"no case matches "puter""#);
}
