//! Which branch's runs a pull request is compared with.

use framelab_model::{Plan, RunId};

use crate::fixture::{Fixture, plan};

fn commit(name: &str, branch: &str, ancestors: Option<&[&str]>) -> Plan {
    let mut plan = plan(&["intro"]);
    let revision = &mut plan.revision;
    (revision.commit, revision.branch) = (Some(name.into()), Some(branch.into()));
    (revision.off_main, revision.release) = (branch != "main", branch == "stable");
    revision.ancestors = ancestors.map(|all| all.iter().map(|&it| it.into()).collect());
    plan
}

#[test]
fn a_pull_request_follows_its_base_whatever_it_has_merged() {
    let lab = Fixture::new();
    let run = |plan: &Plan| lab.run(plan, &[lab.drawing(0)]);
    run(&commit("root", "main", Some(&[])));
    let stable = run(&commit("fix", "stable", Some(&["root"])));
    let main = run(&commit("head", "main", Some(&["root"])));
    for ancestors in [
        Some(&["head", "fix", "root"][..]),
        Some(&["fix", "head", "root"]),
        None,
    ] {
        for (base, expected) in [("stable", stable), ("main", main), ("unknown", main)] {
            let mut request = commit("request", "topic", ancestors);
            request.revision.base = Some(base.into());
            assert_eq!(lab.case(run(&request)).baseline, Some(expected), "{base}");
        }
    }
}

#[test]
fn a_branch_that_is_first_named_a_release_branch_keeps_its_earlier_runs() {
    let lab = Fixture::new();
    lab.run(&commit("root", "main", Some(&[])), &[lab.drawing(0)]);
    let mut fix = commit("fix", "stable", Some(&["root"]));
    fix.revision.release = false;
    lab.run(&fix, &[lab.drawing(99)]);
    let undone = lab.run(
        &commit("undo", "stable", Some(&["fix", "root"])),
        &[lab.drawing(0)],
    );
    assert_eq!(
        (lab.case(undone).baseline, lab.case(undone).news),
        (Some(RunId(2)), true)
    );
}
