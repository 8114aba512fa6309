//! As much of an outline as a person will read: what the terminal and Markdown both show.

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
    let with_news = outline
        .sections
        .iter()
        .filter(|it| it.tone == Tone::News)
        .count()
        .max(1);
    let part = |section: &'a Section| {
        let (most, mut budget) = match section.tone {
            _ if all || cases <= FEW_CASES => (usize::MAX, usize::MAX),
            Tone::News => (
                NEWS_GROUPS.min(2 * NEWS_GROUPS / with_news),
                DETAIL_LINES / with_news,
            ),
            _ => (OTHER_GROUPS, 0),
        };
        let (shown, rest) = section.groups.split_at(most.min(section.groups.len()));
        let left: usize = rest.iter().map(|group| group.cases.len()).sum();
        Part {
            heading: format!("{}: {}", section.title, count(section.size(), "case")),
            tone: section.tone,
            items: shown
                .iter()
                .map(|group| item(group, all || cases <= FEW_CASES, &mut budget))
                .collect(),
            rest: (left > 0).then(|| {
                format!(
                    "… and {} in {}",
                    count(left, "more case"),
                    count(rest.len(), "group")
                )
            }),
        }
    };
    outline.sections.iter().map(part).collect()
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
    let (first, others) = group.cases.split_at(described);
    for case in first {
        let mut details = describe::details(case, if all { Depth::Full } else { Depth::Brief });
        details.retain(|line| !group.title.ends_with(line.as_str()));
        *budget = budget.saturating_sub(details.len() + 1);
        item.described.push((case, details));
    }
    item.others = others.iter().map(|case| describe::name(case)).collect();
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
