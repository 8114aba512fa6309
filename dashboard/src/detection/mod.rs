//! The detection catalogue: pages and API.

mod editions;
mod pages;
mod proposals;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use framelab_history::catalogue::EditionSearch;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi};

use crate::web::Section;

#[derive(OpenApi)]
#[openapi(
    paths(
        editions::search,
        editions::add,
        editions::get,
        editions::edit,
        editions::remove,
        editions::restore,
        editions::changes,
        editions::export,
        proposals::propose,
    ),
    components(schemas(framelab_detection::formats::Format))
)]
struct Api;

pub(crate) fn section() -> Section {
    let edition = get(editions::get)
        .put(editions::edit)
        .delete(editions::remove);
    let propose = post(proposals::propose).layer(DefaultBodyLimit::max(proposals::BODY_BYTES));
    let routes = Router::new()
        .route("/catalogue", get(pages::catalogue))
        .route("/catalogue/new", get(pages::new))
        .route("/catalogue/editions/{edition}", get(pages::edition))
        .route(
            "/api/v1/editions",
            get(editions::search).post(editions::add),
        )
        .route("/api/v1/editions/{edition}", edition)
        .route(
            "/api/v1/editions/{edition}/restore",
            post(editions::restore),
        )
        .route("/api/v1/editions/{edition}/changes", get(editions::changes))
        .route("/api/v1/catalogue/export", get(editions::export))
        .route("/api/v1/catalogue/proposals", propose);
    Section::new(routes, Api::openapi())
}

/// Which editions a page or a call is about.
#[derive(Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Words that must all occur in the name, title, file names or hashes.
    q: Option<String>,
    /// Only this engine's, such as `director`.
    engine: Option<String>,
    /// Only this platform's, such as `windows`.
    platform: Option<String>,
}

impl Filter {
    fn search(&self) -> EditionSearch {
        EditionSearch {
            words: self.q.clone().unwrap_or_default(),
            engine: self.engine.clone(),
            platform: self.platform.clone(),
        }
    }
}
