//! Taking in many workers' results in one transaction. Most repeat their baseline, and a transaction
//! of its own costs such a result more than all the rest.

use std::time::{Duration, Instant};

use framelab_model::{Receipt, Submission};

use super::Fleet;
use crate::results::{Intake, Progress, Source};

/// A transaction takes no further result after this long, so that other writers get their turn.
const MAX_TRANSACTION: Duration = Duration::from_millis(20);

impl Fleet<'_> {
    /// As [`Lab::submit`](crate::Lab::submit), for those of the results that can be judged without
    /// reading a file. Any other has no receipt, and is to be given to that call, which also says
    /// why one is refused.
    pub fn submit_together(&self, submissions: &[&Submission]) -> Vec<Option<Receipt>> {
        let prepare = |(at, it)| Some((at, Intake::new(self.lab, it, Source::Worker).ok()?));
        let mut waiting =
            Vec::from_iter(submissions.iter().copied().enumerate().filter_map(prepare));
        let mut receipts = vec![None; submissions.len()];
        while !waiting.is_empty() {
            let (mut answers, mut has_failed) = (Vec::new(), false);
            let written = self.lab.write(|db| {
                let start = Instant::now();
                for (at, intake) in &waiting {
                    match intake
                        .commit(db, None, None)
                        .inspect_err(|_| has_failed = true)?
                    {
                        Progress::Done(receipt) => answers.push((*at, Some(receipt))),
                        Progress::ToEvaluate(..) => answers.push((*at, None)),
                    }
                    if start.elapsed() > MAX_TRANSACTION {
                        break;
                    }
                }
                Ok(())
            });
            match written {
                Ok(()) => {
                    waiting.drain(..answers.len());
                    answers
                        .into_iter()
                        .for_each(|(at, receipt)| receipts[at] = receipt);
                }
                // Those before it were rolled back with it, and go again.
                Err(error) if has_failed && error.is_bad_input() => {
                    drop(waiting.remove(answers.len()))
                }
                Err(_) => break,
            }
        }
        receipts
    }
}
