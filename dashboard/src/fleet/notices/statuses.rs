//! A GitHub status for each commit: that of its run, or else what CI has said of it.

use framelab_model::Time;
use framelab_report::notice::CommitStatus;
use reqwest::Method;
use serde_json::json;

use super::{MAX_AGE_SECONDS, Refusal, Watch};

/// Notes go first, so that a run which is planned meanwhile has the last word.
pub(super) async fn catch_up(watch: &Watch, most: u32) -> Result<(), Refusal> {
    let (name, since) = (watch.name, Time(Time::now().0 - MAX_AGE_SECONDS));
    for note in watch
        .lab(move |lab| lab.fleet().untold_notes(since))
        .await?
    {
        let to = watch.service.address(["statuses", &note.commit]);
        let body = json!(CommitStatus::of_note(&note, &watch.site));
        watch
            .tell(&format!("commit {}", note.commit), Method::POST, to, &body)
            .await?;
        watch.lab(move |lab| lab.fleet().record_note(&note)).await?;
    }
    for watched in watch
        .lab(move |lab| lab.fleet().watched_runs(name, most))
        .await?
    {
        let (summary, run) = (&watched.summary, watched.summary.run);
        let Some(commit) = summary.commit.as_ref().filter(|_| !watched.superseded) else {
            continue;
        };
        let body = json!(CommitStatus::new(summary, watched.ended, &watch.page(run)));
        let said = format!("{} {}", body["state"], body["description"]);
        if watched.said.as_ref() != Some(&said) {
            let to = watch.service.address(["statuses", commit]);
            watch.tell_of_run(run, to, &body, said).await?;
        }
    }
    Ok(())
}
