//! Stored pictures, their thumbnails, and pictures of their differences.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use framelab_history::Lab;
use framelab_model::{Blob, Digest, Threshold};
use serde::Deserialize;
use tokio::sync::Semaphore;
use utoipa::{IntoParams, OpenApi};

use super::query::Params;
use crate::web::{Problem, Section, Site};

const WIDEST_THUMBNAIL: u32 = 640;
/// The thumbnails that are kept are dropped when they come to more than this.
const THUMBNAIL_BYTES: usize = 16 << 20;
/// A page asks for dozens of pictures at once, and they must not hold up other pages.
const DECODED_AT_ONCE: usize = 2;

#[derive(OpenApi)]
#[openapi(paths(get_picture, get_difference))]
struct Api;

pub(super) fn section() -> Section {
    let darkroom = Darkroom {
        benches: Semaphore::new(DECODED_AT_ONCE),
        thumbnails: Mutex::default(),
    };
    let routes = Router::new()
        .route("/api/v1/pictures/{picture}", get(get_picture))
        .route(
            "/api/v1/pictures/{picture}/difference/{old}",
            get(get_difference),
        )
        .layer(Extension(Arc::new(darkroom)));
    Section::new(routes, Api::openapi())
}

#[derive(Default)]
struct Thumbnails {
    files: HashMap<(Digest, u32), Bytes>,
    bytes: usize,
}

struct Darkroom {
    benches: Semaphore,
    thumbnails: Mutex<Thumbnails>,
}

impl Darkroom {
    async fn develop(
        &self,
        site: &Site,
        work: impl FnOnce(&Lab) -> Result<Vec<u8>, Problem> + Send + 'static,
    ) -> Result<Bytes, Problem> {
        let _bench = self.benches.acquire().await.map_err(Problem::internal)?;
        site.lab(work).await.map(Bytes::from)
    }

    async fn thumbnail(&self, site: &Site, picture: Digest, width: u32) -> Result<Bytes, Problem> {
        if let Some(png) = self.thumbnails().files.get(&(picture, width)) {
            return Ok(png.clone());
        }
        let shrink = move |lab: &Lab| {
            Ok(framelab_frames::thumbnail(&lab.blobs().picture(picture)?, width).to_png())
        };
        let png = self.develop(site, shrink).await?;
        let mut kept = self.thumbnails();
        if kept.bytes + png.len() > THUMBNAIL_BYTES {
            *kept = Thumbnails::default();
        }
        kept.bytes += png.len();
        kept.files.insert((picture, width), png.clone());
        Ok(png)
    }

    fn thumbnails(&self) -> MutexGuard<'_, Thumbnails> {
        self.thumbnails
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each of these addresses names its content. Only the browser may keep it: the lab may be private.
fn lasting(png: Bytes) -> Response {
    let headers = [
        (CONTENT_TYPE, "image/png"),
        (CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    (headers, png).into_response()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Size {
    /// Makes a thumbnail that is at most this wide.
    #[param(minimum = 1, maximum = 640)]
    width: Option<u32>,
}

/// A stored picture.
#[utoipa::path(get, path = "/api/v1/pictures/{picture}", tag = "pictures", params(("picture" = String, Path), Size),
    responses((status = 200, description = "The picture.", content_type = "image/png")))]
async fn get_picture(
    State(site): State<Site>,
    Extension(darkroom): Extension<Arc<Darkroom>>,
    Path(picture): Path<Digest>,
    Params(size): Params<Size>,
) -> Result<Response, Problem> {
    let png = match size.width {
        None => {
            darkroom
                .develop(&site, move |lab| {
                    Ok(lab.blobs().read(Blob::picture(picture))?)
                })
                .await
        }
        Some(width @ 1..=WIDEST_THUMBNAIL) => darkroom.thumbnail(&site, picture, width).await,
        Some(_) => Err(Problem::bad_request(format!(
            "`width` must be from 1 to {WIDEST_THUMBNAIL}"
        ))),
    };
    png.map(lasting)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Tolerance {
    /// How far a channel may differ; the default is 2.
    tolerance: Option<u8>,
}

/// A picture in pale grey, with the pixels that differ from an older one's in red, and those that
/// only one of them has in orange.
#[utoipa::path(get, path = "/api/v1/pictures/{picture}/difference/{old}", tag = "pictures",
    params(("picture" = String, Path), ("old" = String, Path), Tolerance),
    responses((status = 200, description = "The difference.", content_type = "image/png")))]
async fn get_difference(
    State(site): State<Site>,
    Extension(darkroom): Extension<Arc<Darkroom>>,
    Path((new, old)): Path<(Digest, Digest)>,
    Params(Tolerance { tolerance }): Params<Tolerance>,
) -> Result<Response, Problem> {
    let mut threshold = Threshold::default();
    threshold.tolerance = tolerance.unwrap_or(threshold.tolerance);
    let draw = move |lab: &Lab| {
        let (old, new) = (lab.blobs().picture(old)?, lab.blobs().picture(new)?);
        Ok(framelab_frames::draw_difference(&old, &new, &threshold).to_png())
    };
    darkroom.develop(&site, draw).await.map(lasting)
}
