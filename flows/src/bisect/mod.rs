//! The first commit that changed a case.

mod answer;
mod builder;
mod range;
mod request;
mod server;
mod tester;

use std::collections::HashSet;

use framelab_judge::bisect::Search;
use framelab_model::{Commit, Suspects};

pub use self::answer::Answer;
pub use self::builder::BuildCommand;
pub(crate) use self::builder::Builder;
pub use self::request::BisectRequest;
use self::request::Question;
use self::tester::{Finding, Tester, brief};
use crate::{Context, Refusal, Result, Shortfall};

/// Searches the commits, and records the answer on the changes that it explains.
pub async fn bisect(request: &BisectRequest, context: &Context) -> Result<Answer> {
    let Question {
        lab,
        subject,
        series,
        git,
        range,
        locator,
        server,
    } = request.question(context).await?;
    let builder = request
        .build
        .as_ref()
        .map(|command| Builder::new(command, &git, &context.cache));
    let mut tester = Tester::new(
        &lab,
        &subject,
        (&series, git.dir()),
        locator,
        builder.transpose()?,
        context,
        context.stop_token()?,
    );
    tester.server = server;
    tester.start(&range.good, range.commits.len()).await?;

    let stored = tester.with_results(&range.commits)?;
    let mut search = Search::new(&range.parents);
    let last = range.commits.len() - 1;
    let mut bad_seen = false;
    let mut seen = HashSet::new();
    // What the lab already knows costs nothing, so it is asked first. The bad end is built
    // only if no commit before it turns out bad.
    while let Some(place) = (stored[last] && seen.is_empty())
        .then_some(last)
        .or_else(|| search.next(|place| stored[place]))
        .or_else(|| search.next(|_| true))
        .or((!bad_seen && !seen.contains(&last)).then_some(last))
    {
        seen.insert(place);
        match tester.test(&range.commits[place]).await? {
            Finding::Good if place == last => {
                return Err(Refusal::NoChange { key: subject.key() }.into());
            }
            Finding::Good => search.mark_good(place),
            Finding::Bad => {
                search.mark_bad(place);
                bad_seen = true;
            }
            Finding::Skipped => search.skip(place),
        }
    }
    if !bad_seen {
        return Err(Shortfall::Untestable {
            commit: brief(range.bad()),
        }
        .into());
    }

    let suspects: Vec<Commit> = search
        .suspects()
        .into_iter()
        .map(|place| range.commits[place].clone())
        .collect();
    let key = subject.key();
    let mut recorded_on = Vec::new();
    let explains = |change: &Suspects| {
        let (oldest, newest) = (&suspects[0].id, &suspects[suspects.len() - 1].id);
        let is_wider = !change.bisected.is_empty() && change.bisected.len() < suspects.len();
        !is_wider
            && git.holds(&[&change.bad], newest)
            && git.commit(&change.good).is_some()
            && !git.holds(&[&change.good], oldest)
    };
    if let Some(server) = &tester.server {
        if server.suspects.as_ref().is_some_and(explains) && server.record(&key, &suspects).await? {
            recorded_on.push(server.run);
        }
    } else {
        for (run, change) in lab.diagnose().suspected_changes(&series, &key)? {
            if explains(&change) {
                lab.diagnose().record_bisection(run, &key, &suspects)?;
                recorded_on.push(run);
            }
        }
    }
    Ok(Answer {
        target: key.target,
        case: key.case,
        good: range.good.id.clone(),
        bad: range.bad().id.clone(),
        commit: (suspects.len() == 1).then(|| suspects[0].id.clone()),
        suspects,
        builds: tester.builds,
        steps: tester.steps,
        recorded_on,
    })
}
