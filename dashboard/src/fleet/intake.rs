//! The line in which results wait for the database's one writer, which takes all that are there.

use std::collections::HashMap;
use std::sync::OnceLock;

use framelab_history::Lab;
use framelab_history::tokens::Role;
use framelab_model::{Receipt, Submission};
use tokio::sync::{mpsc, oneshot};

use super::grants::check_run;
use crate::web::{Problem, Site};

/// So many wait, and so many are taken at once.
const MAX_WAITING: usize = 128;

/// A result without a receipt is given back.
type Waiting = (
    Submission,
    oneshot::Sender<Result<Receipt, Box<Submission>>>,
);

#[derive(Default)]
pub(super) struct Intake(OnceLock<mpsc::Sender<Waiting>>);

impl Intake {
    /// Returns once the result is stored.
    pub async fn submit(&self, site: &Site, submission: Submission) -> Result<Receipt, Problem> {
        let line = self.0.get_or_init(|| {
            let (sender, receiver) = mpsc::channel(MAX_WAITING);
            tokio::spawn(take_all(site.lab_without_slot(), receiver));
            sender
        });
        let (sender, answer) = oneshot::channel();
        line.send((submission, sender))
            .await
            .map_err(Problem::internal)?;
        match answer.await.map_err(Problem::internal)? {
            Ok(receipt) => Ok(receipt),
            Err(submission) => {
                site.lab(move |lab| {
                    check_run(lab, Role::Worker, submission.result.run)?;
                    Ok(lab.submit(&submission)?)
                })
                .await
            }
        }
    }
}

async fn take_all(lab: Lab, mut line: mpsc::Receiver<Waiting>) {
    loop {
        let (mut waiting, lab) = (Vec::new(), lab.clone());
        if line.recv_many(&mut waiting, MAX_WAITING).await == 0 {
            return;
        }
        // After a panic, those that waited get an error, and the line goes on.
        let _ = tokio::task::spawn_blocking(move || take(&lab, waiting)).await;
    }
}

fn take(lab: &Lab, waiting: Vec<Waiting>) {
    let mut runs = HashMap::new();
    let (open, over): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|(it, _)| {
        let run = it.result.run;
        *runs
            .entry(run)
            .or_insert_with(|| check_run(lab, Role::Worker, run).is_ok())
    });
    let submissions = Vec::from_iter(open.iter().map(|(submission, _)| submission));
    let mut receipts = lab.fleet().submit_together(&submissions).into_iter();
    for (submission, sender) in open.into_iter().chain(over) {
        let _ = sender.send(
            receipts
                .next()
                .flatten()
                .ok_or_else(|| Box::new(submission)),
        );
    }
}
