//! Whatever an engine prints, traces or reports is read or refused.

#![no_main]

use framelab_judge::log::{Checks, Dialect, RawLog, Surroundings, sanitizer_backtrace};
use framelab_judge::trace;
use framelab_model::{LogRules, Time, TraceRules};
use framelab_sound::Track;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let around = Surroundings::new(vec![(b"/tmp/a".into(), "<game>")], Time(0), Time(9));
    for (dialect, is_cut) in [(Dialect::Director, false), (Dialect::Plain, true)] {
        let checks = Checks::new(&LogRules::default(), dialect).expect("no patterns");
        let log = RawLog {
            bytes,
            is_cut,
            has_set_up: is_cut,
        };
        drop(checks.unexpected(bytes, &checks.read(log, &around).replay, false, &around));
    }
    drop(sanitizer_backtrace(bytes));
    let rules = TraceRules::default();
    if let Ok(stored) = trace::normalise(bytes, &rules) {
        assert_eq!(trace::compare("", &stored, &stored, &rules, true), []);
    }
    if let Some(track) = Track::parse(&String::from_utf8_lossy(bytes)) {
        assert!(framelab_sound::compare(&track, &track, |_| false).is_empty());
    }
});
