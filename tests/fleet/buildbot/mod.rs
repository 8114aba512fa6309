//! A real master, two real workers and real ScummVM. Starting them is slow, so one fleet goes
//! through all the scenarios in turn, and each leaves the main branch quiet for the next.

mod commits;
mod faults;
mod fleet;
mod master;
mod refs;
mod script;

use std::io::Write;
use std::time::Instant;

use fleet::Fleet;

macro_rules! in_turn {
    ($fleet:ident: $($scenario:path,)+) => {$(
        let start = Instant::now();
        $scenario(&mut $fleet);
        // Past the harness's capture, so that a long test shows how far it has come.
        let _ = writeln!(std::io::stderr(), "  {} ({:.0?})", stringify!($scenario), start.elapsed());
    )+};
}

#[test]
fn a_fleet_runs_every_commit_and_loses_nothing() {
    let Some(mut fleet) = Fleet::start() else {
        return;
    };
    in_turn! { fleet:
        commits::only_signed_deliveries_and_logged_in_users_start_builds,
        commits::a_push_runs_every_shard_and_links_to_its_review,
        commits::a_second_run_moves_no_game_data_and_no_unchanged_frame,
        commits::verdicts_are_those_of_one_machine,
        commits::a_push_outside_the_filter_runs_nothing,
        commits::a_pull_request_is_filtered_by_git_and_moves_no_baseline,
        commits::commits_that_finish_out_of_order_get_their_own_baselines,
        commits::a_commit_that_does_not_build_fails,
        commits::the_sidebar_shows_the_lab,
        commits::no_token_is_left_on_a_worker_and_no_traceback_in_the_log,
        faults::a_worker_is_killed_in_mid_upload,
        faults::a_finished_shard_is_sent_again,
        faults::a_worker_freezes,
        faults::the_dashboard_restarts_in_mid_run,
        faults::the_master_restarts_and_a_rebuild_runs_only_what_is_missing,
        faults::green_shards_without_results_fail_after_bounded_resends,
        faults::a_shard_that_loses_worker_after_worker_is_given_up,
        faults::a_run_ends_at_its_deadline,
    }
}
