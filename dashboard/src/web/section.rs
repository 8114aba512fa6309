//! A part of the site.

use axum::Router;
use utoipa::openapi::OpenApi;

use super::Site;

/// The routes of one module, with their part of the OpenAPI document.
#[derive(Default)]
pub(crate) struct Section {
    pub routes: Router<Site>,
    pub worker_routes: Router<Site>,
    pub api: OpenApi,
}

impl Section {
    /// Routes for everyone who may read the lab. One that writes must take an
    /// [`Allowed`](super::Allowed).
    pub fn new(routes: Router<Site>, api: OpenApi) -> Self {
        Self {
            routes,
            worker_routes: Router::new(),
            api,
        }
    }

    /// Adds routes that need a token even to read, and that a worker's token may reach on a
    /// private site. Each must take an [`Allowed`](super::Allowed).
    pub fn for_workers(mut self, routes: Router<Site>) -> Self {
        self.worker_routes = self.worker_routes.merge(routes);
        self
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            routes: self.routes.merge(other.routes),
            worker_routes: self.worker_routes.merge(other.worker_routes),
            api: self.api.merge_from(other.api),
        }
    }
}
