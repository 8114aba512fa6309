//! Masks readings of the clock that have no telling shape. `00:01:30` may be a film's length and
//! ten digits a score, so they are masked only if they name a moment of the play itself.

use std::borrow::Cow;
use std::sync::LazyLock;

use framelab_model::Time;
use regex::bytes::{Captures, Regex};

use super::masks::pattern;

const DAY: i64 = 24 * 60 * 60;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?(?<half> [AP]M)?",
        r"|(?<epoch>\d{10})(?:\d{9}|\d{6}|\d{3})?(?:\.\d+)?",
        r"|(?:[A-Z][a-z]{2,8}, )?(?<date>[A-Z][a-z]{2,8} \d\d?, \d{4}|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d\d))\b",
    ))
});

/// The span of a play. Engines are told that their time zone is UTC.
#[derive(Debug, Clone)]
pub(super) struct Clock {
    start: i64,
    end: i64,
    /// Its first and last day, in each way that is recognised.
    dates: Vec<String>,
}

impl Clock {
    pub fn new(start: Time, end: Time) -> Self {
        // The clock that `time` reads lags the precise one by a tick.
        let start = Time(start.0 - 1);
        Self {
            start: start.0,
            end: end.0,
            dates: [start, end]
                .into_iter()
                .filter_map(spellings)
                .flatten()
                .collect(),
        }
    }

    pub fn mask<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        CANDIDATE.replace_all(line, |found: &Captures<'_>| {
            self.mask_of(found)
                .map_or(&found[0], str::as_bytes)
                .to_vec()
        })
    }

    fn mask_of(&self, found: &Captures<'_>) -> Option<&'static str> {
        let text = |name| str::from_utf8(found.name(name)?.as_bytes()).ok();
        let number = |name| text(name)?.parse::<i64>().ok();
        if let Some(date) = text("date") {
            return self.dates.iter().any(|day| day == date).then_some("<date>");
        }
        if let Some(epoch) = number("epoch") {
            return (self.start..=self.end).contains(&epoch).then_some("<time>");
        }
        let hour = match text("half") {
            Some(half) => number("hour")? % 12 + if half == " PM" { 12 } else { 0 },
            None => number("hour")?,
        };
        let (second, start) = match (number("second"), text("half")) {
            (Some(second), _) => (second, self.start),
            (None, Some(_)) => (0, self.start - self.start.rem_euclid(60)),
            (None, None) => return None,
        };
        let moment = (hour * 60 + number("minute")?) * 60 + second;
        (moment < DAY && (moment - start).rem_euclid(DAY) <= self.end - start).then_some("<time>")
    }
}

/// A day as ISO 8601 and Lingo's `the date` write it.
fn spellings(moment: Time) -> Option<[String; 5]> {
    let stamp = moment.to_string();
    let (iso, year) = (stamp.get(..10)?, stamp.get(..4)?);
    let month: usize = stamp.get(5..7)?.parse().ok()?;
    let day: u8 = stamp.get(8..10)?.parse().ok()?;
    let name = MONTHS.get(month.checked_sub(1)?)?;
    Some([
        iso.to_owned(),
        format!("{month}/{day}/{}", &year[2..]),
        format!("{month:02}/{day:02}/{}", &year[2..]),
        format!("{name} {day}, {year}"),
        format!("{} {day}, {year}", &name[..3]),
    ])
}
