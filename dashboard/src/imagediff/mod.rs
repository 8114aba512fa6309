//! ImageDiff's addresses, so that old links and scripts keep working.

mod answers;
mod redirects;

use axum::Router;
use axum::routing::get;
use utoipa::OpenApi;

use crate::web::Section;

#[derive(OpenApi)]
#[openapi(paths(answers::target_data))]
struct Api;

pub(crate) fn section() -> Section {
    let routes = Router::new()
        .route("/index.html", get(redirects::index))
        .route("/target/{target}", get(redirects::target))
        .route("/movie/{movie}", get(redirects::movie))
        .route("/build/{build}", get(redirects::build))
        .route(
            "/compare/{new}/{old}/{target}/{*movie}",
            get(redirects::compare),
        )
        .route("/view/{target}/{build}/{*movie}", get(redirects::view))
        .route("/api/target_data/{target}", get(answers::target_data))
        .route("/screenshots/{*path}", get(answers::screenshot));
    Section::new(routes, Api::openapi())
}
