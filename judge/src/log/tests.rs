use framelab_model::Time;
use proptest::prelude::*;

use super::*;

/// 2026-12-25T09:57:05Z.
const NOW: i64 = 1_798_192_625;

fn around() -> Surroundings {
    let paths = [
        ("/tmp/s", "<scratch>"),
        ("/tmp/s/out", "<out>"),
        ("/", "<build>"),
    ];
    let paths = paths.map(|(path, mask)| (path.as_bytes().to_vec(), mask));
    Surroundings::new(paths.into(), Time(NOW), Time(NOW + 2))
}

fn whole(bytes: &[u8]) -> RawLog<'_> {
    RawLog {
        bytes,
        is_cut: false,
        has_set_up: false,
    }
}

fn checks(dialect: Dialect) -> Checks {
    Checks::new(&LogRules::default(), dialect).unwrap()
}

fn read(log: &str) -> Reading {
    checks(Dialect::Director).read(whole(log.as_bytes()), &around())
}

#[test]
fn what_varies_is_masked() {
    for (line, masked) in [
        (
            "to /tmp/s/out/1.png and '/tmp/s'",
            "to <out>/1.png and '<scratch>'",
        ),
        (
            "--path=/tmp/s/outer -L/tmp/s",
            "--path=<scratch>/outer -L<scratch>",
        ),
        (r#"-- "2026-25-00T08:58:56 - UT""#, r#"-- "<time> - UT""#),
        ("at Fri Dec  4 01:02:03 UTC 2020.", "at <time>."),
        ("[01:02:03.456] ready", "[<time>] ready"),
        (
            r#"-- "09:57:06" "9:57 AM" "9:57:05 AM""#,
            r#"-- "<time>" "<time>" "<time>""#,
        ),
        ("-- 1798192626 1798192626123", "-- <time> <time>"),
        (
            r#"-- "12/25/26" "Friday, December 25, 2026""#,
            r#"-- "<date>" "<date>""#,
        ),
        (
            r#"-- script: 2 "fact1" 2 0x5555642ab000"#,
            r#"-- script: 2 "fact1" 2 <address>"#,
        ),
        (
            r#"-- script: 2 "fact1" 2 0x1c3e2a0"#,
            r#"-- script: 2 "fact1" 2 <address>"#,
        ),
        (
            "scummvm.bin: ./common/array.h:234: T& Array<T>::at(): Assertion `idx < 3' failed.",
            "array.h:<line>: T& Array<T>::at(): Assertion `idx < 3' failed.",
        ),
        (
            "SUMMARY: AddressSanitizer: heap-use-after-free /b/7/cast.cpp:81:9 in Cast::load()",
            "SUMMARY: AddressSanitizer: heap-use-after-free cast.cpp:<line> in Cast::load()",
        ),
        (
            "SUMMARY: AddressSanitizer: SEGV (/b/7/scummvm+0x1a2b3c) (BuildId: 0a1b) in f",
            "SUMMARY: AddressSanitizer: SEGV (scummvm) in f",
        ),
        (
            "SUMMARY: AddressSanitizer: 96 byte(s) leaked in 2 allocation(s).",
            "SUMMARY: AddressSanitizer: <size> byte(s) leaked in <count> allocation(s).",
        ),
        (
            "==412==ERROR: at pc 0x4f2a10",
            "==<pid>==ERROR: at pc <address>",
        ),
        (
            "thread 'main' (77) panicked at src/a.rs:3:5:",
            "thread 'main' (<pid>) panicked at a.rs:<line>:",
        ),
    ] {
        assert_eq!(read(line).masked, format!("{masked}\n"));
    }
}

#[test]
fn a_movies_own_values_are_not_masked() {
    for line in [
        r#"-- "00:01:30" "9:57" "9:57 PM" "09:57:30" "1994-01-01" "1/2/94""#,
        "-- 1234567890 17981926261",
        "-- 0xff00ff00 0x1234567890abcdef",
        "-- /tmp/save /var/tmp/s /a",
        r#"-- "Assertion in a.c:12 failed, failure to allocate 12""#,
        "WARNING: ######################  LINGO: syntax error at line 2 col 8",
    ] {
        assert_eq!(read(line).masked, format!("{line}\n"));
    }
}

#[test]
fn errors_are_found_wherever_they_stand() {
    let errors = [
        "WARNING: Cast::loadCastInfo(): BUILDBOT: extra 6 strings!",
        "WARNING: ######################  LINGO: syntax error, unexpected '*'!",
        r#"-- "UTAssertEqual(): [FAIL] enterFrame 5""#,
        r#"-- "BUILDBOT: 8 != 5""#,
        r#"-- "BUILDBOT: 8 != 5""#,
        "ERROR: out of luck!",
    ];
    let log = format!(
        "WARNING: Lingo Inited!\n-- \"[PASS] a\"\n{}",
        errors.join("\n")
    );
    let reading = read(&log);
    assert_eq!(reading.errors, errors);
    assert_eq!(
        reading.tests,
        Some(TestTotals {
            passed: 1,
            failed: 1
        })
    );
}

#[test]
fn mismatches_are_found_in_both_spellings() {
    let reading = read(concat!(
        "-- \"BUILDBOT: incorect check for line: 2\"\nWARNING: between!\n",
        "-- \"Got: frame 1\"\n-- \"Expected: \"\n",
        "-- \"BUILDBOT: incorrect check for line: 3\"\n-- \"on\"\n-- \"Got: the key\"\n",
    ));
    let mismatch = |line, got: Option<&str>, expected: Option<&str>| Mismatch {
        line: Some(line),
        got: got.map(String::from),
        expected: expected.map(String::from),
    };
    let both = [
        mismatch(2, Some("frame 1"), Some("")),
        mismatch(3, None, None),
    ];
    assert_eq!(reading.mismatches, both);
}

#[test]
fn a_put_of_several_lines_is_replayed_whole() {
    let log = "noise\n-- \"one\n\ntwo\"\nnoise\n-- \"a \"quote\"\nnoise\nWARNING: \"x\"\n";
    assert_eq!(read(log).replay, "-- \"one\n\ntwo\"\n-- \"a \"quote\"\n");
}

#[test]
fn bytes_that_are_not_text_stay_distinct() {
    let reading = checks(Dialect::Plain).read(whole(b"caf\x8e\0\r\n"), &around());
    assert_eq!(reading.replay, "caf\\x8E\\x00\n");
}

#[test]
fn set_up_output_and_a_cut_line_are_not_checked() {
    let text = format!("BUILDBOT: early\n{SET_UP_DONE}\nplayed\nBUILDBOT: ha");
    let log = RawLog {
        bytes: text.as_bytes(),
        is_cut: true,
        has_set_up: true,
    };
    let reading = checks(Dialect::Plain).read(log, &around());
    assert_eq!(reading.replay, "played\n");
    assert!(reading.errors.is_empty());
    assert_eq!(reading.masked.lines().count(), 3);
}

#[test]
fn a_targets_rules_apply() {
    let rules = LogRules {
        errors: vec!["^oops".into()],
        ignore: vec!["known".into()],
        replay: Some(vec![r"^score \d".into()]),
        masks: vec![r"\d*".into()],
    };
    let log = b"oops 1\nBUILDBOT: known\nscore 5\nscore 6 known\n-- 7\n";
    let reading = Checks::new(&rules, Dialect::Director)
        .unwrap()
        .read(whole(log), &around());
    assert_eq!(reading.errors, ["oops <masked>"]);
    assert_eq!(reading.replay, "score <masked>\n");
}

#[test]
fn a_new_error_shows_behind_any_flood() {
    let repeats = "BUILDBOT: again\n".repeat(3 * reports::MAX_ERRORS);
    let errors = read(&format!("{repeats}BUILDBOT: new")).errors;
    assert_eq!(errors.len(), reports::MAX_ERRORS + 1);
    assert_eq!(errors.last().unwrap(), "BUILDBOT: new");

    let distinct: String = (0..3000).map(|n| format!("BUILDBOT: {n}\n")).collect();
    let long = "BUILDBOT: é".repeat(200);
    for log in [distinct, long] {
        assert_ne!(
            read(&log).errors,
            read(&format!("{log}BUILDBOT: new")).errors
        );
    }
}

#[test]
fn an_expected_file_may_come_from_any_editor() {
    let differs = |expected: &str, replay, may_go_on| {
        let found =
            checks(Dialect::Director).unexpected(expected.as_bytes(), replay, may_go_on, &around());
        found.map(|difference| difference.line)
    };
    let replay = "-- <time>\n-- 2\n";
    assert_eq!(
        differs(
            "\u{feff}-- 2020-01-01T00:00:00\r\n-- 2\r\n\r\n",
            replay,
            false
        ),
        None
    );
    assert_eq!(differs("-- <time> \t\n-- 2", replay, false), None);
    assert_eq!(differs("-- <time>\n-- 3\n", replay, false), Some(2));
    assert_eq!(differs("-- <time>\n", replay, false), Some(2));
    assert_eq!(differs("-- <time>\n", replay, true), None);
    assert_eq!(differs("-- <time>\n-- 2\n-- 3\n", replay, true), Some(3));
}

#[test]
fn an_expected_file_may_be_utf16_or_have_old_mac_line_ends() {
    let utf16: Vec<u8> = "\u{feff}é\r\nb\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for file in [&utf16, "é\rb\r".as_bytes()] {
        assert_eq!(
            checks(Dialect::Plain).unexpected(file, "é\nb\n", false, &around()),
            None
        );
    }
}

#[test]
fn a_games_own_words_are_no_errors() {
    let log = "-- \"He panicked at the sight\"\nhelp: runtime error: see page 4\n";
    assert_eq!(read(log).errors, [""; 0]);
}

#[test]
fn a_sanitizers_account_of_memory_is_not_replayed() {
    let log = concat!(
        "0x7ffd5c10a2b5: note: pointer points here\n 00 70 60 00  24 4f bb 64\n 01 02 03 04\n",
        "    #3 0x55d1c2a0 in _start (engine+0x21b0)\n",
        "==7==ERROR: AddressSanitizer: stack-buffer-overflow\n    [32, 36) 'b' (line 7)\n",
    );
    let replay = checks(Dialect::Plain)
        .read(whole(log.as_bytes()), &around())
        .replay;
    let kept = [
        "<address>: note: pointer points here",
        "<memory>",
        " 01 02 03 04",
        "    #3 <address> in _start (engine)",
    ];
    assert_eq!(replay.lines().collect::<Vec<_>>(), kept);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_masked_log_has_the_lines_of_any_log(log: Vec<u8>) {
        let reading = checks(Dialect::Plain).read(whole(&log), &around());
        let lines = log.split_inclusive(|&byte| byte == b'\n').count();
        prop_assert_eq!(reading.masked.lines().count(), lines);
    }
}

#[test]
fn a_coloured_line_is_checked_as_it_reads_on_screen() {
    let rules = LogRules {
        errors: vec!["^HALT\tnow$".into(), "\x1b\\[35m".into()],
        ignore: vec!["^ALSA ".into()],
        ..LogRules::default()
    };
    let log = b"\x1b[1;31mERROR:\x1b[0m a\n\x1b[1mHALT\x1b[0m\tnow\n[\x1b[31mFAIL\x1b[0m] \x83\n\
        \x1b[35mpurple\n\x1b] BUILDBOT: hidden\n\x1b[2mALSA\x1b[0m [FAIL]\n\x1b[32m-- 1\x1b[0m\n";
    let checks = Checks::new(&rules, Dialect::Director).unwrap();
    let reading = checks.read(whole(log), &around());
    assert_eq!(reading.errors.len(), 5, "{:?}", reading.errors);
    assert_eq!(reading.tests.unwrap().failed, 1);
    assert_eq!(reading.replay, "\x1b[32m-- 1\x1b[0m\n");
    let differs = |file: &[u8]| {
        checks
            .unexpected(file, &reading.replay, false, &around())
            .is_some()
    };
    assert_eq!(
        [&b"-- 1"[..], b"\x1b[32m-- 1\x1b[0m", b"-- 2"].map(differs),
        [false, false, true]
    );
}

#[test]
fn escapes_are_stored_unless_they_stand_in_the_way_of_a_mask() {
    for (line, masked) in [
        (
            "\x1b[31mred\x1b[0m at /tmp/s",
            "\x1b[31mred\x1b[0m at <scratch>",
        ),
        ("\x1b[2m2026-01-02T03:04:05Z\x1b[0m up", "<time> up"),
        ("\x1b[4m/tmp/s/out/1.png\x1b[0m", "<out>/1.png"),
    ] {
        assert_eq!(read(line).masked, format!("{masked}\n"));
    }
}

#[test]
fn only_a_test_that_is_stopped_before_its_end_is_an_error() {
    let stop = "WARNING: Lingo::execute(): Stopping due to debug few frames only!\n";
    for (start, errors) in [
        (">> Compiling file lists.lingo of size 9156, id: 1\n", 1),
        ("-- \"UTBeginTest(): a\"\n", 1),
        (
            "-- \"UTRunAllTests(): Starting a test run!\"\n-- \"UTEndTest(): a\"\n",
            1,
        ),
        ("-- \"UTBeginTest(): a\"\n-- \"UTEndTest(): a\"\n", 0),
        ("-- \"a movie\"\n", 0),
    ] {
        assert_eq!(
            read(&[start, stop, stop].concat()).errors.len(),
            errors,
            "{start}"
        );
    }
}

#[test]
fn a_log_that_ends_before_the_game_starts_tells_nothing_of_detection() {
    let picked = "User picked target 'sky' (engine ID 'sky', game ID 'sky')...\n";
    let running = format!("{picked}Running Beneath a Steel Sky\n");
    let known = format!("{running}sky.dsk: d41d8cd98f00b204e9800998ecf8427e, 0 bytes.\n");
    let masked = known.replace("0 bytes", "<masked>");
    let loss = |log: &str| Detection::of(&known)?.loss(&Detection::of(log)?);
    for log in ["", picked, &running, &masked] {
        assert_eq!(loss(log), None);
    }
    let guessed = format!("Matched game IDs for the sky engine: sky\n{known}");
    assert!(loss(&guessed).is_some());
}
