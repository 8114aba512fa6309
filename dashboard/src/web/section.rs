//! A part of the site.

use utoipa_axum::router::OpenApiRouter;

use super::Site;

/// Routes with their part of the OpenAPI document. A call is added with `routes!`, which takes
/// its path and method from the handler's `#[utoipa::path]`; a page is added with `route`.
pub(crate) type Routes = OpenApiRouter<Site>;

/// The routes of one module, by the check that guards them.
#[derive(Default)]
pub(crate) struct Section {
    pub routes: Routes,
    pub worker_routes: Routes,
}

impl Section {
    /// Routes for everyone who may read the lab. One that writes must take an
    /// [`Allowed`](super::Allowed).
    pub fn new(routes: Routes) -> Self {
        Self {
            routes,
            worker_routes: Routes::default(),
        }
    }

    /// Adds routes that need a token even to read, and that a worker's token may reach on a
    /// private site. Each must take an [`Allowed`](super::Allowed).
    pub fn for_workers(mut self, routes: Routes) -> Self {
        self.worker_routes = self.worker_routes.merge(routes);
        self
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            routes: self.routes.merge(other.routes),
            worker_routes: self.worker_routes.merge(other.worker_routes),
        }
    }
}
