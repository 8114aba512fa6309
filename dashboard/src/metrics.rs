//! The figures that `/metrics` gives.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use framelab_history::Lab;
use framelab_history::browse::RunFilter;
use framelab_model::{RunKind, Verdict};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::web::Problem;

pub(crate) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The upper bounds of the latency histogram, in seconds.
const BUCKETS: [f64; 8] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0];

type Labels = Vec<(&'static str, String)>;

/// Requests since the start, by the pattern of their route, so that the set of labels is bounded.
pub(crate) struct RequestMetrics {
    last_id: AtomicU64,
    answered: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
}

impl Default for RequestMetrics {
    fn default() -> Self {
        Self {
            last_id: AtomicU64::new(0),
            answered: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
        }
    }
}

impl RequestMetrics {
    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn record(&self, route: String, status: u16, took: Duration) {
        let mut labels = vec![("route", route)];
        let seconds = took.as_secs_f64();
        self.durations.get_or_create(&labels).observe(seconds);
        labels.push(("status", status.to_string()));
        self.answered.get_or_create(&labels).inc();
    }

    fn register(&self, registry: &mut Registry) {
        registry.register("http_requests", "Requests answered", self.answered.clone());
        let help = "Time until an answer began";
        registry.register(
            "http_request_duration_seconds",
            help,
            self.durations.clone(),
        );
    }
}

/// Every metric, as text of [`MEDIA_TYPE`].
pub(crate) fn text(lab: &Lab, requests: &RequestMetrics) -> Result<String, Problem> {
    let mut registry = Registry::with_prefix("framelab");
    register_lab(lab, &mut registry)?;
    requests.register(&mut registry);
    let mut text = String::new();
    encode(&mut text, &registry).map_err(Problem::internal)?;
    // Prometheus 2 takes `le="1"` and `le="1.0"` for two series, and users' queries name the first.
    for bound in BUCKETS.into_iter().filter(|bound| bound.fract() == 0.0) {
        text = text.replace(&format!("le=\"{bound:.1}\""), &format!("le=\"{bound}\""));
    }
    Ok(text)
}

fn register_lab(lab: &Lab, registry: &mut Registry) -> Result<(), Problem> {
    let mut gauges = |name: &str, help: &str| {
        let family = Family::<Labels, Gauge>::default();
        registry.register(name, help, family.clone());
        move |labels: Labels, value: i64| {
            family.get_or_create(&labels).set(value);
        }
    };
    let set_changes = gauges("inbox_changes", "Undecided changes and open regressions");
    let set_cases = gauges("newest_run_cases", "Cases of the main branch's newest run");
    let set_updated = gauges(
        "newest_run_updated_seconds",
        "When that run last had a result",
    );

    let inbox = lab.inbox_counts()?;
    for (decision, count) in [("undecided", inbox.undecided), ("rejected", inbox.rejected)] {
        set_changes(vec![("decision", decision.to_owned())], count.into());
    }
    for series in lab.series()? {
        let filter = RunFilter {
            series: Some(series),
            kind: Some(RunKind::Regular),
            off_main: Some(false),
            ..RunFilter::default()
        };
        let Some(run) = lab.standing_run(&filter)? else {
            continue;
        };
        let series = ("series", run.series.clone());
        for &verdict in Verdict::ALL {
            let labels = vec![series.clone(), ("verdict", verdict.to_string())];
            set_cases(labels, run.counts.of(verdict).cast_signed());
        }
        set_updated(vec![series], run.updated.0);
    }
    Ok(())
}
