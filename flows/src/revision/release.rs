//! The names of long-lived release branches.

use std::sync::LazyLock;

use regex::Regex;

/// A topic branch that is taken for a release branch becomes its own baseline, so that a second
/// push turns it green. Hence nothing may follow the version, and a lone number, which may be a
/// ticket's, counts only after a word that leaves no doubt.
static USUAL: LazyLock<Regex> = LazyLock::new(|| {
    let part = "[-._]([0-9]+|x)";
    let word = "releases?|rel|stable|maint|maintenance|lts";
    let pattern = format!(
        "(?ix) ^(
            release | stable | oldstable | maint | maintenance | lts
            | ({word}) [-_/]? v?[0-9]+ ({part})* ([-_]({word}))?
            | (branch|support|series) [-_/] v?[0-9]+ ({part})+
            | v?[0-9]+ (\\.([0-9]+|x))+ ([-_]branch)?
            | v?[0-9]+ ({part})+ [-_/] ({word})
        )$"
    );
    Regex::new(&pattern).expect("the pattern is fixed")
});

pub(super) fn is_usual_name(branch: &str) -> bool {
    USUAL.is_match(branch)
}
