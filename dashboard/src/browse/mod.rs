//! Runs, changes and their history. Each file has a page and the API calls that give its data.

mod badge;
mod card;
pub(crate) mod case;
mod comparisons;
mod costs;
mod history;
mod inbox;
mod inventory;
mod logs;
mod pictures;
mod quarantines;
pub(crate) mod query;
mod review;
mod run;
mod runs;
mod thumbnails;
pub(crate) mod trimmed;

use crate::web::Section;

pub(crate) fn section() -> Section {
    let parts = [
        inbox::section(),
        runs::section(),
        run::section(),
        case::section(),
        review::section(),
        history::section(),
        costs::section(),
        quarantines::section(),
        inventory::section(),
        logs::section(),
        pictures::section(),
        badge::section(),
    ];
    let mut all = parts.into_iter().fold(Section::default(), Section::merge);
    all.routes = all
        .routes
        .layer(axum::Extension(comparisons::Comparisons::default()))
        .layer(axum::Extension(std::sync::Arc::new(
            thumbnails::ThumbnailCache::default(),
        )));
    all
}
