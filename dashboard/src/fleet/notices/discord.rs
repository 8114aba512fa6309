//! A message for each run that has news.

use framelab_model::Time;
use framelab_report::notice::{DiscordMessage, discord_news};
use serde_json::json;

use super::{MAX_AGE_SECONDS, Refusal, Watch};

pub(super) async fn catch_up(watch: &Watch, most: u32) -> Result<(), Refusal> {
    let name = watch.name;
    for watched in watch
        .lab(move |lab| lab.fleet().watched_runs(name, most))
        .await?
    {
        let (summary, run) = (&watched.summary, watched.summary.run);
        let is_timely = watched.ended && Time::now().0 - summary.updated.0 < MAX_AGE_SECONDS;
        let is_new = |said: &String| is_timely && watched.said.as_ref() != Some(said);
        let Some(said) = discord_news(summary).filter(is_new) else {
            continue;
        };
        let report = watch.lab(move |lab| lab.report(run)).await?;
        let mut to = watch.service.address([]);
        // Without this, Discord answers before it knows that the message was saved.
        to.query_pairs_mut().append_pair("wait", "true");
        let body = json!(DiscordMessage::new(&report, &watch.page(run)));
        watch.tell_of_run(run, to, &body, said).await?;
    }
    Ok(())
}
