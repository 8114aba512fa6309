//! From a change to its cause: flaky cases and bug reports.

use crate::web::Section;

pub(crate) fn section() -> Section {
    Section::default()
}
