//! What a bisection found.

use framelab_model::{Commit, RunId};
use framelab_report::{count, printable};
use serde::Serialize;

use super::tester::Step;

/// More suspects than this are only counted.
const MAX_LISTED: usize = 30;

/// The commits that are left, and how the search came to them.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The target's id.
    pub target: String,
    /// The case's stored name.
    pub case: String,
    /// The id of the good commit.
    pub good: String,
    /// The id of the bad commit.
    pub bad: String,
    /// The first commit that changed it, where one is left.
    pub commit: Option<String>,
    /// Oldest first.
    pub suspects: Vec<Commit>,
    /// How often the build command was run.
    pub builds: u32,
    pub(super) steps: Vec<Step>,
    /// The runs on whose change the answer was recorded.
    pub recorded_on: Vec<RunId>,
}

impl Answer {
    /// Lines for people.
    pub fn text(&self) -> String {
        let name = printable(&framelab_detection::name::display(&self.case));
        let mut text = match self.suspects.len() {
            1 => format!("The first commit that changed {name}:\n"),
            many => format!(
                "One of these {many} commits changed {name}; those before the last could not be tested:\n"
            ),
        };
        let unlisted = self.suspects.len().saturating_sub(MAX_LISTED);
        if unlisted > 0 {
            text += &format!("  {}, and then\n", count(unlisted, "older commit"));
        }
        for commit in &self.suspects[unlisted..] {
            text += &format!("  {} {}\n", commit.id, printable(&commit.subject));
        }
        let builds = count(self.builds, "build");
        text += &format!(
            "Searched {:.10}..{:.10} with {builds}.\n",
            self.good, self.bad
        );
        for run in &self.recorded_on {
            text += &format!("Recorded on the change in run {run}.\n");
        }
        text
    }
}
