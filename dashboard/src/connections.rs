//! Accepting connections, and closing those that do nothing, so that no client can keep others out.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::web::STALL_TIMEOUT;

const MAX_CONNECTIONS: u64 = 1024;
/// The files that the lab needs beside two for each connection.
const OTHER_FILES: u64 = 128;
/// How long a connection may take to send a request's head, from its start or its last answer.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
/// The longest head, and all that a connection buffers.
const BUFFER_BYTES: usize = 96 << 10;

/// What a connection is doing. The least is closed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    Silent(Instant),
    /// It has had an answer, which may still be on its way.
    Answered(Instant),
    Asking(Instant),
}

#[derive(Clone, Default)]
struct Open(Arc<Mutex<HashMap<u64, (Activity, AbortHandle)>>>);

impl Open {
    fn all(&self) -> MutexGuard<'_, HashMap<u64, (Activity, AbortHandle)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, id: u64, activity: fn(Instant) -> Activity) {
        self.all()
            .entry(id)
            .and_modify(|it| it.0 = activity(Instant::now()));
    }

    /// Closes one if there are so many. Those of the last second go last: their heads may be unread.
    fn make_room(&self, most: usize) {
        let mut all = self.all();
        if all.len() >= most {
            let is_new =
                |it| matches!(it, Activity::Silent(since) if since.elapsed().as_secs() == 0);
            let is_crowd = all.values().filter(|it| is_new(it.0)).count() > most / 2;
            let least = all
                .iter()
                .min_by_key(|(_, it)| (is_new(it.0) && !is_crowd, it.0));
            let id = least.map(|(id, _)| *id);
            if let Some((_, task)) = id.and_then(|id| all.remove(&id)) {
                task.abort();
            }
        }
    }
}

/// Returns once `stop` is cancelled and the requests under way are answered.
pub(crate) async fn serve(mut listener: TcpListener, app: Router, stop: CancellationToken) {
    let (most, open, mut tasks) = (most_connections(), Open::default(), JoinSet::new());
    for id in 0.. {
        let Some((stream, _)) = stop
            .run_until_cancelled(Listener::accept(&mut listener))
            .await
        else {
            break;
        };
        while tasks.try_join_next().is_some() {}
        open.make_room(most);
        let answering = answer(stream, app.clone(), (open.clone(), id), stop.clone());
        open.all()
            .entry(id)
            .or_insert_with(|| (Activity::Silent(Instant::now()), tasks.spawn(answering)));
    }
    drop(listener);
    while tasks.join_next().await.is_some() {}
}

async fn answer(stream: TcpStream, app: Router, (open, id): (Open, u64), stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    // This ends one whose client reads nothing, too.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, STALL_TIMEOUT.as_millis() as u32);
    let (app, noted) = (TowerToHyperService::new(app), open.clone());
    let service = service_fn(move |request| {
        noted.note(id, Activity::Asking);
        let (response, noted) = (app.call(request), noted.clone());
        async move {
            let response: Result<_, Infallible> = response.await;
            noted.note(id, Activity::Answered);
            response
        }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(BUFFER_BYTES);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    if stop
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
    open.all().remove(&id);
}

/// Raises the process's limit on open files as far as is needed and allowed.
fn most_connections() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = (2 * MAX_CONNECTIONS + OTHER_FILES).min(maximum.unwrap_or(u64::MAX));
    if current.is_some_and(|it| it < wanted) {
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: Some(wanted),
                maximum,
            },
        );
    }
    (wanted.saturating_sub(OTHER_FILES) / 2).max(8) as usize
}
