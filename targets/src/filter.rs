//! Running one target or case.

use std::collections::BTreeSet;

use framelab_detection::name;
use framelab_model::{PlannedTarget, Target};

use crate::TargetFile;
use crate::cases::Selector;
use crate::mistake::did_you_mean;

/// A filter that selects nothing, which must not pass for a quiet run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, miette::Diagnostic)]
#[error("no {what} matches {filter:?}")]
pub struct NoMatch {
    what: &'static str,
    filter: String,
    #[help]
    mend: String,
}

impl TargetFile {
    /// Keeps the targets that any filter names by id, by name or by a pattern of either.
    /// With no filter it keeps them all.
    pub fn select(&mut self, filters: &[String]) -> Result<(), NoMatch> {
        let names = self
            .targets
            .iter()
            .map(|it| [it.target.id.clone(), it.name.clone()]);
        let advice = "`framelab targets list` shows the targets";
        let mut chosen = choose(&names.collect::<Vec<_>>(), filters, "target", advice)?.into_iter();
        self.targets.retain(|_| chosen.next() == Some(true));
        Ok(())
    }
}

/// Keeps the cases that any filter names by stored name, by decoded name or by a pattern of
/// either, and the targets that still have one. With no filter it keeps every case.
pub fn select_cases(
    targets: Vec<Target>,
    filters: &[String],
) -> Result<Vec<PlannedTarget>, NoMatch> {
    let cases = targets.iter().flat_map(|target| &target.cases);
    let names: Vec<_> = cases
        .map(|case| [case.name.clone(), name::display(&case.name)])
        .collect();
    let advice = "`framelab targets list --cases` shows the cases";
    let mut chosen = choose(&names, filters, "case", advice)?.into_iter();
    let planned = targets.into_iter().map(|mut target| {
        target.cases.retain(|_| chosen.next() == Some(true));
        let filtered = !filters.is_empty();
        PlannedTarget { target, filtered }
    });
    Ok(planned
        .filter(|it| filters.is_empty() || !it.target.cases.is_empty())
        .collect())
}

/// Whether each item is chosen. A filter is a pattern only if it is nobody's exact name.
fn choose(
    items: &[[String; 2]],
    filters: &[String],
    what: &'static str,
    advice: &str,
) -> Result<Vec<bool>, NoMatch> {
    let mut chosen = BTreeSet::new();
    for filter in filters {
        let matching = |selector: Selector| -> Vec<usize> {
            let is_it = |&at: &usize| items[at].iter().any(|name| selector.matches(name));
            (0..items.len()).filter(is_it).collect()
        };
        let mut found = matching(Selector::Name(filter.clone()));
        if found.is_empty() {
            found = Selector::parse(filter).map(matching).unwrap_or_default();
        }
        if found.is_empty() {
            let mend = did_you_mean(filter, items.iter().flatten().map(String::as_str), advice);
            return Err(NoMatch {
                what,
                filter: filter.clone(),
                mend,
            });
        }
        chosen.extend(found);
    }
    Ok((0..items.len())
        .map(|at| filters.is_empty() || chosen.contains(&at))
        .collect())
}
