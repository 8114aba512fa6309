//! Choosing among the cases of a stored run.

use framelab_model::{CaseReport, RunReport};
use framelab_report::describe;
use globset::Glob;

use crate::{Refusal, Result};

/// The cases that the filters name; with no filter, all. Each filter must name something.
pub(crate) fn choose<'a>(
    report: &'a RunReport,
    targets: &[String],
    cases: &[String],
) -> Result<Vec<&'a CaseReport>> {
    let all = report.cases.iter().collect();
    // Upstream's ids are `name:platform (version)`, and people type the name.
    let of_targets = narrow(all, targets, "target", |case| {
        [
            &case.target,
            case.target
                .rsplit_once(':')
                .map_or(&case.target, |(name, _)| name),
        ]
    });
    of_targets
        .and_then(|chosen| narrow(chosen, cases, "case", |case| [&case.case, &case.name]))
        .map_err(|what| {
            let run = report.summary.run;
            Refusal::NoSuchCase {
                run,
                what,
                note: describe::trimmed(&report.summary.counts),
            }
            .into()
        })
}

/// The one case that a name stands for.
pub fn choose_one<'a>(
    report: &'a RunReport,
    target: Option<&String>,
    case: &str,
) -> Result<&'a CaseReport> {
    match choose(report, &Vec::from_iter(target.cloned()), &[case.to_owned()])?[..] {
        [case] => Ok(case),
        ref many => Err(Refusal::AmbiguousCase {
            cases: many.len(),
            run: report.summary.run,
            case: case.to_owned(),
        }
        .into()),
    }
}

fn narrow<'a>(
    cases: Vec<&'a CaseReport>,
    filters: &[String],
    kind: &str,
    names: impl Fn(&CaseReport) -> [&str; 2],
) -> Result<Vec<&'a CaseReport>, String> {
    let mut wanted = vec![filters.is_empty(); cases.len()];
    for typed in filters {
        // A name that exists is not also a pattern: approving `a[1]` must not approve `a1`.
        let is_exact = cases
            .iter()
            .any(|case| names(case).contains(&typed.as_str()));
        let pattern = Glob::new(typed)
            .ok()
            .filter(|_| !is_exact)
            .map(|glob| glob.compile_matcher());
        let is_named = |name: &str| {
            name == typed
                || pattern
                    .as_ref()
                    .is_some_and(|pattern| pattern.is_match(name))
        };
        let mut found = false;
        for (case, wanted) in cases.iter().zip(&mut wanted) {
            if names(case).into_iter().any(is_named) {
                (*wanted, found) = (true, true);
            }
        }
        if !found {
            return Err(format!("{kind} {typed:?}"));
        }
    }
    Ok(cases
        .into_iter()
        .zip(wanted)
        .filter_map(|(case, wanted)| wanted.then_some(case))
        .collect())
}
