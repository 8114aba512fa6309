//! Cost in words.

use framelab_model::{CostChange, CostKind, Slowdown};

use crate::words::{count, number};

/// Milliseconds of CPU time, or bytes of memory.
pub fn amount(kind: CostKind, amount: u64) -> String {
    match kind {
        CostKind::Cpu => format!("{:.2} s", amount as f64 / 1000.0),
        _ => format!("{} MiB", number(amount >> 20)),
    }
}

/// A rise, with its figures.
pub fn cost_change(change: &CostChange) -> String {
    format!(
        "{:.1} times the {}: {}, {} {}",
        change.factor(),
        if change.kind == CostKind::Cpu {
            "CPU time"
        } else {
            "memory"
        },
        amount(change.kind, change.new),
        if change.in_turns {
            "and the baseline's build now takes"
        } else {
            "and it used to take"
        },
        amount(change.kind, change.old),
    )
}

/// What a run's cases share.
pub fn slowdown(slowdown: &Slowdown) -> String {
    let (slower, cases) = (
        number(slowdown.slower),
        count(slowdown.cases, "unchanged case"),
    );
    format!(
        "{slower} of {cases} take more CPU time than in their baselines, typically {}% more",
        slowdown.percent
    )
}
