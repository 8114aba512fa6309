//! One case as a bug report in Markdown, ready to paste.

use framelab_model::{CaseReport, Digest, RunSummary};

use crate::describe::{self, Depth};
use crate::markdown::{code, fenced, prose};
use crate::words::{clip, printable};

const LOG_LINES: usize = 20;
/// So many different pairs of pictures are linked.
const PICTURES: usize = 3;

/// What a bug report is made of.
pub struct Bug<'a> {
    pub case: &'a CaseReport,
    pub run: &'a RunSummary,
    /// The run that the case was compared with.
    pub baseline: Option<&'a RunSummary>,
    /// The case's masked log.
    pub log: &'a str,
    /// The address of the case's page.
    pub page: &'a str,
    /// The address of a picture.
    pub picture: &'a dyn Fn(Digest) -> String,
}

impl Bug<'_> {
    pub fn markdown(&self) -> String {
        self.markdown_with_clip(None)
    }

    /// With the address of a film of the change.
    pub fn markdown_with_clip(&self, clip_address: Option<&str>) -> String {
        let case = self.case;
        let mut facts = vec![
            format!(
                "- Case: {} in {}",
                code(&printable(&case.case)),
                code(&printable(&case.target))
            ),
            format!("- Verdict: {} ({})", case.verdict, describe::gist(case)),
            format!("- Build: {}", build(self.run)),
        ];
        facts.extend(
            self.baseline
                .map(|run| format!("- Compared with: {}", build(run))),
        );
        facts.push(format!("- In the lab: <{}>", self.page));

        let title = format!(
            "### {}: {}",
            code(&describe::name(case)),
            prose(&describe::title(case))
        );
        let mut blocks = vec![title, facts.join("\n")];
        let details = describe::details(case, Depth::Brief);
        blocks.extend((!details.is_empty()).then(|| fenced(&details.join("\n"))));
        blocks.extend(clip_address.map(|it| format!("![Before, on the left, and after](<{it}>)")));
        blocks.extend(self.pictures());
        let mut tail: Vec<String> = self
            .log
            .lines()
            .rev()
            .take(LOG_LINES)
            .map(|line| clip(line, describe::WIDTH))
            .collect();
        tail.reverse();
        if !tail.is_empty() {
            blocks.extend(["The log ends:".to_owned(), fenced(&tail.join("\n"))]);
        }
        blocks.extend([
            "To reproduce it:".to_owned(),
            fenced(&format!(
                "framelab repro '{}'",
                self.page.replace('\'', "%27")
            )),
        ]);
        blocks.join("\n\n") + "\n"
    }

    fn pictures(&self) -> Option<String> {
        let mut changes: Vec<_> = self.case.comparison.frame_changes.iter().collect();
        changes.dedup_by_key(|change| (change.old, change.new));
        let link = |word: &str, picture: Option<Digest>| {
            picture.map(|digest| format!("[{word}]({})", (self.picture)(digest)))
        };
        let mut lines: Vec<String> = changes
            .into_iter()
            .take(PICTURES)
            .map(|change| {
                let links: Vec<String> = [link("before", change.old), link("after", change.new)]
                    .into_iter()
                    .flatten()
                    .collect();
                format!(
                    "- {}: {}",
                    prose(&describe::frame_change(change)),
                    links.join(", ")
                )
            })
            .collect();
        if lines.is_empty() {
            lines.push(format!("- {}", link("The last frame", self.case.picture)?));
        }
        Some(lines.join("\n"))
    }
}

fn build(run: &RunSummary) -> String {
    let named = [&run.label, &run.commit]
        .into_iter()
        .flatten()
        .map(|text| code(&printable(text)));
    let parts: Vec<String> = named
        .chain([
            format!("digest {}", code(&run.build.digest.short())),
            format!("run {}", run.run),
        ])
        .collect();
    parts.join(", ")
}
