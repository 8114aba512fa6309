//! Random histories, played on a real store and held to a simple oracle.
//!
//! `FRAMELAB_HISTORIES=10000` plays more than the usual share, and `=17..18,40..41` just two.

mod history;
mod oracle;
mod player;

use fastrand::Rng;
use history::History;
use player::{Player, Seen};
use rayon::prelude::*;

/// The first histories, and rare ones: `gc` beside a merge, a flake and a removal, and a hang
/// after a flake.
const USUAL_SHARE: &str =
    "90,646..647,694..695,811..812,2787..2788,3921..3922,5692..5693,9155..9156";

fn seeds() -> Vec<u64> {
    let wanted = std::env::var("FRAMELAB_HISTORIES").unwrap_or(USUAL_SHARE.into());
    let ranges = wanted.split(',').flat_map(|range| {
        let (first, end) = range.split_once("..").unwrap_or(("0", range));
        first.parse().unwrap()..end.parse().unwrap()
    });
    ranges.collect()
}

#[test]
fn random_histories_agree_with_the_oracle_however_they_reach_the_lab() {
    let failures: Vec<String> = seeds()
        .into_par_iter()
        .filter_map(|seed| {
            let history = History::random(&mut Rng::with_seed(seed));
            let fault = check(&history, seed).err()?;
            let failure = format!("history {seed}: {fault}\n{history}");
            eprintln!("{failure}");
            Some(failure)
        })
        .collect();
    let first = failures.iter().min_by_key(|it| it.len());
    assert!(
        first.is_none(),
        "{} fail, such as {}",
        failures.len(),
        first.unwrap()
    );
}

fn check(history: &History, seed: u64) -> Result<(), String> {
    let truth = in_order(history, history.commits.len());
    oracle::check(history, &truth)?;
    let random = &mut Rng::with_seed(!seed);
    match seed % 3 {
        0 => in_any_order(history, &truth, random),
        1 => with_gc(history, &truth, random),
        _ => with_dropped_pixels(history, &truth, random),
    }
}

/// Each of the first commits is run and reviewed before the next.
fn in_order(history: &History, commits: usize) -> Vec<Seen> {
    let mut player = Player::new(history);
    player.set_mask(history.is_masked);
    for commit in 0..commits {
        player.run(commit);
        player.review_as_written(commit);
    }
    (0..commits).map(|commit| player.seen(commit)).collect()
}

/// Plans, attempts, masks and reviews come in any order, and give the same lab.
fn in_any_order(history: &History, truth: &[Seen], random: &mut Rng) -> Result<(), String> {
    let mut player = Player::new(history);
    let steps_of = |commit: usize| vec![commit; 1 + history.commits[commit].attempts.len()];
    let mut steps: Vec<usize> = (0..truth.len()).flat_map(steps_of).collect();
    random.shuffle(&mut steps);
    for commit in steps {
        player.step(commit);
        match random.u8(..12) {
            0 => player.set_mask(random.bool()),
            1 => player.review_like(truth),
            _ => {}
        }
    }
    player.set_mask(history.is_masked);
    player.review_like(truth);
    let seen = player.seen_all();
    match (0..truth.len()).find(|&at| seen[at] != truth[at]) {
        Some(at) => Err(format!(
            "out of order, {at} is {:?}, not {:?}",
            seen[at], truth[at]
        )),
        None => player.expect_sound(),
    }
}

/// `gc` takes all that it can, at times under a mask that is lifted again. No verdict differs.
fn with_gc(history: &History, truths: &[Seen], random: &mut Rng) -> Result<(), String> {
    let mut player = Player::new(history);
    player.set_mask(history.is_masked);
    for commit in 0..truths.len() {
        player.run(commit);
        player.review_as_written(commit);
        let find_fault = |truths: &[Seen]| {
            truths[..=commit]
                .iter()
                .enumerate()
                .find_map(|(at, truth)| {
                    let seen = player.seen(at);
                    let must_stay = at == commit || truth.news && history.commits[at].is_baseline();
                    let differs =
                        (must_stay || seen.verdict.is_some()) && seen.meaning() != truth.meaning();
                    differs.then(|| format!("after gc, {at} is {seen:?}, not {truth:?}"))
                })
        };
        // The review of a later commit may bear on these, if it makes the same change.
        if find_fault(truths).is_some() {
            find_fault(&in_order(history, commit + 1)).map_or(Ok(()), Err)?;
        }
        if random.u8(..3) == 0 {
            player.set_mask(history.is_masked || random.bool());
            player.gc();
            player.set_mask(history.is_masked);
        }
    }
    player.expect_sound()
}

/// The worker drops what the mask of the moment lets pass. News may then be in doubt, never quiet.
fn with_dropped_pixels(history: &History, truth: &[Seen], random: &mut Rng) -> Result<(), String> {
    let mut player = Player::new(history);
    player.drops_pixels = true;
    for commit in 0..truth.len() {
        if random.u8(..4) == 0 {
            player.set_mask(random.bool());
        }
        player.run(commit);
    }
    player.set_mask(history.is_masked);
    let seen = player.seen_all();
    let is_steady = |at: &usize| history.commits[*at].attempts.len() < 2;
    for (at, commit) in history.commits.iter().enumerate() {
        let mut line = commit.ancestors.iter().chain([&at]);
        let is_told = seen[at].news || line.clone().any(|&it| seen[it].in_doubt);
        // Reviews, which this lab lacks, bear on what follows a flake or an approved time-out.
        if truth[at].news && !is_told && line.all(is_steady) {
            return Err(format!("with dropped pixels, {at} is {:?}", seen[at]));
        }
    }
    Ok(())
}
