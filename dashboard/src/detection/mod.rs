//! The detection catalogue: pages and API.

use crate::web::Section;

pub(crate) fn section() -> Section {
    Section::default()
}
