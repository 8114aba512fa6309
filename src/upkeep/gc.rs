//! `framelab gc`: removing old runs.

use std::time::Duration;

use framelab_history::upkeep::Retention;
use framelab_report::count;
use indicatif::HumanBytes;
use jiff::{Span, SpanRelativeTo};

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "With no limit, only files that nothing needs are removed. Baselines, undecided and reviewed \
                        changes, the newest run of each series, and runs and uploads under way always stay."
)]
pub struct Args {
    /// Remove runs older than this, such as 90d or 12h
    #[arg(long, value_name = "AGE", value_parser = age)]
    older_than: Option<Duration>,
    /// Remove all but the newest N runs of each series
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    keep: Option<u32>,
    /// Remove the oldest runs until the lab is no larger than this, such as 20GiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_size: Option<u64>,
    /// Say what would be removed, and remove nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn age(text: &str) -> Result<Duration, &'static str> {
    let length = text
        .parse()
        .and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    length
        .ok()
        .and_then(|length| length.try_into().ok())
        .ok_or("expected weeks, days, hours or less, such as 90d or 12h")
}

fn size(text: &str) -> Result<u64, &'static str> {
    framelab_targets::parse_bytes(text).ok_or("expected a size above zero, such as 500MB or 20GiB")
}

impl Args {
    pub fn run(self) -> Finish {
        let retention = Retention {
            age: self.older_than,
            runs: self.keep,
            bytes: self.max_size,
        };
        let collected = self.lab.open()?.upkeep().gc(retention, self.dry_run)?;
        for why in &collected.unlisted {
            output::note(format!(
                "No build's or game's files were removed, since {why}."
            ));
        }
        if self.json {
            output::json(&collected)?;
        } else {
            output::line(format!(
                "{} {}, the quiet cases of {} more, and {}: from {} to {}.",
                if self.dry_run {
                    "Would remove"
                } else {
                    "Removed"
                },
                count(collected.removed_runs.len(), "run"),
                collected.trimmed_runs.len(),
                count(collected.removed_blobs, "file"),
                HumanBytes(collected.bytes_before),
                HumanBytes(collected.bytes_after),
            ))?;
        }
        if let Some(most) = self.max_size.filter(|&most| collected.bytes_after > most) {
            tracing::warn!(
                "the lab stays larger than {}: the rest is baselines, changes, and what is under way",
                HumanBytes(most)
            );
        }
        Ok(Exit::Quiet)
    }
}
