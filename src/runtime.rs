//! The async runtime, and the signals that stop its work.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::exit::Failure;

/// Runs work that mostly waits.
pub fn block_on<T, E: Into<Failure>>(
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Failure> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(2).enable_all().build();
    runtime
        .map_err(Failure::lab)?
        .block_on(work)
        .map_err(E::into)
}

/// A token that Ctrl-C, a plain `kill` or one of the `further` signals cancels.
pub fn stop_on_signal(further: &[SignalKind]) -> std::io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for &kind in [SignalKind::interrupt(), SignalKind::terminate()]
        .iter()
        .chain(further)
    {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(stop)
}
