//! Stored pictures, their thumbnails, and pictures of their differences.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use framelab_frames::{Picture, visible_png};
use framelab_history::Lab;
use framelab_model::{Blob, Digest, Rect, Size, Threshold};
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
    let cache = ThumbnailCache {
        benches: Semaphore::new(DECODED_AT_ONCE),
        thumbnails: Mutex::default(),
    };
    let routes = Router::new()
        .route("/api/v1/pictures/{picture}", get(get_picture))
        .route(
            "/api/v1/pictures/{picture}/difference/{old}",
            get(get_difference),
        )
        .layer(Extension(Arc::new(cache)));
    Section::new(routes, Api::openapi())
}

/// How a thumbnail is made from a picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cut {
    Width(u32),
    Crop(Rect),
}

impl Cut {
    fn apply(self, picture: &Picture) -> Picture {
        match self {
            Self::Width(width) => framelab_frames::thumbnail(picture, width),
            Self::Crop(rect) => {
                let picture = picture.visible();
                let full = picture.size();
                let (width, height) = (rect.width.min(full.width), rect.height.min(full.height));
                let (left, top) = (
                    rect.x.min(full.width - width),
                    rect.y.min(full.height - height),
                );
                let pixel = |x, y| picture.get(left + x, top + y).unwrap_or_default();
                Picture::from_fn(Size { width, height }, pixel)
            }
        }
    }
}

#[derive(Default)]
struct Thumbnails {
    files: HashMap<(Digest, Cut), Bytes>,
    bytes: usize,
}

struct ThumbnailCache {
    benches: Semaphore,
    thumbnails: Mutex<Thumbnails>,
}

impl ThumbnailCache {
    async fn develop(
        &self,
        site: &Site,
        work: impl FnOnce(&Lab) -> Result<Vec<u8>, Problem> + Send + 'static,
    ) -> Result<Bytes, Problem> {
        let _bench = self.benches.acquire().await.map_err(Problem::internal)?;
        site.lab(work).await.map(Bytes::from)
    }

    async fn thumbnail(&self, site: &Site, picture: Digest, cut: Cut) -> Result<Bytes, Problem> {
        if let Some(png) = self.thumbnails().files.get(&(picture, cut)) {
            return Ok(png.clone());
        }
        let shrink = move |lab: &Lab| Ok(cut.apply(&lab.blobs().picture(picture)?).to_png());
        let png = self.develop(site, shrink).await?;
        let mut kept = self.thumbnails();
        if kept.bytes + png.len() > THUMBNAIL_BYTES {
            *kept = Thumbnails::default();
        }
        kept.bytes += png.len();
        kept.files.insert((picture, cut), png.clone());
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
struct Smaller {
    /// Makes a thumbnail that is at most this wide.
    #[param(minimum = 1, maximum = 640)]
    width: Option<u32>,
    /// `x,y,width,height`: just that part, moved inside the picture if need be.
    crop: Option<String>,
    /// Makes a picture whose alpha is 0 throughout opaque, as a thumbnail always is.
    #[serde(default)]
    visible: bool,
}

impl Smaller {
    fn cut(&self) -> Result<Option<Cut>, Problem> {
        let fits = |side| (1..=WIDEST_THUMBNAIL).contains(&side);
        let numbers = |crop: &str| {
            crop.split(',')
                .map(str::parse)
                .collect::<Result<Vec<u32>, _>>()
        };
        match (self.width, self.crop.as_deref().map(numbers)) {
            (None, None) => return Ok(None),
            (Some(width), None) if fits(width) => return Ok(Some(Cut::Width(width))),
            (None, Some(Ok(numbers))) => {
                if let [x, y, width, height] = numbers[..]
                    && fits(width)
                    && fits(height)
                {
                    return Ok(Some(Cut::Crop(Rect {
                        x,
                        y,
                        width,
                        height,
                    })));
                }
            }
            _ => {}
        }
        Err(Problem::bad_request(format!(
            "give `width`, or `crop` as x,y,width,height; a width or height is from 1 to {WIDEST_THUMBNAIL}"
        )))
    }
}

/// A stored picture.
#[utoipa::path(get, path = "/api/v1/pictures/{picture}", tag = "pictures", params(("picture" = String, Path), Smaller),
    responses((status = 200, description = "The picture.", content_type = "image/png")))]
async fn get_picture(
    State(site): State<Site>,
    Extension(cache): Extension<Arc<ThumbnailCache>>,
    Path(picture): Path<Digest>,
    Params(smaller): Params<Smaller>,
) -> Result<Response, Problem> {
    let png = match smaller.cut()? {
        None => {
            cache
                .develop(&site, move |lab| {
                    let png = lab.blobs().read(Blob::picture(picture))?;
                    Ok(if smaller.visible {
                        visible_png(png)
                    } else {
                        png
                    })
                })
                .await
        }
        Some(cut) => cache.thumbnail(&site, picture, cut).await,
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
    Extension(cache): Extension<Arc<ThumbnailCache>>,
    Path((new, old)): Path<(Digest, Digest)>,
    Params(Tolerance { tolerance }): Params<Tolerance>,
) -> Result<Response, Problem> {
    let mut threshold = Threshold::default();
    threshold.tolerance = tolerance.unwrap_or(threshold.tolerance);
    let draw = move |lab: &Lab| {
        let (old, new) = (lab.blobs().picture(old)?, lab.blobs().picture(new)?);
        Ok(framelab_frames::draw_difference(&old, &new, &threshold).to_png())
    };
    cache.develop(&site, draw).await.map(lasting)
}
