//! ImageDiff's addresses.

use crate::web::Section;

pub(crate) fn section() -> Section {
    Section::default()
}
