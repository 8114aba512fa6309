//! A real master, two real workers and real ScummVM. Starting them is slow, so the scenarios share
//! one fleet, in order: each builds on the runs before it, and leaves the main branch quiet.

mod commits;
mod faults;
mod fleet;
mod sequence;

#[path = "../support/browser.rs"]
mod browser;
#[path = "../fleet/buildbot/host.rs"]
mod host;
#[path = "../fleet/buildbot/master.rs"]
mod master;
#[path = "../fleet/proxy.rs"]
mod proxy;
#[path = "../fleet/rig.rs"]
mod rig;
#[path = "../support/samples.rs"]
mod samples;
#[path = "../support/server.rs"]
mod server;
#[path = "../fleet/services.rs"]
mod services;

use std::process::ExitCode;

use sequence::Scenario;

/// `ci/test` knows these tests by the start of their names.
macro_rules! scenarios {
    ($($run:path,)+) => {
        &[$(Scenario { name: concat!("scenario::", stringify!($run)), run: $run }),+]
    };
}

fn main() -> ExitCode {
    sequence::run(scenarios![
        commits::only_signed_deliveries_and_logged_in_users_start_builds,
        commits::a_push_runs_every_shard_and_links_to_its_review,
        commits::a_second_run_moves_no_game_data_and_no_unchanged_frame,
        commits::verdicts_are_those_of_one_machine,
        commits::a_push_outside_the_filter_runs_nothing,
        commits::a_pull_request_is_filtered_by_git_and_moves_no_baseline,
        commits::commits_that_finish_out_of_order_get_their_own_baselines,
        commits::a_commit_that_does_not_build_fails,
        commits::the_nightly_search_explores_every_shard_and_keeps_its_scripts,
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
    ])
}
