use framelab_detection::formats::table::{InsertError, Table};
use framelab_detection::formats::{Format, Listing};
use framelab_detection::{Entry, Prefix};

use crate::entries;

pub const SMALL: &str = include_str!("small_table.h");

fn new_entry(call: &str, id: &str, end: &str) -> Entry {
    let line = format!(
        r#"{{ "{id}", "New" }}, {call}("{id}", "", "NEW", "r:{:032}", 9, {end})"#,
        9
    );
    entries(&line).remove(0)
}

/// Each run of lines that the insertion adds, after the line before it. Fails if any other changes.
fn added_lines(old: &str, entry: &Entry) -> Vec<String> {
    let new = Table::parse(old.as_bytes())
        .unwrap()
        .insert(entry)
        .unwrap()
        .source;
    let new = String::from_utf8(new).unwrap();
    let mut old_lines = old.split_inclusive('\n').peekable();
    let (mut added, mut before) = (Vec::new(), "");
    for line in new.split_inclusive('\n') {
        if old_lines.next_if_eq(&line).is_some() {
            before = if line.trim().is_empty() { before } else { line };
        } else if !line.trim().is_empty() {
            assert_eq!(line.ends_with("\r\n"), old.contains("\r\n"));
            added.push(format!("{} >> {}", before.trim(), line.trim()));
        }
    }
    assert_eq!(old_lines.next(), None, "old text was changed");
    added
}

#[test]
fn the_table_of_2_7_0_is_read_whole_and_written_back() {
    let Some(table) = crate::real_table() else {
        return;
    };
    let read = Listing::parse(&table).unwrap().entries;
    // As many as the C preprocessor gives: 3,338 calls of the macro family, 8 in longhand, and
    // one, for the Macintosh II, that calls GENGAME1_ itself.
    assert_eq!(read.len(), 3347);
    assert_eq!(
        read.iter().filter(|it| it.platform == "macintosh2").count(),
        1
    );
    assert!(read.iter().all(|entry| !entry.title.is_empty()));
    let again = entries(&Format::Cpp.write(&read));
    assert_eq!(again.len(), read.len());
    for (again, entry) in again.iter().zip(&read) {
        assert_eq!(again, entry);
    }
}

#[test]
fn macros_mean_what_their_header_says() {
    let listing = Listing::parse(SMALL.as_bytes()).unwrap();
    let [anchor, moewe, tide, demo] = &listing.entries[..] else {
        panic!()
    };
    assert_eq!(
        (anchor.files[0].prefix, anchor.version),
        (Prefix::Mac, Some(404))
    );
    assert_eq!(
        (moewe.title.as_str(), moewe.language.as_str()),
        ("Die Möwe", "sv_SE")
    );
    assert_eq!(
        [tide.files[0].prefix, tide.files[1].prefix],
        [Prefix::FileTail, Prefix::File]
    );
    assert_eq!(tide.flags, ["GF_32BPP", "ADGF_CD"]);
    assert_eq!(
        (listing.line(2, None), listing.line(2, Some(1))),
        (Some(38), Some(39))
    );
    assert!(demo.demo && demo.files[0].md5.is_none());
    // This header's MACDEMO1 lacks the Mac flag.
    let misnamed = entries(&SMALL.replace("MACGAME1(\"", "MACDEMO1(\""));
    assert_eq!(misnamed[0].files[0].prefix, Prefix::File);
    let added = added_lines(SMALL, &new_entry("MACDEMO1", "anchor", "404"));
    assert!(
        added[0].contains("ADGF_MACRESFORK | ADGF_DEMO | SUPPORT_STATUS"),
        "{added:?}"
    );
}

#[test]
fn mistakes_are_refused_at_their_line() {
    let error = |from, to| {
        Listing::parse(SMALL.replace(from, to).as_bytes())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error("WINGAME1_l(\"", "WINGAME1(\""),
        "line 33: WINGAME1 takes 6 arguments, not 7; a language needs the macro that ends in _l"
    );
    assert_eq!(
        error("MACGAME1(\"", "MACGAM1(\""),
        "line 29: MACGAM1 is not one of Director's macros"
    );
    assert_eq!(error(", 10,", ", ten,"), "line 29: expected a size, or -1");
}

#[test]
fn lines_go_where_a_maintainer_would_put_them() {
    for table in [SMALL.to_owned(), SMALL.replace('\n', "\r\n")] {
        let check = |entry: Entry, expected: &[(&str, &str)]| {
            let added = added_lines(&table, &entry);
            assert_eq!(added.len(), expected.len(), "{added:#?}");
            for (line, (before, new)) in added.iter().zip(expected) {
                assert!(line.starts_with(before) && line.contains(new), "{added:#?}");
            }
        };
        // Not after moewe, where games count as supported.
        check(
            new_entry("WINGAME1_l", "nixe", "Common::DE_DEU, 400"),
            &[
                ("{ \"moewe\"", "{ \"nixe\",\t\t\t\t\"New\" },"),
                ("MACGAME1(\"anchor", "WINGAME1_l(\"nixe"),
            ],
        );
        check(
            new_entry("WINGAME1_l", "aal", "Common::SV_SWE, 1000"),
            &[
                ("// Commercially", "{ \"aal"),
                ("////", "Common::SE_SWE, 1000"),
            ],
        );
        // Mac before Windows, and above the comment that belongs to the Windows entry.
        check(
            new_entry("MACGAME1", "tide", "404"),
            &[("#define SUPPORT_STATUS", "MACGAME1(\"tide")],
        );
        check(
            new_entry("WINGAME1", "anchor", "900"),
            &[("},", "WINGAME1(\"anchor")],
        );
    }
}

#[test]
fn a_line_goes_into_the_real_table_under_its_banner() {
    let Some(table) = crate::real_table() else {
        return;
    };
    let table = String::from_utf8(table).unwrap();
    let entry = new_entry("WINGAME1_l", "moewe", "Common::DE_DEU, 501");
    assert_eq!(added_lines(&table, &entry).len(), 2);
    let new = Table::parse(table.as_bytes())
        .unwrap()
        .insert(&entry)
        .unwrap()
        .source;
    let new = String::from_utf8(new).unwrap();
    let landmarks = [
        "// German titles",
        "{ \"moewe",
        "// Italian titles",
        "Director v5\n",
        "(\"moewe",
        "Director v6\n",
    ];
    assert!(landmarks.map(|text| new.find(text).unwrap()).is_sorted());
}

#[test]
fn what_would_spoil_the_table_is_refused() {
    let insert = |table: &str, entry| Table::parse(table.as_bytes()).unwrap().insert(&entry);
    assert!(matches!(
        insert(SMALL, entries(SMALL).remove(0)),
        Err(InsertError::Listed(29))
    ));
    for odd in [
        SMALL.replace("// 1995", "/* 1995\n*/"),
        SMALL.replace("404), // 1995", "404)"),
    ] {
        assert!(matches!(
            insert(&odd, new_entry("MACGAME1", "anchor", "404")),
            Err(InsertError::Layout)
        ));
    }
}
