//! The detection catalogue: pages and API.

mod editions;
mod pages;
mod proposals;

use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use framelab_history::catalogue::EditionSearch;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::UtoipaMethodRouterExt;
use utoipa_axum::routes;

use crate::web::{Routes, Section};

/// Schemas that only a query names, which no route brings along.
#[derive(OpenApi)]
#[openapi(components(schemas(framelab_detection::formats::Format)))]
struct QuerySchemas;

pub(crate) fn section() -> Section {
    let propose = routes!(proposals::propose).layer(DefaultBodyLimit::max(proposals::BODY_BYTES));
    let routes = Routes::with_openapi(QuerySchemas::openapi())
        .route("/catalogue", get(pages::catalogue))
        .route("/catalogue/new", get(pages::new))
        .route("/catalogue/editions/{edition}", get(pages::edition))
        .routes(routes!(editions::search, editions::add))
        .routes(routes!(editions::get, editions::edit, editions::remove))
        .routes(routes!(editions::restore))
        .routes(routes!(editions::changes))
        .routes(routes!(editions::export))
        .routes(propose);
    Section::new(routes)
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
