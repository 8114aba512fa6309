use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use framelab_detection::Prefix;
use framelab_detection::formats::report::{self, Report};
use framelab_detection::formats::{self, Format, FormatError, Listing, table};

use crate::entries;

pub const DAT: &str = r#"WARNING: a message of ScummVM's
scummvm (
	version "2.9.0"
)
game (
	name "tide"
	title "Tide \"Pools\" für Kinder"
	extra ""
	language "de_DE"
	platform "macintosh"
	sourcefile "director"
	engine "Macromedia Director"
	rom ( name "Tide (PPC)" size 4294967295 md5-5000 mt:0123456789abcdef0123456789abcdef )
	rom ( name "Pools" size-rd 7 md5-1024  )
)
"#;

pub const REPORT: &str = r#"Matched game IDs for the director engine: tide-demo-mac, tide-mac

  {"POOLS.DXR", 0, "d:00000000000000000000000000000001", 900},
> {"Tide/xn--xn--xn--Main Menu-zd0e--", 0, "r:00000000000000000000000000000002", 5200},
"#;

#[test]
fn a_dump_is_read_however_it_was_saved() {
    let [entry] = &entries(DAT)[..] else { panic!() };
    assert_eq!(entry.title, "Tide \"Pools\" für Kinder");
    assert_eq!(entry.engine, "director");
    let files: Vec<_> = entry
        .files
        .iter()
        .map(|it| (it.prefix, it.bytes, it.md5.is_some(), it.size))
        .collect();
    assert_eq!(
        files,
        [
            (Prefix::MacTail, 5000, true, None),
            (Prefix::File, 1024, false, Some(7))
        ]
    );

    let utf16 = format!("\u{feff}{DAT}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin = DAT.chars().map(|c| c as u8).collect();
    let windows =
        format!("\u{feff}{}", DAT.replace('\n', " \r\n").replace('\t', "  ")).into_bytes();
    for saved in [utf16, latin, windows, DAT.replace('\n', "\r").into_bytes()] {
        assert_eq!(Listing::parse(&saved).unwrap().entries, entries(DAT));
    }
}

#[test]
fn a_damaged_dump_is_refused_at_its_line() {
    let error = |text: &str| Listing::parse(text.as_bytes()).unwrap_err().to_string();
    assert!(
        error(DAT.strip_suffix(")\n").unwrap()).starts_with("line 5: this game has no closing")
    );
    assert!(error(&DAT.replace("size-rd 7", "size-rd x")).starts_with("line 14: expected rom"));
    let misspelt = Format::Json
        .write(&entries(DAT))
        .replace("\"size\"", "\"sise\"");
    assert!(error(&misspelt).contains("unknown field `sise`"));
    assert!(error("hello").contains("no entries"));
}

#[test]
fn the_newest_dump_survives_every_export() {
    let Some(dump) = crate::newest_dump() else {
        return;
    };
    assert_eq!(dump.entries.len(), 15_836);
    for format in [Format::Dat, Format::Json] {
        assert!(
            entries(&format.write(&dump.entries)) == dump.entries,
            "{format:?}"
        );
    }
    let mut director = dump.entries.clone();
    director.retain(|entry| entry.engine == "director");
    let again = entries(&Format::Cpp.write(&dump.entries));
    assert_eq!(again.len(), 4247);
    for (again, entry) in again.iter().zip(&director) {
        assert_eq!(again, entry);
    }
}

#[test]
fn a_report_has_its_names_encoded_once() {
    let report = Report::parse(REPORT).unwrap();
    assert_eq!(report.platform, Some("macintosh"));
    assert_eq!(report.files[1].name, "Tide/xn--Main Menu-zd0e");
    assert_eq!(report.files[1].size, Some(5200));
    let cut = Report::parse(&REPORT[..REPORT.len() - 9]).unwrap_err();
    assert!(cut.to_string().starts_with("line 4"), "{cut}");
}

#[test]
fn input_past_each_limit_is_refused() {
    let mut member = GzEncoder::new(Vec::new(), Compression::fast());
    member.write_all(&vec![b' '; 1 << 20]).unwrap();
    let five_gigabytes = member.finish().unwrap().repeat(5 << 10);
    let too_large = |bytes: &[u8]| match Listing::parse(bytes) {
        Err(FormatError::TooLarge(limit)) => limit,
        other => panic!("{other:?}"),
    };
    assert_eq!(too_large(&five_gigabytes), formats::MAX_BYTES);
    assert_eq!(
        too_large(&vec![b'{'; table::MAX_BYTES + 1]),
        table::MAX_BYTES
    );
    assert!(formats::read_limited(std::io::repeat(0), 100).is_err());
    let long = REPORT.to_owned() + &" ".repeat(report::MAX_BYTES);
    assert!(matches!(
        Report::parse(&long),
        Err(report::ReportError::TooLarge)
    ));
    let wordy = DAT.replace("Tide (PPC)", &"x".repeat(1025));
    assert!(
        Listing::parse(wordy.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("1024 bytes")
    );
}
