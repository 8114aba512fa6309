//! A search through a run's logs that stops when its time is up, and says where to go on.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use framelab_history::{Error, Lab};
use framelab_model::RunId;
use regex::{Regex, RegexBuilder};
use serde::Serialize;
use utoipa::ToSchema;

use crate::web::Problem;

const SEARCH_TIMEOUT: Duration = Duration::from_millis(25);
const MAX_CASES: usize = 50;
const BATCH: u32 = 32;
const LINES_OF_A_CASE: usize = 5;
/// Characters on each side of a match.
const MARGIN: usize = 160;

/// A part of a search.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = LogSearch)]
pub(super) struct Found {
    items: Vec<CaseMatches>,
    /// How many cases this part went through.
    searched: u32,
    /// How many of their logs are lost or damaged.
    unreadable: u32,
    /// How many of the run's cases no part can search, because `gc` has dropped their logs.
    trimmed: u64,
    /// Send this as `cursor` to go on; null once every log has been searched.
    next: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct CaseMatches {
    target: String,
    case: String,
    name: String,
    /// Null for the attempt that stands for the case.
    attempt: Option<u32>,
    /// How many lines match.
    count: usize,
    /// The first few.
    lines: Vec<MatchedLine>,
}

/// A line, in three pieces.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
struct MatchedLine {
    number: usize,
    before: String,
    matched: String,
    after: String,
}

pub(super) fn search(
    lab: &Lab,
    run: RunId,
    text: &str,
    cursor: Option<u32>,
) -> Result<Found, Problem> {
    let start = Instant::now();
    let pattern = RegexBuilder::new(&regex::escape(text))
        .case_insensitive(true)
        .build();
    let pattern = pattern.map_err(Problem::bad_request)?;
    let (mut found, mut from) = (Found::default(), cursor.unwrap_or(0));
    found.trimmed = lab.summary(run)?.counts.trimmed;
    loop {
        let batch = lab.browse().logs_of(run, from, BATCH)?;
        let Some(last) = batch.last() else {
            return Ok(found);
        };
        let others = lab.browse().other_logs(run, from..=last.position)?;
        for case in batch {
            if found.items.len() >= MAX_CASES
                || (found.searched > 0 && start.elapsed() > SEARCH_TIMEOUT)
            {
                found.next = Some(case.position);
                return Ok(found);
            }
            (from, found.searched) = (case.position + 1, found.searched + 1);
            let others = others
                .iter()
                .filter(|it| it.0 == case.position)
                .map(|it| (Some(it.1), it.2));
            let (mut read, mut told) = (HashSet::new(), Vec::new());
            for (attempt, log) in case
                .log
                .map(|log| (None, log))
                .into_iter()
                .chain(others)
                .filter(|it| read.insert(it.1))
            {
                let log = match lab.blobs().text(log) {
                    Err(Error::NotFound(_) | Error::Damaged { .. }) => {
                        found.unreadable += 1;
                        continue;
                    }
                    log => log?,
                };
                let (count, lines) = matches(&pattern, &log);
                if count > 0 && !told.contains(&(count, lines.clone())) {
                    told.push((count, lines.clone()));
                    let (key, name) = (case.key.clone(), case.name.clone());
                    found.items.push(CaseMatches {
                        target: key.target,
                        case: key.case,
                        name,
                        attempt,
                        count,
                        lines,
                    });
                }
            }
        }
    }
}

fn matches(pattern: &Regex, log: &str) -> (usize, Vec<MatchedLine>) {
    if !pattern.is_match(log) {
        return (0, Vec::new());
    }
    let numbered = (1..).zip(log.lines());
    let mut hits = numbered.filter_map(|(number, line)| Some((number, line, pattern.find(line)?)));
    let first = hits
        .by_ref()
        .take(LINES_OF_A_CASE)
        .map(|(number, line, hit)| {
            let (before, after) = (&line[..hit.start()], &line[hit.end()..]);
            MatchedLine {
                number,
                before: match before.char_indices().nth_back(MARGIN) {
                    Some((at, _)) => format!("…{}", &before[at..]),
                    None => before.to_owned(),
                },
                matched: hit.as_str().to_owned(),
                after: match after.char_indices().nth(MARGIN) {
                    Some((at, _)) => format!("{}…", &after[..at]),
                    None => after.to_owned(),
                },
            }
        });
    let first: Vec<_> = first.collect();
    (first.len() + hits.count(), first)
}
