//! JUnit XML, which is red exactly when the run's exit code is not 0.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use framelab_model::{CaseReport, Outcome, RunReport, Status, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::describe::{self, Depth};
use crate::outline::{Outline, is_missing};
use crate::words::printable;

/// The XML could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write the JUnit report")]
pub struct JunitError(#[from] quick_junit::SerializeError);

/// A suite for each target and a test for each case. Unapproved news is a failure, a case that is
/// missing or in doubt is an error, and one that fails as it did before is skipped.
pub fn junit(report: &RunReport) -> Result<String, JunitError> {
    let mut suites = BTreeMap::new();
    let (mut suite_names, mut test_names) = (Names::default(), BTreeMap::new());
    for case in &report.cases {
        let new_suite = || TestSuite::new(suite_names.take(&case.target, &case.target));
        let suite = suites.entry(&case.target).or_insert_with(new_suite);
        let time = Duration::from_millis(case.millis);
        suite.time = Some(suite.time.unwrap_or_default().saturating_add(time));
        let names: &mut Names = test_names.entry(&case.target).or_default();
        let mut test = test(case, names.take(&case.name, &case.case));
        test.set_time(time).set_classname(suite.name.clone());
        suite.add_test_case(test);
    }
    let mut xml = Report::new(format!("framelab run {}", report.summary.run));
    xml.add_test_suites(suites.into_values());
    if let Some(note) = describe::trimmed(&report.summary.counts) {
        let mut status = TestCaseStatus::skipped();
        status.set_message(note);
        let mut suite = TestSuite::new("framelab gc");
        suite.add_test_case(TestCase::new("the dropped cases", status));
        xml.add_test_suite(suite);
    }
    // A run can be red without a red case: it may have no cases at all.
    let kind = match report.summary.status {
        Status::Incomplete if xml.errors == 0 => Some(NonSuccessKind::Error),
        Status::News if xml.failures == 0 => Some(NonSuccessKind::Failure),
        _ => None,
    };
    if let Some(kind) = kind {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(Outline::of(report).headline);
        let mut suite = TestSuite::new("framelab");
        suite.add_test_case(TestCase::new("the whole run", status));
        xml.add_test_suite(suite);
    }
    Ok(xml.to_string()?)
}

/// Names that are in use. Two stored names can be shown alike, and GitLab keeps one test of a name.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// The name that is shown, or else with the stored one, or else with a number too.
    fn take(&mut self, shown: &str, stored: &str) -> String {
        let (shown, stored) = (printable(shown), printable(stored));
        let plain = [shown.to_string(), format!("{shown} ({stored})")];
        let mut names = plain
            .into_iter()
            .chain((2..).map(|n| format!("{shown} ({stored}, {n})")));
        names
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }
}

fn test(case: &CaseReport, name: String) -> TestCase {
    let title = describe::title(case);
    let (mut status, message) = if is_missing(case) {
        (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            describe::outcome(case.outcome),
        )
    } else if case.is_unapproved_news() {
        (
            TestCaseStatus::non_success(NonSuccessKind::Failure),
            format!("{}: {title}", case.verdict),
        )
    } else if let Some(quarantine) = case.comparison.quarantine.as_ref().filter(|_| !case.news) {
        (TestCaseStatus::skipped(), describe::quarantine(quarantine))
    } else if !case.exact && !case.news {
        (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            "in doubt: run the case again".to_owned(),
        )
    } else if case.verdict == Verdict::Removed || case.outcome.is_worse_than(Outcome::Ok) {
        (TestCaseStatus::skipped(), format!("known: {title}"))
    } else {
        (TestCaseStatus::success(), String::new())
    };
    let mut lines = describe::details(case, Depth::Full);
    let is_success = matches!(status, TestCaseStatus::Success { .. });
    let is_worth_telling = !lines.is_empty() || case.tests.is_some();
    lines.insert(0, describe::gist(case));
    if !is_success {
        status
            .set_type(case.verdict.as_str())
            .set_message(message)
            .set_description(lines.join("\n"));
    }
    let mut test = TestCase::new(name, status);
    if is_success && is_worth_telling {
        test.set_system_out(lines.join("\n"));
    }
    test
}
