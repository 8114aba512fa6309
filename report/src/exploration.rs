//! What `explore` found, for a terminal.

use std::fmt::Write;

use framelab_model::{Exploration, ExploredCase, Finding, Moment};

use crate::describe::WIDTH;
use crate::words::{clip, count, printable, some_of};

/// Of a finding's events and of its calls, and of the cases that were left out.
const MAX_LISTED: usize = 8;

/// The findings, the worst first, and then what was covered.
pub fn exploration_text(done: &Exploration) -> String {
    let sum = |part: fn(&ExploredCase) -> u64| done.cases.iter().map(part).sum::<u64>();
    let mut text = format!(
        "{} in {} of {}{}\n",
        count(done.findings.len(), "finding"),
        count(sum(|it| it.plays), "play"),
        count(done.cases.len(), "case"),
        if done.stopped {
            ", until it was stopped"
        } else {
            ""
        },
    );
    for finding in &done.findings {
        text += &format!("\n{}\n", lines(finding).join("\n"));
    }
    let name = |case: &ExploredCase| {
        format!(
            "{} / {}",
            clip(&case.target, WIDTH),
            clip(&case.name, WIDTH)
        )
    };
    let left_out = done
        .cases
        .iter()
        .filter_map(|it| Some((it, it.problem.as_ref()?)));
    let left_out =
        left_out.map(|(case, problem)| format!("{}: {}", name(case), clip(problem, 2 * WIDTH)));
    let left_out: Vec<_> = left_out.collect();
    if !left_out.is_empty() {
        let _ = writeln!(
            text,
            "\nNot explored: {}\n{}",
            count(left_out.len(), "case"),
            listed(left_out, "  ").join("\n")
        );
    }
    let waiting = done
        .cases
        .iter()
        .filter(|it| it.plays == 0 && it.problem.is_none());
    let waiting: Vec<_> = waiting.map(name).collect();
    if !waiting.is_empty() {
        let _ = writeln!(
            text,
            "\nNo time was left for {}",
            some_of(waiting.into_iter(), 3)
        );
    }
    let _ = writeln!(
        text,
        "\nIt saw {}, {} and {}, and added {} to cover them. The seed was {}.",
        count(sum(|it| it.screens), "screen"),
        count(sum(|it| it.views), "view"),
        count(sum(|it| it.lines), "log line"),
        count(sum(|it| it.scripts.len() as u64), "script"),
        done.seed,
    );
    text
}

fn lines(finding: &Finding) -> Vec<String> {
    let input = match finding.events.len() {
        0 => "with no input".to_owned(),
        events => format!("after {}", count(events, "event")),
    };
    let mut lines = vec![
        format!(
            "{}: {}",
            finding.kind.as_str(),
            clip(&finding.title, 2 * WIDTH)
        ),
        format!(
            "  {} / {}, at {}, {input}{}",
            clip(&finding.target, WIDTH),
            clip(&finding.name, WIDTH),
            Moment::at(finding.millis),
            if finding.repeats {
                ""
            } else {
                "; it did not come again"
            }
        ),
    ];
    lines.extend(listed(
        finding.events.iter().map(|it| clip(it, WIDTH)).collect(),
        "    ",
    ));
    if let Some(backtrace) = &finding.backtrace {
        lines.push("  backtrace:".to_owned());
        let calls = backtrace
            .own_calls()
            .iter()
            .map(|it| clip(&it.to_string(), WIDTH));
        lines.extend(listed(calls.collect(), "    "));
    }
    lines.push(format!(
        "  script: {}",
        printable(&finding.script.to_string_lossy())
    ));
    lines
}

fn listed(mut lines: Vec<String>, indent: &str) -> Vec<String> {
    let more = lines.len().saturating_sub(MAX_LISTED);
    lines.truncate(MAX_LISTED);
    lines.extend((more > 0).then(|| format!("… and {more} more")));
    lines.iter().map(|line| format!("{indent}{line}")).collect()
}
