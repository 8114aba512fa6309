//! Engines compared, through the lab, with pictures from real Director.

use framelab_testkit::{Scummvm, corpus, scummvm, write};

use crate::fixture::Fixture;

#[test]
fn the_built_in_engine_matches_real_director_where_scummvm_does_not() {
    let (Some(corpus), Some(engine)) = (corpus(), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let (fixture, movies) = (Fixture::new(), corpus.join("director-tests"));
    let targets = format!(
        r#"
        [[target]]
        name = "inks"
        path = {:?}
        cases = ["INK1B-*.DIR", "INK8B-*.DIR"]
        threshold = {{ tolerance = 0 }}
        reference = "{{path}}/scrbase/{{stem}}.BMP"
        "#,
        movies.join("D4-win")
    );
    write(fixture.path("framelab.toml"), targets);

    let ours = fixture.framelab(&["run", "--engine", "builtin", "--json"]);
    let cases = ours.json()["cases"].as_array().unwrap().clone();
    assert_eq!((ours.code, cases.len()), (0, 18), "{ours:#?}");
    assert!(
        cases
            .iter()
            .all(|case| case["references"][0]["pixels"] == 0)
    );
    let log = fixture.framelab(&["log", "1", "INK1B-1.DIR"]).stdout;
    assert!(log.contains("Wrote <out>/2.png\n"), "{log}");

    let theirs = fixture.framelab(&[
        "run",
        "--engine",
        engine.to_str().unwrap(),
        "--case",
        "INK1B-1.DIR",
        "--json",
    ]);
    let case = theirs.case("INK1B-1.DIR");
    assert_eq!((theirs.code, &case["outcome"]), (1, &"failed".into()));
    assert!(
        case["references"][0]["pixels"].as_u64().unwrap() > 100_000,
        "{case:#}"
    );
}
