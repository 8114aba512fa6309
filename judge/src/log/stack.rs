//! The backtrace that a sanitizer prints.

use std::sync::LazyLock;

use framelab_model::{Backtrace, Call};
use regex::Regex;

use super::{lines, reports};

/// Such as `#1 0x55d0 in draw(int) /src/game.c:12:5` or `#2 0x7f31  (/lib/libc.so.6+0x271c9)`.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let place =
        r"(?:\((?:.*/)?(?<file>[^/]+)\+0x(?<address>[0-9a-f]+)\)|(?<source>\S+?:\d+)(?::\d+)?|\S+)";
    let pattern =
        format!(r"^ +#\d+ 0x[0-9a-f]+ +(?:in (?<function>.+?) )?{place}(?: \(BuildId.*)?$");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The first stack of the first fatal report in a log.
pub fn sanitizer_backtrace(log: &[u8]) -> Option<Backtrace> {
    let report = lines::split(log, false).skip_while(|it| !reports::starts_sanitizer_report(it));
    let report = report.map(|line| call(&lines::text(&lines::bytes_on_screen(line))));
    let calls: Vec<Call> = report
        .skip_while(Option::is_none)
        .map_while(|it| it)
        .collect();
    (!calls.is_empty()).then(|| Backtrace::new(calls))
}

fn call(line: &str) -> Option<Call> {
    let found = CALL.captures(line)?;
    let part = |name| found.name(name).map(|it| it.as_str().to_owned());
    let mut call = Call::default();
    (call.function, call.source) = (part("function"), part("source"));
    let is_runtime = call
        .source
        .as_ref()
        .is_some_and(|it| it.contains("sanitizer"));
    call.file = part("file").unwrap_or(if is_runtime { "libasan.so" } else { "" }.into());
    call.address = part("address").map_or(Some(0), |it| u64::from_str_radix(&it, 16).ok())?;
    Some(call)
}
