//! Masks that reviewers draw.

use framelab_model::{Rect, Status, Verdict};

use crate::fixture::{Fixture, dot, plan};

const CORNER: Rect = Rect {
    x: 0,
    y: 0,
    width: 1,
    height: 1,
};

#[test]
fn a_mask_judges_stored_runs_again_and_so_does_lifting_it() {
    for case in [Some("intro"), None] {
        let lab = Fixture::new();
        lab.draw(0);
        let run = lab.draw(99);
        let mask = lab
            .lab
            .add_mask("game", case, CORNER, "reviewer", "a clock")
            .unwrap();
        assert_eq!(
            (
                lab.verdict(run),
                lab.lab.summary(run).unwrap().status,
                lab.inbox()
            ),
            (Verdict::Same, Status::Quiet, vec![])
        );
        lab.lab.remove_mask(mask, "reviewer").unwrap();
        assert_eq!(
            (lab.verdict(run), lab.case(run).exact, lab.inbox()),
            (Verdict::Changed, true, vec![2])
        );
    }
}

#[test]
fn a_mask_on_one_case_leaves_the_others() {
    let lab = Fixture::new();
    lab.run(&plan(&["intro", "outro"]), &[lab.drawing(0)]);
    let run = lab.run(&plan(&["intro", "outro"]), &[lab.drawing(99)]);
    lab.lab
        .add_mask("game", Some("outro"), CORNER, "reviewer", "")
        .unwrap();
    assert_eq!(lab.verdict(run), Verdict::Changed);
}

#[test]
fn lifting_a_mask_under_which_pixels_were_dropped_puts_the_run_in_doubt() {
    let lab = Fixture::new();
    lab.draw(0);
    let mask = lab
        .lab
        .add_mask("game", None, CORNER, "reviewer", "")
        .unwrap();
    let run = lab.lab.plan(&plan(&["intro"])).unwrap();
    let assignment = lab.lab.shard(run, None).unwrap().cases.remove(0);
    assert_eq!(assignment.threshold.masks, [CORNER]);
    let mut output = lab.drawing(0);
    (output.frames[0].seen, output.dropped_under) = (dot(99).digest(), Some(assignment.threshold));
    lab.lab
        .hand_in(&crate::fixture::result(run, "intro", output.clone()))
        .unwrap();
    let next = lab.run(&plan(&["intro"]), &[output]);
    assert_eq!(
        (lab.case(run).exact, lab.lab.summary(run).unwrap().status),
        (true, Status::Quiet)
    );

    lab.lab.remove_mask(mask, "reviewer").unwrap();
    assert_eq!(
        (lab.case(run).exact, lab.lab.summary(run).unwrap().status),
        (false, Status::Incomplete)
    );
    assert_eq!(lab.lab.summary(next).unwrap().status, Status::Incomplete);
    // The build is run again, as its page advises.
    let again = lab.draw(99);
    assert_eq!(
        (lab.verdict(again), lab.inbox()),
        (Verdict::Changed, vec![again.0])
    );
}
