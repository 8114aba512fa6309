//! A flow's events on standard error, and Ctrl-C as its stop.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use framelab_flows::{Context, Event, Observer};
use framelab_report::count;
use framelab_report::notice::byte_size;
use tokio::signal::unix::SignalKind;
use tokio_util::sync::CancellationToken;

use crate::output;
use crate::progress::Progress;
use crate::runtime::stop_on_signal;

/// How cases are shown as they finish.
#[derive(Debug, Clone, Copy, Default)]
pub enum Cases {
    #[default]
    Hidden,
    /// As the share that is done, with the time that is left.
    Counted,
    /// A line for each attempt, for the log of a CI job.
    Listed,
}

/// The surroundings of a flow that the command line starts.
pub fn context(cache: PathBuf, cases: Cases) -> Context {
    Context::new(
        cache,
        Terminal {
            cases,
            ..Terminal::default()
        },
    )
}

#[derive(Default)]
struct Terminal {
    cases: Cases,
    progress: Mutex<Option<Progress>>,
    stop: OnceLock<CancellationToken>,
}

impl Observer for Terminal {
    fn notify(&self, event: Event<'_>) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        match (event, self.cases) {
            (Event::Note(note), _) => output::note(note),
            (Event::Warning(warning), _) => tracing::warn!("{warning}"),
            (Event::InputWarning(warning), _) => output::warning(warning),
            (Event::ShardStarted(shard), Cases::Counted) => {
                *progress = Some(Progress::start(shard))
            }
            (Event::Case(event), Cases::Listed) => list(event),
            (Event::Case(event), _) => progress.iter_mut().for_each(|it| it.tell(event)),
            (Event::ShardEnded, _) => progress.take().into_iter().for_each(Progress::finish),
            (Event::Traffic(traffic), _) => {
                let (cases, bytes) = (traffic.cases, byte_size(traffic.fetched_bytes));
                output::note(format!(
                    "so far: {} run, {bytes} fetched",
                    count(cases, "case")
                ));
            }
            _ => {}
        }
    }

    fn stop_token(&self) -> std::io::Result<CancellationToken> {
        if let Some(stop) = self.stop.get() {
            return Ok(stop.clone());
        }
        let stop = stop_on_signal(&[SignalKind::hangup()])?;
        Ok(self.stop.get_or_init(|| stop).clone())
    }
}

fn list(event: &framelab_worker::Event) {
    if let framelab_worker::Event::Finished {
        key,
        attempt,
        outcome,
        verdict,
        millis,
        ..
    } = event
    {
        let again = if *attempt > 1 {
            format!(", attempt {attempt}")
        } else {
            String::new()
        };
        output::note(format!(
            "{verdict:8} {key}: {outcome} in {millis} ms{again}"
        ));
    }
}
