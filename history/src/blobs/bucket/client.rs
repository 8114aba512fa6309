//! Blocking calls on a bucket, through `object_store`.

use std::error::Error as _;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path as Key;
use object_store::{
    ClientOptions, ObjectStore, ObjectStoreExt, PutMode, RetryConfig, WriteMultipart,
};
use tokio::runtime::{Builder, Runtime};

use super::BucketAddress;
use crate::lab::lock;
use crate::{Error, Result};

const REQUESTS_AT_ONCE: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A request is given up when the bucket has said nothing for this long.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// Workers try again for much longer, and a page should not wait.
const MAX_RETRIES: usize = 2;
/// A larger file goes in parts of this size.
const PART_BYTES: usize = 8 << 20;

pub(super) type Answer<T> = object_store::Result<T>;

/// How many calls have failed, and why the last did.
#[derive(Default)]
pub(super) struct Failures(Mutex<(u64, String)>);

impl Failures {
    pub fn count(&self) -> u64 {
        lock(&self.0).0
    }

    pub fn last(&self) -> io::Error {
        io::Error::other(lock(&self.0).1.clone())
    }

    pub fn add(&self, reason: String) {
        let mut failures = lock(&self.0);
        *failures = (failures.0 + 1, reason);
    }

    fn note(&self, error: &object_store::Error) -> io::Error {
        let deepest = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let said = deepest.map_or_else(|| error.to_string(), ToString::to_string);
        // S3 answers in XML, whose code says most.
        let code = said
            .split_once("<Code>")
            .and_then(|it| it.1.split_once("</Code>"));
        let reason = match (error, code) {
            (_, Some(("NoSuchBucket", _))) => "there is no such bucket: make it first".to_owned(),
            (
                object_store::Error::PermissionDenied { .. }
                | object_store::Error::Unauthenticated { .. },
                code,
            ) => format!(
                "it refuses the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY ({})",
                code.map_or("no reason given", |it| it.0)
            ),
            (_, Some((code, _))) => format!("it answers {code}"),
            _ => said.chars().take(300).collect(),
        };
        self.add(reason.clone());
        io::Error::other(reason)
    }
}

#[derive(Clone)]
pub(super) struct Client {
    s3: AmazonS3,
    name: Arc<Path>,
    runtime: &'static Runtime,
    failures: Arc<Failures>,
}

impl Client {
    /// It takes only keys from the environment, and looks nowhere else for any.
    pub fn new(address: &BucketAddress, failures: Arc<Failures>) -> Result<Self> {
        let name: Arc<Path> = Path::new(&format!("{address} at {}", address.endpoint())).into();
        let variable = |name| {
            let value = std::env::var(name).ok().map(|it| it.trim().to_owned());
            value.filter(|it| !it.is_empty())
        };
        let keys = variable("AWS_ACCESS_KEY_ID").zip(variable("AWS_SECRET_ACCESS_KEY"));
        let Some((id, secret)) = keys else {
            return Err(Error::Invalid(format!(
                "the bucket {address} needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            )));
        };
        let token = variable("AWS_SESSION_TOKEN");
        if !token
            .iter()
            .chain([&id])
            .all(|it| it.bytes().all(|it| it.is_ascii_graphic()))
        {
            return Err(Error::Invalid(
                "AWS_ACCESS_KEY_ID and AWS_SESSION_TOKEN must each be one word of plain text"
                    .into(),
            ));
        }
        // It fails only where a provider is installed already.
        #[allow(deprecated, reason = "ring is the one provider that is built in")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let is_plain = address.endpoint().starts_with("http://");
        let options = ClientOptions::new()
            .with_allow_http(is_plain)
            .with_no_system_certificates(is_plain)
            .with_connect_timeout(CONNECT_TIMEOUT)
            .with_read_timeout(SILENCE_TIMEOUT)
            .with_timeout_disabled();
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(&address.bucket)
            .with_endpoint(address.endpoint())
            .with_region(&address.region)
            .with_access_key_id(id)
            .with_secret_access_key(secret)
            .with_client_options(options)
            .with_retry(RetryConfig {
                max_retries: MAX_RETRIES,
                retry_timeout: SILENCE_TIMEOUT,
                ..RetryConfig::default()
            });
        if let Some(token) = token {
            builder = builder.with_token(token);
        }
        Ok(Self {
            s3: (builder.build()).map_err(|it| Error::io(&name)(failures.note(&it)))?,
            runtime: runtime().map_err(Error::io(&name))?,
            name,
            failures,
        })
    }

    /// Waits for a call, on any thread: one of another runtime too.
    fn wait<T: Send + 'static>(
        &self,
        call: impl Future<Output = Answer<T>> + Send + 'static,
    ) -> io::Result<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        self.runtime
            .spawn(async move { sender.send(call.await).is_ok() });
        let answer = receiver.recv().unwrap_or_else(|it| Err(generic(it)));
        answer.map_err(|error| self.failures.note(&error))
    }

    pub fn call<T: Send + 'static, Call>(&self, call: impl FnOnce(AmazonS3) -> Call) -> Result<T>
    where
        Call: Future<Output = Answer<T>> + Send + 'static,
    {
        self.wait(call(self.s3.clone()))
            .map_err(Error::io(&self.name))
    }

    /// Makes a call for each item, many at once. The answers are in the items' order.
    pub fn each<I, T: Send + 'static, Call>(
        &self,
        items: Vec<I>,
        call: fn(AmazonS3, I) -> Call,
    ) -> Result<Vec<T>>
    where
        I: Send + 'static,
        Call: Future<Output = Answer<T>> + Send + 'static,
    {
        self.call(|s3| {
            let calls = stream::iter(items).map(move |item| call(s3.clone(), item));
            calls.buffered(REQUESTS_AT_ONCE).try_collect()
        })
    }

    pub fn open(&self, key: Key) -> Result<Option<Download>> {
        let found = self.call(|s3| async move { if_there(s3.get(&key).await) })?;
        Ok(found.map(|found| Download {
            client: self.clone(),
            rest: Some(found.into_stream().map_ok(Vec::from).boxed()),
            chunk: Cursor::default(),
        }))
    }

    /// Stores a file, and says whether it did. Only a small one can leave an object that is there.
    pub fn put(&self, key: Key, mut file: File, replaces: bool) -> Result<bool> {
        self.call(|s3| async move {
            let mut next_part = || {
                let mut part = Vec::new();
                let read = (&mut file).take(PART_BYTES as u64).read_to_end(&mut part);
                read.map(|_| part).map_err(generic)
            };
            let mut part = next_part()?;
            if part.len() < PART_BYTES {
                let mode = if replaces {
                    PutMode::Overwrite
                } else {
                    PutMode::Create
                };
                return match s3.put_opts(&key, part.into(), mode.into()).await {
                    Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                    stored => stored.map(|_| true),
                };
            }
            let upload = s3.put_multipart(&key).await?;
            let mut parts = WriteMultipart::new_with_chunk_size(upload, PART_BYTES);
            while !part.is_empty() {
                parts.put(part.into());
                part = match parts.wait_for_capacity(1).await.and_then(|()| next_part()) {
                    Ok(part) => part,
                    Err(error) => return parts.abort().await.and(Err(error)),
                };
            }
            parts.finish().await.map(|_| true)
        })
    }

    pub fn delete(&self, keys: Vec<Key>) -> Result<()> {
        self.call(|s3| {
            let deleted = s3.delete_stream(stream::iter(keys).map(Ok).boxed());
            deleted.map(if_there).try_for_each(|_| async { Ok(()) })
        })
    }
}

/// An object's bytes. `object_store` takes up a download that breaks off.
pub(super) struct Download {
    client: Client,
    rest: Option<BoxStream<'static, Answer<Vec<u8>>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Some(mut rest) = self.rest.take() else {
                return Ok(0);
            };
            let next = async move { Ok(rest.try_next().await?.map(|chunk| (chunk, rest))) };
            if let Some((chunk, rest)) = self.client.wait(next)? {
                (self.chunk, self.rest) = (Cursor::new(chunk), Some(rest));
            }
        }
        self.chunk.read(buffer)
    }
}

/// A bucket that is gone is a failure, and not an empty one.
pub(super) fn if_there<T>(answer: Answer<T>) -> Answer<Option<T>> {
    match answer {
        Err(object_store::Error::NotFound { source, .. })
            if !source.to_string().contains("NoSuchBucket") =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

fn generic(error: impl std::error::Error + Send + Sync + 'static) -> object_store::Error {
    object_store::Error::Generic {
        store: "S3",
        source: Box::new(error),
    }
}

/// It is never dropped, which could not be done within another.
fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<Result<Runtime, io::ErrorKind>> = OnceLock::new();
    let make = || {
        let made = Builder::new_multi_thread()
            .thread_name("bucket")
            .enable_all()
            .build();
        made.map_err(|error| error.kind())
    };
    RUNTIME
        .get_or_init(make)
        .as_ref()
        .map_err(|&kind| kind.into())
}
