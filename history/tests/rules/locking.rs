//! Pictures are decoded with no lock held, and a verdict is stored only if it still holds.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::thread;

use framelab_history::Lab;
use framelab_model::{Blob, Decision, Rect, Verdict};

use crate::fixture::{Fixture, dot, plan, result};

const CORNER: Rect = Rect {
    x: 0,
    y: 0,
    width: 1,
    height: 1,
};

/// Does `meanwhile` at a moment when `work` is in the middle of reading the picture of level 0.
fn while_it_decodes(lab: &Fixture, work: impl FnOnce(&Lab) + Send, meanwhile: impl FnOnce()) {
    let path = lab.lab.blobs().path(Blob::picture(dot(0).digest()));
    let aside = path.with_extension("aside");
    fs::rename(&path, &aside).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(&path)
            .status()
            .unwrap()
            .success()
    );
    // A process of its own would have measured nothing yet.
    let other = Lab::open(lab.dir.path()).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| work(&other));
        let mut pipe = File::options().write(true).open(&path).unwrap();
        fs::rename(&aside, &path).unwrap();
        meanwhile();
        pipe.write_all(&fs::read(&path).unwrap()).unwrap();
    });
}

#[test]
fn a_mask_that_comes_while_a_result_is_compared_is_part_of_its_verdict() {
    let lab = Fixture::new();
    lab.draw(0);
    let run = lab.lab.plan(&plan(&["intro"])).unwrap();
    let changed = result(run, "intro", lab.drawing(99));
    while_it_decodes(
        &lab,
        |other| assert_eq!(other.hand_in(&changed).unwrap().verdict, Verdict::Same),
        || assert!(lab.lab.add_mask("game", None, CORNER, "ann", "").is_ok()),
    );
}

#[test]
fn a_baseline_that_comes_while_a_result_is_compared_is_part_of_its_verdict() {
    let lab = Fixture::new();
    lab.draw(0);
    let [late, run] = [(); 2].map(|()| lab.lab.plan(&plan(&["intro"])).unwrap());
    let drawn = |run| result(run, "intro", lab.drawing(99));
    let last = drawn(run);
    while_it_decodes(
        &lab,
        |other| assert_eq!(other.hand_in(&last).unwrap().verdict, Verdict::Same),
        || assert!(lab.lab.hand_in(&drawn(late)).is_ok()),
    );
    assert_eq!(
        (lab.case(run).baseline, lab.inbox()),
        (Some(late), vec![late.0])
    );
}

#[test]
fn others_write_while_a_mask_is_at_work() {
    let lab = Fixture::new();
    lab.draw(0);
    let run = lab.draw(99);
    while_it_decodes(
        &lab,
        |other| assert!(other.add_mask("game", None, CORNER, "ann", "").is_ok()),
        || {
            // It must not take the work for abandoned, which would end the change.
            Lab::open(lab.dir.path()).unwrap();
            lab.decide(run, Decision::Approved);
        },
    );
    assert_eq!(lab.verdict(run), Verdict::Same);
}

#[test]
fn the_rejudging_that_a_killed_process_left_is_done_when_the_lab_is_next_opened() {
    let lab = Fixture::new();
    lab.draw(0);
    lab.lab.add_mask("game", None, CORNER, "ann", "").unwrap();
    let run = lab.draw(99);
    // What lifting the mask commits first.
    let sql = r#"UPDATE masks SET removed = 1; INSERT INTO rejudgements (case_id, scope) VALUES (1, '"measured"')"#;
    lab.database().execute_batch(sql).unwrap();
    assert_eq!(lab.verdict(run), Verdict::Same);
    Lab::open(lab.dir.path()).unwrap();
    assert_eq!(
        (lab.verdict(run), lab.inbox()),
        (Verdict::Changed, vec![run.0])
    );
}

#[test]
fn a_mask_reads_no_picture_of_a_change_that_it_does_not_touch() {
    let lab = Fixture::new();
    lab.draw(0);
    let run = lab.draw(99);
    let before = lab.case(run);
    fs::remove_dir_all(lab.dir.path().join("pictures")).unwrap();
    let elsewhere = Rect { x: 2, ..CORNER };
    lab.lab
        .add_mask("game", None, elsewhere, "ann", "")
        .unwrap();
    assert_eq!(lab.case(run), before);
}
