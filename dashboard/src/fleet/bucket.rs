//! Links to the lab's bucket, so that blobs need not pass through the server.

use axum::Json;
use axum::extract::{Path, State};
use framelab_model::{Blob, BlobKind, BlobLink, BucketInfo, UploadOffer};

use super::blobs::{Granted, Purpose, Uploader, check_size};
use crate::web::{Problem, Site};

/// The bucket that has the lab's blobs.
#[utoipa::path(get, path = "/api/v1/bucket", tag = "workers", security(("token" = [])),
    responses((status = 200, description = "Null where they are on the server's disk.", body = Option<BucketInfo>)))]
pub(super) async fn bucket(State(site): State<Site>) -> Result<Json<Option<BucketInfo>>, Problem> {
    site.lab(|lab| Ok(Json(lab.blobs().reach_bucket()?))).await
}

/// Links to a blob in the bucket, good for 15 minutes. A packed picture's is followed by those of its bases.
#[utoipa::path(get, path = "/api/v1/bucket/{kind}/{digest}", tag = "workers", security(("token" = [])),
    params(("kind" = BlobKind, Path), ("digest" = String, Path), Purpose),
    responses((status = 200, description = "None where the blob must be asked of the server.", body = Vec<BlobLink>)))]
pub(super) async fn download_links(
    State(site): State<Site>,
    Granted(blob): Granted,
) -> Result<Json<Vec<BlobLink>>, Problem> {
    site.lab(move |lab| Ok(Json(lab.blobs().download_links(blob)?)))
        .await
}

/// A link to which a new blob can be sent with PUT, within 15 minutes.
#[utoipa::path(post, path = "/api/v1/bucket/{kind}/{digest}", tag = "workers", security(("token" = [])),
    params(("kind" = BlobKind, Path), ("digest" = String, Path)),
    request_body = UploadOffer,
    responses((status = 200, description = "Null where the blob must be sent to the server.", body = Option<BlobLink>)))]
pub(super) async fn upload_link(
    State(site): State<Site>,
    _: Uploader,
    Path(blob): Path<Blob>,
    Json(offer): Json<UploadOffer>,
) -> Result<Json<Option<BlobLink>>, Problem> {
    check_size(blob, offer.bytes)?;
    site.lab(move |lab| Ok(Json(lab.blobs().upload_link(blob, &offer)?)))
        .await
}
