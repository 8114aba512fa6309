//! One comment on each pull request, which is edited whenever there is something else to say.

use framelab_history::fleet::{Latest, PullRequest};
use framelab_report::notice::{headline, note_comment, pending_comment, run_comment};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{Refusal, Watch};
use crate::web::links;

const PAGE_LENGTH: usize = 100;
/// GitHub closes a thread to comments at 2,500.
const MAX_PAGES: usize = 25;

pub(super) async fn catch_up(watch: &Watch, most: u32) -> Result<(), Refusal> {
    let name = watch.name;
    for pull in watch
        .lab(move |lab| lab.fleet().pull_requests(name, most))
        .await?
    {
        let (said, has_verdict) = match &pull.latest {
            Latest::Run {
                summary,
                ended: true,
            } => (format!("{} {}", summary.run, headline(summary)), true),
            Latest::Run { summary, .. } => (summary.run.to_string(), false),
            Latest::Note(note) => (format!("{} {}", note.commit, note.reason), false),
            _ => continue,
        };
        // Each new comment is an e-mail to all who watch, so the first waits for a verdict.
        if pull
            .comment
            .as_ref()
            .map_or(has_verdict, |it| it.said.as_ref() != Some(&said))
        {
            let id = write(watch, &pull, &text(watch, &pull.latest).await?).await?;
            watch
                .lab(move |lab| lab.fleet().record_comment(&pull, id, &said))
                .await?;
        }
    }
    Ok(())
}

async fn text(watch: &Watch, latest: &Latest) -> Result<String, Refusal> {
    Ok(match latest {
        Latest::Run {
            summary,
            ended: true,
        } => {
            let run = summary.run;
            let report = watch.lab(move |lab| lab.report(run)).await?;
            run_comment(&report, &watch.page(run), |case| {
                format!("{}{}", watch.site, links::case(run, &case.key()))
            })
        }
        Latest::Run { summary, .. } => pending_comment(summary, &watch.page(summary.run)),
        Latest::Note(note) => note_comment(note),
        _ => String::new(),
    })
}

/// Gives the comment's id, unless GitHub will take none.
async fn write(watch: &Watch, pull: &PullRequest, text: &str) -> Result<Option<i64>, Refusal> {
    let (what, number) = (
        format!("pull request {}", pull.number),
        pull.number.to_string(),
    );
    let body = |marker: &str| json!({ "body": format!("{}\n{text}", hidden(marker)) });
    if let Some(comment) = &pull.comment {
        let id = match comment.id {
            None => find(watch, &number, &comment.marker).await?,
            known => known,
        };
        if let Some(id) = id {
            let to = watch
                .service
                .address(["issues", "comments", &id.to_string()]);
            match watch
                .tell(&what, Method::PATCH, to, &body(&comment.marker))
                .await
            {
                // Somebody has deleted it.
                Err(refusal) if is_gone(&refusal) => {}
                edited => return edited.map(|_| Some(id)),
            }
        }
    }
    let begun = pull.clone();
    let marker = watch
        .lab(move |lab| lab.fleet().begin_comment(&begun))
        .await?;
    let to = watch.service.address(["issues", &number, "comments"]);
    match watch.tell(&what, Method::POST, to, &body(&marker)).await {
        Err(refusal) if is_gone(&refusal) || is_locked(&refusal) => {
            tracing::warn!("{what} gets no comment: {}", refusal.reason);
            Ok(None)
        }
        answer => Ok(answer?["id"].as_i64()),
    }
}

/// A comment that was sent, and whose answer was lost. Nobody could know its marker before, so the
/// first that has it is ours.
async fn find(watch: &Watch, number: &str, marker: &str) -> Result<Option<i64>, Refusal> {
    for page in 1..=MAX_PAGES {
        let mut to = watch.service.address(["issues", number, "comments"]);
        to.set_query(Some(&format!("per_page={PAGE_LENGTH}&page={page}")));
        let listed = match watch.service.call(Method::GET, to, None).await {
            Err(refusal) if is_gone(&refusal) => break,
            listed => listed?,
        };
        let comments = listed.as_array().map_or(&[][..], Vec::as_slice);
        let is_ours = |it: &&Value| {
            it["body"]
                .as_str()
                .is_some_and(|it| it.starts_with(&hidden(marker)))
        };
        if let Some(ours) = comments.iter().find(is_ours) {
            return Ok(ours["id"].as_i64());
        }
        if comments.len() < PAGE_LENGTH {
            break;
        }
    }
    Ok(None)
}

fn hidden(marker: &str) -> String {
    format!("<!-- framelab {marker} -->")
}

fn is_gone(refusal: &Refusal) -> bool {
    matches!(
        refusal.status,
        Some(StatusCode::NOT_FOUND | StatusCode::GONE)
    )
}

fn is_locked(refusal: &Refusal) -> bool {
    refusal.status == Some(StatusCode::FORBIDDEN) && refusal.reason.contains("locked")
}
