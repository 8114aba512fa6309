//! What workers and CI call, and the page that shows them.

use crate::web::Section;

pub(crate) fn section() -> Section {
    Section::default()
}
