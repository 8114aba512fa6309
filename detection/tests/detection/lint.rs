use std::collections::HashSet;

use framelab_detection::formats::Listing;
use framelab_detection::lint::{Rule, added, lint};

use crate::entries;

#[test]
fn the_newest_table_has_the_defects_that_were_counted_without_us() {
    let Some(Listing { mut entries, .. }) = crate::newest_dump() else {
        return;
    };
    let common = lint(&entries)
        .into_iter()
        .filter(|it| it.rule == Rule::CommonNames);
    assert_eq!(common.count(), 46);
    entries.retain(|entry| entry.engine == "director");
    let findings = lint(&entries);
    let of = |rule| findings.iter().filter(move |it| it.rule == rule);
    let subjects = |rule| of(rule).map(|it| &it.subject).collect::<HashSet<_>>().len();
    let games = |rule| {
        of(rule)
            .map(|it| entries[it.entry].game_id.as_str())
            .collect::<Vec<_>>()
    };

    assert_eq!(
        games(Rule::BadMd5),
        ["leonardo", "pyatachok1", "pyatachok1"]
    );
    assert_eq!(games(Rule::UnencodedName), ["bananasfun", "gasbook8"]);
    assert_eq!(subjects(Rule::HeadAndTail), 9);
    assert!(
        ["takeru", "gadget"]
            .iter()
            .all(|game| games(Rule::HeadAndTail).contains(game))
    );
    assert!(games(Rule::ZeroTail).contains(&"robroylotm"));
    assert_eq!(subjects(Rule::NotNfc), 34);
    let counts = [
        (Rule::Duplicate, 10),
        (Rule::ZeroTail, 3),
        (Rule::CommonNames, 9),
        (Rule::MacContainer, 26),
        (Rule::NoSize, 5),
        // 701 end in `.exe` as they are written, and 9 once they are decoded.
        (Rule::ExeHead, 710),
        (Rule::SharedHashes, 985),
        (Rule::OverEncodedName, 0),
        (Rule::NoTitle, 0),
    ];
    assert_eq!(counts.map(|(rule, _)| (rule, of(rule).count())), counts);
}

#[test]
fn so_has_the_table_of_2_7_0() {
    let Some(table) = crate::real_table() else {
        return;
    };
    let mut findings = lint(&Listing::parse(&table).unwrap().entries);
    findings
        .retain(|it| !it.subject.contains("xn--") || it.subject.to_lowercase().ends_with(".exe"));
    let count = |rule| findings.iter().filter(|it| it.rule == rule).count();
    assert_eq!([count(Rule::Duplicate), count(Rule::ExeHead)], [6, 1031]);
}

#[test]
fn only_what_a_change_adds_is_reported() {
    let line = |id: &str, extra: &str, name: &str| {
        format!(
            r#"{{ "{id}", "T" }}, WINGAME1("{id}", "{extra}", "{name}", "{:032}", 9, 404),"#,
            1
        )
    };
    let base = entries(&line("old", "", "OLD.EXE"));
    let rules = |text: String| {
        added(&base, &entries(&text))
            .iter()
            .map(|it| it.rule)
            .collect::<Vec<_>>()
    };
    assert_eq!(rules(format!("\n\n{}", line("old", "v2", "OLD.EXE"))), []);
    assert_eq!(
        rules(line("new", "", "xn--xn--Caf-dma-") + &line("old", "", "OLD.EXE")),
        [Rule::OverEncodedName]
    );
    assert_eq!(
        rules(line("old", "", "OLD.EXE").repeat(2)),
        [Rule::Duplicate, Rule::ExeHead]
    );
}
