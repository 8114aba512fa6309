//! How far a run is, on standard error: a bar on a terminal, and now and then a line elsewhere.

use std::collections::HashMap;
use std::io::IsTerminal;

use std::time::{Duration, Instant};

use framelab_model::{CaseKey, Shard, Verdict};
use framelab_report::printable;
use framelab_worker::Event;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::output;

/// How often a log that is not a terminal gets a line.
const LINE_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: Option<ProgressBar>,
    started: Instant,
    total: usize,
    /// The cases still to finish, by how long each is expected to take.
    waiting: HashMap<CaseKey, u64>,
    done: u64,
    left: u64,
    last_line: Instant,
}

impl Progress {
    pub fn start(shard: &Shard) -> Self {
        let known = shard.cases.iter().filter_map(|case| case.millis);
        let usual = known
            .clone()
            .sum::<u64>()
            .checked_div(known.count() as u64)
            .unwrap_or(1);
        let waiting: HashMap<_, _> = shard
            .cases
            .iter()
            .map(|case| (case.key.clone(), case.millis.unwrap_or(usual).max(1)))
            .collect();
        let bar = std::io::stderr().is_terminal().then(|| {
            let style =
                ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {elapsed} {msg}");
            let bar = ProgressBar::new(waiting.len() as u64)
                .with_style(style.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        });
        let started = Instant::now();
        Self {
            bar,
            started,
            total: waiting.len(),
            left: waiting.values().sum(),
            waiting,
            done: 0,
            last_line: started,
        }
    }

    pub fn tell(&mut self, event: &Event) {
        let Event::Finished {
            key,
            verdict,
            last: true,
            ..
        } = event
        else {
            return;
        };
        let Some(share) = self.waiting.remove(key) else {
            return;
        };
        (self.done, self.left) = (self.done + share, self.left - share);
        let time_left = self
            .started
            .elapsed()
            .mul_f64(self.left as f64 / self.done as f64);
        let estimate = format!("about {} left", HumanDuration(time_left));
        if let Some(bar) = &self.bar {
            bar.inc(1);
            bar.set_message(estimate);
            if *verdict == Verdict::Broken {
                let name = framelab_detection::name::display(&key.case);
                bar.println(format!(
                    "broken: {} in {}",
                    printable(&name),
                    printable(&key.target)
                ));
            }
        } else if self.last_line.elapsed() >= LINE_EVERY && self.left > 0 {
            self.last_line = Instant::now();
            let done = self.total - self.waiting.len();
            output::note(format!("{done}/{} cases, {estimate}", self.total));
        }
    }

    pub fn finish(self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
