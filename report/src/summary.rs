//! As much of an outline as a person will read: what the terminal and Markdown both show.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use framelab_model::CaseReport;

use crate::describe::{self, Depth, WIDTH};
use crate::outline::{Group, Outline, Section, Tone, is_missing};
use crate::words::{clip, count};

/// Lines of details for all the news. What is left is named without them.
const DETAIL_LINES: usize = 80;
const NEWS_GROUPS: usize = 12;
const OTHER_GROUPS: usize = 4;
/// Beside the case whose details are shown.
pub(crate) const OTHER_NAMES: usize = 4;
/// So small a run was made to look at those cases, news or not.
const FEW_CASES: usize = 3;

pub(crate) struct Part<'a> {
    pub heading: String,
    pub tone: Tone,
    pub items: Vec<Item<'a>>,
    /// What was left out.
    pub rest: Option<String>,
}

pub(crate) struct Item<'a> {
    pub title: &'a str,
    pub size: usize,
    /// The cases that are described, each with its details.
    pub described: Vec<(&'a CaseReport, Vec<String>)>,
    /// The names of the others, or of their targets.
    pub others: Vec<String>,
}

/// With `all`, nothing is left out.
pub(crate) fn parts<'a>(outline: &'a Outline, cases: usize, all: bool) -> Vec<Part<'a>> {
    let all = all || cases <= FEW_CASES;
    let with_news = outline.sections.iter().filter(|it| it.tone == Tone::News);
    let with_news = with_news.count().max(1);
    let part = |section: &'a Section| {
        let (most, mut budget) = match section.tone {
            _ if all => (usize::MAX, usize::MAX),
            Tone::News => (
                NEWS_GROUPS.min(2 * NEWS_GROUPS / with_news),
                DETAIL_LINES / with_news,
            ),
            _ => (OTHER_GROUPS, 0),
        };
        let groups = &section.groups;
        let chosen = by_claim(groups).into_iter().take(most);
        let items: BTreeMap<_, _> = chosen
            .map(|at| (at, item(&groups[at], all, &mut budget)))
            .collect();
        let left = section.size() - items.values().map(|it| it.size).sum::<usize>();
        let rest = format!(
            "… and {} in {}",
            count(left, "more case"),
            count(groups.len() - items.len(), "group")
        );
        Part {
            heading: format!("{}: {}", section.title, count(section.size(), "case")),
            tone: section.tone,
            items: items.into_values().collect(),
            rest: (left > 0).then_some(rest),
        }
    };
    outline.sections.iter().map(part).collect()
}

/// The order in which groups get room: the worst one, the two largest, then the rest from the
/// worst. A change that reaches many cases is the likeliest to be the commit's main effect.
fn by_claim(groups: &[Group]) -> Vec<usize> {
    let mut largest: Vec<_> = (0..groups.len())
        .filter(|&at| groups[at].cases.len() > 1)
        .collect();
    largest.sort_by_key(|&at| Reverse(groups[at].cases.len()));
    largest.truncate(2);
    let mut order: Vec<_> = (0..groups.len()).collect();
    order.sort_by_key(|at| *at > 0 && !largest.contains(at));
    order
}

fn item<'a>(group: &'a Group, all: bool, budget: &mut usize) -> Item<'a> {
    let mut item = Item {
        title: &group.title,
        size: group.cases.len(),
        described: Vec::new(),
        others: Vec::new(),
    };
    if is_missing(group.cases[0]) && !all {
        item.others = missing_names(&group.cases);
        return item;
    }
    let described = if all {
        group.cases.len()
    } else {
        usize::from(*budget > 0)
    };
    for (at, &case) in group.cases.iter().enumerate() {
        if at < described {
            let mut details = describe::details(case, if all { Depth::Full } else { Depth::Brief });
            let is_told = |line: &String| {
                group.title.ends_with(line) || group.title.contains(&format!("{line}, in "))
            };
            details.retain(|line| !is_told(line));
            *budget = budget.saturating_sub(details.len() + 1);
            item.described.push((case, details));
        } else if at > 0 && group.cases[at - 1].target == case.target {
            item.others.push(clip(&case.name, WIDTH));
        } else {
            item.others.push(describe::name(case));
        }
    }
    item
}

/// Cases go missing by the target, so a target stands for several.
fn missing_names(cases: &[&CaseReport]) -> Vec<String> {
    let name = |cases: &[&CaseReport]| match cases {
        [case] => describe::name(case),
        _ => format!(
            "{} ({})",
            clip(&cases[0].target, WIDTH),
            count(cases.len(), "case")
        ),
    };
    cases
        .chunk_by(|a, b| a.target == b.target)
        .map(name)
        .collect()
}
