//! The list of runs.

use framelab_model::{Plan, RunKind, RunSummary, Status};

use crate::outline::verdicts;
use crate::words::{clip, columns};

/// A line for each run, in the order given. Columns that no run fills are left out.
pub fn runs_table(runs: &[RunSummary]) -> String {
    if runs.is_empty() {
        return "No runs yet. Make one with `framelab run --engine PATH`.\n".to_owned();
    }
    let one_series = runs.iter().all(|run| run.series == Plan::DEFAULT_SERIES);
    let short = |text: &Option<String>| clip(text.as_deref().unwrap_or_default(), 40);
    let row = |run: &RunSummary| {
        let started = run.started.to_string().replace('T', " ");
        let status = match run.status {
            Status::Quiet => "quiet",
            Status::News => "news",
            Status::Incomplete => "incomplete",
        };
        let kind = match run.kind {
            RunKind::Regular => "",
            RunKind::Import => "import",
            RunKind::Bisect => "bisect",
            RunKind::Repro => "repro",
        };
        [
            run.run.to_string(),
            started
                .rsplit_once(':')
                .map_or(&*started, |(minute, _)| minute)
                .to_owned(),
            status.to_owned(),
            kind.to_owned(),
            if one_series {
                String::new()
            } else {
                clip(&run.series, 40)
            },
            short(&run.label),
            run.commit
                .iter()
                .flat_map(|it| it.chars().take(10))
                .collect(),
            short(&run.branch),
            verdicts(&run.counts),
        ]
    };
    let headings = [
        "RUN",
        "STARTED (UTC)",
        "STATUS",
        "KIND",
        "SERIES",
        "LABEL",
        "COMMIT",
        "BRANCH",
        "CASES",
    ];
    columns(headings, runs.iter().map(row))
}
