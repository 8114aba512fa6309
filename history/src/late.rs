//! Results that arrive after those of later commits: a nearer baseline is used when it comes.

use framelab_model::{Outcome, RunId, Verdict};

use crate::Result;
use crate::cases::CaseRow;
use crate::judging::Bench;
use crate::past::VerdictRow;

/// Judges a case again in each later run for which this run is now the nearer baseline.
pub(crate) fn pass_on(bench: &Bench<'_>, case: &CaseRow) -> Result<()> {
    let descendants = bench
        .lab
        .caches()
        .lineages
        .descendants(bench.db, &bench.run)?;
    for &run in descendants.iter() {
        let row = VerdictRow::get(bench.db, run, case.id)?;
        // `gc` may have removed a run that the list still names.
        if row.is_none() && !crate::specs::ran_unfiltered(bench.db, run, case.target_id)? {
            continue;
        }
        let later = Bench::new(bench.lab, bench.db, run)?;
        match row {
            Some(row) if row.verdict == Verdict::NotRun => {}
            Some(row) if row.verdict != Verdict::Removed => {
                if may_matter(&later, bench.run.id, &row) {
                    later.judge(case)?;
                }
            }
            _ => later.judge_absent(case)?,
        }
    }
    Ok(())
}

/// Whether a run is at least as near as the baselines that a verdict rests on, or could fill a gap.
fn may_matter(later: &Bench<'_>, arrived: RunId, row: &VerdictRow) -> bool {
    // A change's id, and whether a flake is known, depend on all the ancestors.
    let (Some(played), None) = (row.frames_baseline, row.change_id) else {
        return true;
    };
    let first = later
        .ancestors
        .iter()
        .find(|&&run| run == arrived || run == played);
    first == Some(&arrived) || row.outcome != Outcome::Ok || row.verdict != Verdict::Same
}
