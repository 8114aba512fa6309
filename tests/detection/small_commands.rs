use framelab_testkit::{Repo, write};
use serde_json::json;

use crate::{Fixture, SMALL_TABLE};

#[test]
fn names_go_both_ways() {
    let name = |args: &[&str]| Fixture::new().run(0, &[&["name"], args].concat()).0;
    assert_eq!(
        name(&["encode", "File I/O", "plain"]),
        "xn--File IO-oa82b\nplain\n"
    );
    assert_eq!(name(&["encode", "--path", "é/é"]), "xn--9ca/xn--9ca\n");
    assert_eq!(
        name(&["decode", "xn--xn--File IO-oa82b-", "xn--a b"]),
        "File I/O\nxn--a b\n"
    );
    assert_eq!(
        name(&["decode", "--once", "xn--xn--File IO-oa82b-"]),
        "xn--File IO-oa82b\n"
    );
}

#[test]
fn hash_prints_md5_and_size_or_says_why_not() {
    let fixture = Fixture::new();
    write(fixture.path("file"), "xyzabc");
    let abc = json!({ "md5": "900150983cd24fb0d6963f7d28e17f72", "size": 6 });
    assert_eq!(
        fixture.detect(&["hash", "file", "--prefix", "t", "--bytes", "3"]),
        abc
    );
    let error = |args: &[&str]| fixture.run(2, &[&["detect", "hash"], args].concat()).1;
    assert!(error(&["file", "--prefix", "r"]).contains("\"file\" has no resource fork"));
    assert!(error(&["gone"]).contains("cannot read \"gone\""));
    assert!(error(&["file", "--prefix", "q"]).contains("is no prefix"));
}

#[test]
fn lint_gives_the_line_and_the_mend_of_only_what_a_commit_adds() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let table = write(repo.path().join("engines/table.h"), SMALL_TABLE);
    let table_name = table.to_str().unwrap();
    repo.commit("Add the table");
    let lint = |code, more: &[&str]| {
        fixture
            .run(code, &[&["detect", "lint", table_name], more].concat())
            .0
    };
    assert!(lint(1, &[]).contains("table.h:39: warning: tide: POOLS.DXR has no size"));
    assert_eq!(lint(0, &["--allow", "no-size"]), "0 defects in 4 entries\n");
    assert_eq!(
        lint(0, &["--since", "HEAD"]),
        "0 new defects in 4 entries\n"
    );

    write(
        &table,
        format!("\n{}", SMALL_TABLE.replace("MOEWE.EXE", "MÖWE.EXE")),
    );
    let expected = format!(
        "{table_name}:34: error: moewe: the name \"MÖWE.EXE\" is not encoded, so it cannot match [unencoded-name]\n    \
         mend: write \"xn--MWE.EXE-yta\"\n1 new defect in 4 entries\n      1  unencoded-name\n"
    );
    assert_eq!(lint(1, &["--since", "HEAD"]), expected);
    assert_eq!(
        lint(1, &["--base", fixture.table().to_str().unwrap()]),
        expected
    );
    assert_eq!(lint(2, &["--since", "no-such-commit"]), "");
}
