//! What the template is given.

use std::collections::HashSet;

use framelab_history::Lab;
use framelab_model::{Blob, CaseReport, RunReport, Status, Verdict};
use framelab_report::describe::{self, Depth};
use framelab_report::{Outline, Tone, count, printable};
use serde::Serialize;

use super::OfflineError;
use super::folder::Folder;
use super::pictures::{PictureWriter, Strip};

/// Cases that get pictures and a log: this many that lead a group, as many that follow, and as
/// many that ran well. It keeps the report of a run in which everything changed to a size that
/// can be attached to a CI job.
const MAX_ILLUSTRATED: usize = 200;

/// The groups of a section that are open at first.
const MAX_OPEN: usize = 10;

#[derive(Serialize)]
pub(super) struct Page {
    headline: String,
    about: String,
    status: Status,
    started: String,
    totals: Vec<String>,
    sections: Vec<Section>,
    /// Cases that are in no section, by target.
    well: Vec<Gallery>,
}

#[derive(Serialize)]
struct Section {
    title: &'static str,
    tone: Tone,
    size: String,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    title: String,
    size: String,
    open: bool,
    cases: Vec<Case>,
}

#[derive(Serialize)]
struct Case {
    name: String,
    verdict: Verdict,
    gist: String,
    details: String,
    log: Option<String>,
    strips: Vec<Strip>,
    /// Whether its pictures were left out to limit the size.
    abridged: bool,
}

#[derive(Serialize)]
struct Gallery {
    target: String,
    size: String,
    cases: Vec<Tile>,
}

#[derive(Serialize)]
struct Tile {
    name: String,
    src: Option<String>,
}

pub(super) fn of(lab: &Lab, report: &RunReport, folder: &mut Folder) -> Result<Page, OfflineError> {
    let outline = Outline::of(report);
    let run = report.summary.run;
    let mut writer = PictureWriter {
        lab,
        run,
        targets: lab.targets_of(run)?,
        folder,
    };
    let (mut leaders, mut followers) = (0..MAX_ILLUSTRATED, 0..MAX_ILLUSTRATED);
    let mut told = HashSet::new();
    let mut sections = Vec::new();
    for section in &outline.sections {
        let mut groups = Vec::new();
        for group in &section.groups {
            let mut cases = Vec::new();
            for &report in &group.cases {
                let room = if cases.is_empty() {
                    &mut leaders
                } else {
                    &mut followers
                };
                let illustrated = report.outcome.ran() && room.next().is_some();
                cases.push(case(report, illustrated.then_some(&mut writer))?);
                told.insert((&report.target, &report.case));
            }
            groups.push(Group {
                title: group.title.clone(),
                size: count(cases.len(), "case"),
                open: section.tone == Tone::News && groups.len() < MAX_OPEN,
                cases,
            });
        }
        sections.push(Section {
            title: section.title,
            tone: section.tone,
            size: count(section.size(), "case"),
            groups,
        });
    }
    let well: Vec<_> = report
        .cases
        .iter()
        .filter(|it| !told.contains(&(&it.target, &it.case)))
        .collect();
    Ok(Page {
        headline: outline.headline,
        about: outline.about,
        status: report.summary.status,
        started: report
            .summary
            .started
            .to_string()
            .replace('T', " ")
            .replace('Z', " UTC"),
        totals: outline.totals,
        sections,
        well: galleries(&well, &mut writer)?,
    })
}

fn case(report: &CaseReport, writer: Option<&mut PictureWriter>) -> Result<Case, OfflineError> {
    let mut case = Case {
        name: describe::name(report),
        verdict: report.verdict,
        gist: describe::gist(report),
        details: describe::details(
            report,
            if writer.is_some() {
                Depth::Full
            } else {
                Depth::Brief
            },
        )
        .join("\n"),
        log: None,
        strips: Vec::new(),
        abridged: writer.is_none() && report.outcome.ran(),
    };
    if let Some(writer) = writer {
        case.strips = writer.strips(report)?;
        case.log = report.log.map(|log| writer.log(log)).transpose()?.flatten();
    }
    Ok(case)
}

fn galleries(
    cases: &[&CaseReport],
    writer: &mut PictureWriter,
) -> Result<Vec<Gallery>, OfflineError> {
    let mut room = 0..MAX_ILLUSTRATED;
    let mut tile = |case: &&CaseReport| {
        let picture = case.picture.filter(|_| room.next().is_some());
        let src = picture
            .map(|it| writer.picture(Blob::picture(it)))
            .transpose()?
            .flatten();
        Ok(Tile {
            name: printable(&case.name),
            src,
        })
    };
    let gallery = |cases: &[&CaseReport]| {
        Ok(Gallery {
            target: printable(&cases[0].target),
            size: count(cases.len(), "case"),
            cases: cases
                .iter()
                .map(&mut tile)
                .collect::<Result<_, OfflineError>>()?,
        })
    };
    cases
        .chunk_by(|a, b| a.target == b.target)
        .map(gallery)
        .collect()
}
