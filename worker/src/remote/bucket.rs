//! Blobs straight to and from the lab's bucket, by links that the lab signs. Whatever does not work
//! that way is left to the lab's server, which can say what is wrong.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use framelab_frames::{Packed, Picture};
use framelab_model::{Blob, BlobKind, BlobLink, BucketInfo, Digest, LinkError, UploadOffer};
use md5::{Digest as _, Md5};
use reqwest::header::{CONTENT_LENGTH, RANGE};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};

use super::client::{Activity, Client, Fault, cause, http_builder};
use super::transfer::{Download, body_of, path_of, unusable};
use super::{blocking, is_blob};
use crate::lock;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A bucket that cannot be reached, or that refuses its links, is left alone for so long.
const DETOUR: Duration = Duration::from_secs(300);
/// Pictures are mostly fetched in the order in which they were played, by a few jobs at once.
const KEPT_PICTURES: usize = 8;

#[derive(Debug)]
pub(super) struct Bucket {
    lab: Client,
    /// It sends no token.
    http: reqwest::Client,
    endpoint: Url,
    failed: Mutex<Option<Instant>>,
    unpacked: Mutex<VecDeque<(Digest, Arc<Picture>)>>,
}

impl Bucket {
    /// The lab's bucket, if it has one.
    pub async fn of(lab: &Client) -> Result<Option<Self>, LinkError> {
        let info: Option<BucketInfo> = match lab.get("bucket", &[]).await {
            // An older server.
            Err(LinkError::NotFound(_)) => None,
            other => other?,
        };
        Ok(info.and_then(|info| {
            let endpoint = Url::parse(&info.endpoint).ok()?;
            let http = http_builder(&endpoint).connect_timeout(CONNECT_TIMEOUT);
            Some(Self {
                lab: lab.clone(),
                http: http.build().ok()?,
                endpoint,
                failed: Mutex::default(),
                unpacked: Mutex::default(),
            })
        }))
    }

    pub fn is_usable(&self) -> bool {
        lock(&self.failed).is_none_or(|when| when.elapsed() > DETOUR)
    }

    /// One try. None if the bucket is of no use for now.
    async fn send(&self, request: RequestBuilder) -> Result<Option<Response>, Fault> {
        let endpoint = &self.endpoint;
        let passing = |reason| Fault::Passing(format!("its bucket at {endpoint}: {reason}"), None);
        let reason = match request.send().await {
            Ok(response) => match response.status().as_u16() {
                200..300 | 404 | 412 | 416 => return Ok(Some(response)),
                408 | 409 | 429 | 500 | 502.. => {
                    return Err(passing(response.status().to_string()));
                }
                _ => response.status().to_string(),
            },
            Err(error) if error.is_connect() || error.is_builder() => cause(&error),
            Err(error) => return Err(passing(cause(&error))),
        };
        if lock(&self.failed).replace(Instant::now()).is_none() {
            tracing::warn!(
                "the lab's bucket at {endpoint}: {reason}; files go through the lab's server instead"
            );
        }
        Ok(None)
    }

    /// Writes a blob to a file, and says whether that has worked.
    pub async fn fetch(
        &self,
        blob: Blob,
        query: &[(&str, String)],
        to: &Path,
        fetched: &AtomicU64,
    ) -> Result<bool, LinkError> {
        let ask = || {
            let path = format!("bucket/{}", path_of(blob));
            self.lab
                .ask::<Vec<BlobLink>>(self.lab.request(Method::GET, &path).query(query))
        };
        let links = self.lab.persist(|_| ask()).await?;
        let known = |link: &BlobLink| {
            let unpacked = lock(&self.unpacked);
            unpacked
                .iter()
                .find(|it| it.0 == link.digest)
                .map(|it| it.1.clone())
        };
        let nearest = links
            .iter()
            .enumerate()
            .skip(1)
            .find_map(|(at, it)| Some((at, known(it)?)));
        let (needed, mut base) = nearest.map_or((links.len(), None), |(at, it)| (at, Some(it)));
        for link in links[..needed].iter().rev() {
            let (download, first) = (Download::new(to, fetched), Mutex::new(Some(link.clone())));
            let try_once = |activity| async {
                let first = lock(&first).take();
                // The link may have expired since the first try.
                let link = match first {
                    None => ask().await?.into_iter().find(|it| it.digest == link.digest),
                    first => first,
                };
                self.download(link, &download, activity).await
            };
            if !self.lab.persist(try_once).await? {
                return Ok(false);
            }
            let is_last = link.digest == blob.digest;
            if blob.kind == BlobKind::Picture {
                let path = to.to_owned();
                base = match blocking(move || unpack(&path, base, is_last)).await {
                    Some(picture) => picture,
                    None => return Ok(false),
                };
                let mut unpacked = lock(&self.unpacked);
                unpacked.extend(base.clone().map(|picture| (link.digest, picture)));
                if unpacked.len() > KEPT_PICTURES {
                    unpacked.pop_front();
                }
            }
        }
        let path = to.to_owned();
        let is_right = needed > 0
            && blocking(move || is_blob(blob, &path))
                .await
                .unwrap_or(false);
        if !is_right {
            lock(&self.unpacked).clear();
        }
        Ok(is_right)
    }

    async fn download(
        &self,
        link: Option<BlobLink>,
        download: &Download<'_>,
        activity: Activity,
    ) -> Result<bool, Fault> {
        let Some(link) = link else {
            return Ok(false);
        };
        let mut request = self.http.get(link.url);
        if let from @ 1.. = download.written() {
            request = request.header(RANGE, format!("bytes={from}-"));
        }
        match self.send(request).await? {
            Some(response) if response.status().is_success() => {
                let resumes = response.status() == StatusCode::PARTIAL_CONTENT;
                download
                    .receive(response, resumes, &activity)
                    .await
                    .map(|()| true)
            }
            // It had all come.
            other => Ok(other.is_some_and(|it| it.status() == StatusCode::RANGE_NOT_SATISFIABLE)),
        }
    }

    /// Stores a file as a blob, and gives its size if that has worked.
    pub async fn upload(&self, blob: Blob, from: &Path) -> Result<Option<u64>, LinkError> {
        let path = from.to_owned();
        let offer = blocking(move || offer(blob, &path)).await;
        let Some(offer) = &offer.map_err(unusable(from))? else {
            return Ok(None);
        };
        let try_once = |activity| async {
            let ask = self
                .lab
                .request(Method::POST, &format!("bucket/{}", path_of(blob)));
            let Some(link) = self.lab.ask::<Option<BlobLink>>(ask.json(offer)).await? else {
                return Ok(());
            };
            let (body, size) = body_of(from, activity).await?;
            let mut request = self
                .http
                .put(link.url)
                .header(CONTENT_LENGTH, size)
                .body(body);
            for (name, value) in link.headers {
                request = request.header(name, value);
            }
            self.send(request).await.map(drop)
        };
        self.lab.persist(try_once).await?;
        // Only the lab's word counts: the blob may be damaged there, or another may have sent it.
        let missing: Vec<Blob> = self.lab.post("blobs/missing", &[blob]).await?;
        Ok(missing.is_empty().then_some(offer.bytes))
    }
}

/// None for a file that is not what it should be. The server then says what is wrong with it.
fn offer(blob: Blob, path: &Path) -> io::Result<Option<UploadOffer>> {
    let (mut file, mut md5, mut offer) =
        (fs::File::open(path)?, Md5::new(), UploadOffer::default());
    let (mut buffer, mut sha256) = (vec![0; 1 << 16], sha2::Sha256::new());
    while let length @ 1.. = file.read(&mut buffer)? {
        md5.update(&buffer[..length]);
        sha256.update(&buffer[..length]);
        offer.bytes += length as u64;
    }
    offer.md5 = BASE64_STANDARD.encode(md5.finalize());
    let is_right = match blob.kind {
        BlobKind::File => Digest::from(sha256) == blob.digest,
        BlobKind::Picture => {
            let bytes = fs::read(path)?;
            offer.base = Packed::base_in(&bytes);
            match Packed::open(&bytes) {
                Ok(packed) => packed.digest == blob.digest,
                Err(_) => framelab_frames::is_png(&bytes) && is_blob(blob, path)?,
            }
        }
    };
    Ok(is_right.then_some(offer))
}

/// The pixels of a fetched file, where they may be needed again. The last of a chain is left as a PNG.
fn unpack(path: &Path, base: Option<Arc<Picture>>, is_last: bool) -> Option<Option<Arc<Picture>>> {
    let bytes = fs::read(path).ok()?;
    let picture = match Packed::is_packed(&bytes) {
        true => Packed::open(&bytes).ok()?.unpack(base.as_deref()).ok()?,
        false if is_last => return Some(None),
        false => Picture::decode(&bytes).ok()?,
    };
    if is_last {
        fs::write(path, picture.to_png()).ok()?;
    }
    Some(Some(Arc::new(picture)))
}
