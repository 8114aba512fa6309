//! Picture tracks, stored in chunks.

use framelab_history::upkeep::Retention;
use framelab_model::{Frame, Output, Verdict};

use crate::fixture::{Fixture, key, plan};

/// A play of 3,000 frames, one of which may be odd.
fn long_play(lab: &Fixture, odd: Option<usize>) -> Output {
    let [plain, other] = [0, 99].map(|level| lab.drawing(level).frames[0].kept);
    let frame = |at| Frame::exact(format!("{at}"), if odd == Some(at) { other } else { plain });
    Output {
        frames: (0..3000).map(frame).collect(),
        ..lab.drawing(0)
    }
}

fn chunks(lab: &Fixture) -> u32 {
    let count = lab
        .database()
        .query_row("SELECT count(*) FROM chunks", [], |row| row.get(0));
    count.unwrap()
}

#[test]
fn a_long_play_is_stored_once_and_a_change_to_it_adds_one_chunk() {
    let lab = Fixture::new();
    let mut plan = plan(&["intro"]);
    for _ in 0..2 {
        lab.run(&plan, &[long_play(&lab, None)]);
        assert_eq!(chunks(&lab), 12);
    }
    plan.revision.off_main = true;
    let run = lab.run(&plan, &[long_play(&lab, Some(1234))]);
    assert_eq!((lab.verdict(run), chunks(&lab)), (Verdict::Changed, 13));
    let stored = lab.lab.attempts(run, &key("intro")).unwrap();
    assert_eq!(*stored[0].output, long_play(&lab, Some(1234)));

    lab.run(&plan, &[long_play(&lab, None)]);
    let newest_only = Retention {
        runs: Some(1),
        ..Retention::default()
    };
    lab.lab.upkeep().gc(newest_only, false).unwrap();
    assert_eq!(
        (chunks(&lab), lab.lab.upkeep().fsck().unwrap().problems),
        (12, vec![])
    );
}

#[test]
fn fsck_finds_a_lost_chunk() {
    let lab = Fixture::new();
    lab.run(&plan(&["intro"]), &[long_play(&lab, None)]);
    lab.database()
        .execute("DELETE FROM track_chunks WHERE place = 3", [])
        .unwrap();
    let problems = lab.lab.upkeep().fsck().unwrap().problems;
    assert!(problems[0].contains("lack a chunk"), "{problems:?}");
}
