//! Without commits, a build that is run again keeps the baseline of its first run.

use crate::bench::{Bench, greys};

#[test]
fn a_retry_stays_red_until_its_change_is_approved() {
    let bench = Bench::new();
    bench.build("old").play(greys(&[0]));
    bench.build("old").play(greys(&[0])).is(0, "same");
    let first = bench.build("new").play(greys(&[99])).is(1, "changed");
    for _ in 0..2 {
        let retry = bench.play(greys(&[99])).is(1, "changed");
        assert_eq!(
            (&retry["baseline"], &retry["change"]),
            (&2.into(), &first["change"])
        );
    }
    bench.framelab(&["approve", "3"]);
    bench.play(greys(&[99])).is(0, "changed");
    bench.build("newer").play(greys(&[99])).is(0, "same");
}

#[test]
fn a_retry_stays_red_after_another_build_and_after_a_way_back() {
    let bench = Bench::new();
    bench.build("old").play(greys(&[0]));
    bench.build("new").play(greys(&[99]));
    bench.build("newer").play(greys(&[99])).is(0, "same");
    assert_eq!(
        bench.build("new").play(greys(&[99])).is(1, "changed")["baseline"],
        1
    );
    for _ in 0..2 {
        assert_eq!(
            bench.build("old").play(greys(&[0])).is(1, "changed")["baseline"],
            4
        );
    }
}

#[test]
fn a_build_that_draws_something_else_than_last_time_is_news() {
    let bench = Bench::new();
    bench.build("old").play(greys(&[0]));
    bench.build("new").play(greys(&[99]));
    assert_eq!(bench.play(greys(&[0])).is(1, "changed")["baseline"], 2);
}

#[test]
fn a_removed_case_stays_removed_in_a_retry() {
    let bench = Bench::new();
    bench.stage("outro", &[greys(&[0])]);
    bench.target(&["intro", "outro"], "");
    bench.build("old").play(greys(&[0]));
    bench.target(&["outro"], "");
    let first = bench.build("new").run(&[]).is(1, "removed");
    assert_eq!(bench.run(&[]).is(1, "removed")["change"], first["change"]);
    assert_eq!(bench.build("newer").run(&[]).code, 0);
}
