//! ImageDiff's addresses, so that old links and scripts keep working.

mod answers;
mod redirects;

use axum::routing::get;
use utoipa_axum::routes;

use crate::web::{Routes, Section};

pub(crate) fn section() -> Section {
    let routes = Routes::default()
        .route("/index.html", get(redirects::index))
        .route("/target/{target}", get(redirects::target))
        .route("/movie/{movie}", get(redirects::movie))
        .route("/build/{build}", get(redirects::build))
        .route(
            "/compare/{new}/{old}/{target}/{*movie}",
            get(redirects::compare),
        )
        .route("/view/{target}/{build}/{*movie}", get(redirects::view))
        .routes(routes!(answers::target_data))
        .route("/screenshots/{*path}", get(answers::screenshot));
    Section::new(routes)
}
