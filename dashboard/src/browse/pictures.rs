//! Stored pictures, their thumbnails, and pictures of their differences.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use framelab_frames::visible_png;
use framelab_history::Lab;
use framelab_model::{Blob, Digest, Rect, Threshold};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::query::Params;
use super::thumbnails::{Reduction, ThumbnailCache};
use crate::web::{Problem, Routes, Section, Site};

const MAX_THUMBNAIL_WIDTH: u32 = 640;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .routes(routes!(get_picture))
        .routes(routes!(get_difference));
    Section::new(routes)
}

/// Each of these addresses names its content. Only the browser may keep it: the lab may be private.
fn cacheable(png: Bytes) -> Response {
    let headers = [
        (CONTENT_TYPE, "image/png"),
        (CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    (headers, png).into_response()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PictureQuery {
    /// Makes a thumbnail that is at most this wide.
    #[param(minimum = 1, maximum = 640)]
    width: Option<u32>,
    /// `x,y,width,height`: just that part, moved inside the picture if need be.
    crop: Option<String>,
    /// Makes a picture whose alpha is 0 throughout opaque, as a thumbnail always is.
    #[serde(default)]
    visible: bool,
}

impl PictureQuery {
    fn reduction(&self) -> Result<Option<Reduction>, Problem> {
        let fits = |side| (1..=MAX_THUMBNAIL_WIDTH).contains(&side);
        let numbers = |crop: &str| {
            crop.split(',')
                .map(str::parse)
                .collect::<Result<Vec<u32>, _>>()
        };
        match (self.width, self.crop.as_deref().map(numbers)) {
            (None, None) => return Ok(None),
            (Some(width), None) if fits(width) => return Ok(Some(Reduction::Width(width))),
            (None, Some(Ok(numbers))) => {
                if let [x, y, width, height] = numbers[..]
                    && fits(width)
                    && fits(height)
                {
                    return Ok(Some(Reduction::Crop(Rect {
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
            "give `width`, or `crop` as x,y,width,height; a width or height is from 1 to {MAX_THUMBNAIL_WIDTH}"
        )))
    }
}

/// A stored picture.
#[utoipa::path(get, path = "/api/v1/pictures/{picture}", tag = "pictures", params(("picture" = String, Path), PictureQuery),
    responses((status = 200, description = "The picture.", content_type = "image/png")))]
async fn get_picture(
    State(site): State<Site>,
    Extension(cache): Extension<Arc<ThumbnailCache>>,
    Path(picture): Path<Digest>,
    Params(query): Params<PictureQuery>,
) -> Result<Response, Problem> {
    let png = match query.reduction()? {
        None => {
            cache
                .render(&site, move |lab| {
                    let png = lab.blobs().read(Blob::picture(picture))?;
                    Ok(if query.visible { visible_png(png) } else { png })
                })
                .await
        }
        Some(reduction) => cache.thumbnail(&site, picture, reduction).await,
    };
    png.map(cacheable)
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
        let difference = framelab_frames::draw_difference(&old, &new, &threshold);
        drop((old, new));
        Ok(difference.to_png())
    };
    cache
        .render_pair(&site, [old, new], draw)
        .await
        .map(cacheable)
}
