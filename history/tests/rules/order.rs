//! Verdicts do not depend on the order in which commits are planned or finish.

use framelab_model::{Outcome, Output, Plan, RunId, Verdict};

use crate::fixture::{Fixture, plan, result};

const COMMITS: usize = 7;

/// What each commit does with `intro`; none where it has no such case.
fn history(lab: &Fixture, seed: u64) -> Vec<Option<Output>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let commit = |_| match random.u8(..8) {
        0 => None,
        1 | 2 => Some(Output::bare(Outcome::Crashed)),
        kind => Some(lab.drawing(kind % 2 * 99)),
    };
    (0..COMMITS).map(commit).collect()
}

fn plan_of(commit: usize, has_case: bool) -> Plan {
    let mut plan = plan(if has_case {
        &["intro", "other"]
    } else {
        &["other"]
    });
    plan.revision.commit = Some(commit.to_string());
    plan.revision.ancestors = Some(
        (0..commit)
            .rev()
            .map(|ancestor| ancestor.to_string())
            .collect(),
    );
    plan
}

/// Each commit's verdict, baselines and change, where commits are planned and finish in these orders.
fn judged(seed: u64, planned: &[usize], finished: &[usize]) -> Vec<String> {
    let lab = Fixture::new();
    let outputs = history(&lab, seed);
    let mut runs = [RunId(0); COMMITS];
    for &commit in planned {
        runs[commit] = lab
            .lab
            .plan(&plan_of(commit, outputs[commit].is_some()))
            .unwrap();
    }
    let results = finished
        .iter()
        .filter_map(|&commit| Some(result(runs[commit], "intro", outputs[commit].clone()?)));
    for result in results {
        lab.lab.hand_in(&result).unwrap();
    }
    let commit_of = |run: Option<RunId>| runs.iter().position(|&known| Some(known) == run);
    let describe = |run: &RunId| {
        let case = lab
            .lab
            .report(*run)
            .unwrap()
            .cases
            .into_iter()
            .find(|case| case.case == "intro");
        let listed = lab.inbox().contains(&run.0);
        format!(
            "{:?}",
            case.map(|case| (
                case.verdict,
                commit_of(case.baseline),
                commit_of(case.frames_baseline),
                case.change,
                listed
            ))
        )
    };
    runs.iter().map(describe).collect()
}

#[test]
fn any_order_gives_the_verdicts_of_the_true_order() {
    let in_order: Vec<usize> = (0..COMMITS).collect();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(!seed);
        let (mut planned, mut finished) = (in_order.clone(), in_order.clone());
        random.shuffle(&mut planned);
        random.shuffle(&mut finished);
        assert_eq!(
            judged(seed, &planned, &finished),
            judged(seed, &in_order, &in_order),
            "seed {seed}: {planned:?}, {finished:?}"
        );
    }
}

#[test]
fn a_first_run_that_finishes_second_is_the_baseline_of_an_equal_result() {
    let lab = Fixture::new();
    let first = lab.lab.plan(&plan(&["intro"])).unwrap();
    let second = lab.draw(0);
    assert_eq!(lab.verdict(second), Verdict::New);
    lab.lab
        .hand_in(&result(first, "intro", lab.drawing(0)))
        .unwrap();
    assert_eq!(lab.verdict(second), Verdict::Same);
}

#[test]
fn a_merge_brings_in_a_complete_play_that_the_nearest_ancestor_never_saw() {
    let lab = Fixture::new();
    let commit = |name: &str, ancestors: &[&str], output: Output| {
        let mut plan = plan(&["intro"]);
        plan.revision.commit = Some(name.into());
        plan.revision.ancestors = Some(ancestors.iter().map(|&it| it.into()).collect());
        lab.run(&plan, &[output])
    };
    let crash = || Output::bare(Outcome::Crashed);
    let root = commit("root", &[], lab.drawing(0));
    let side = commit("side", &["root"], lab.drawing(99));
    commit("a", &["root"], crash());
    commit("b", &["a", "root"], crash());
    let last = commit("c", &["b", "a", "root"], crash());
    assert_eq!(lab.case(last).frames_baseline, Some(root));
    let merge = commit("merge", &["c", "b", "side", "a", "root"], crash());
    assert_eq!(lab.case(merge).frames_baseline, Some(side));
}
