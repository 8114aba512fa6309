//! The methods that [`Lab`] had before each job got a handle of its own.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use framelab_detection::Entry;
use framelab_detection::propose::Details;
use framelab_model::{
    Blob, Build, CaseKey, CaseReport, Commit, Decision, Digest, Paged, Plan, PushedBuild, Recipe,
    RunId, RunProgress, RunSummary, SessionReport, Suspects, TargetList, WorkerSession,
};

use crate::browse::*;
use crate::catalogue::*;
use crate::diagnose::FlakyCase;
use crate::fleet::Watched;
use crate::import::*;
use crate::tokens::*;
use crate::upkeep::*;
use crate::{Lab, Result};

/// Gives `Lab` methods that call those of the same names on one of its handles.
macro_rules! forward {
    ($handle:ident: $($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)+) => {
        impl Lab {$(
            #[deprecated(note = "call it on the handle that its documentation names")]
            #[doc = concat!("Use the method of this name on [`Lab::", stringify!($handle), "`].")]
            pub fn $name(&self, $($argument: $type),*) -> $answer {
                self.$handle().$name($($argument),*)
            }
        )+}
    };
}

forward! { browse:
    list_cases(run: RunId, filter: &CaseFilter, window: Window) -> Result<Paged<CaseReport>>;
    neighbours(run: RunId, key: &CaseKey) -> Result<Neighbours>;
    grid(query: &GridQuery, rows: Window) -> Result<Option<Grid>>;
    groups(run: RunId, title: Option<&str>, window: Window) -> Result<Paged<Group>>;
    inbox(decision: Decision, window: Window) -> Result<Paged<Group>>;
    inbox_counts() -> Result<InboxCounts>;
    select_changes(selection: &ChangeSelection) -> Result<Vec<Digest>>;
    target_ids() -> Result<Vec<String>>;
    list_targets(window: Window) -> Result<Paged<TargetEntry>>;
    list_builds(window: Window) -> Result<Paged<BuildEntry>>;
    logs_of(run: RunId, from: u32, count: u32) -> Result<Vec<CaseLog>>;
    case_pictures(key: &CaseKey, window: Window) -> Result<Paged<Appearance>>;
    case_events(key: &CaseKey, window: Window) -> Result<Paged<Event>>;
    list_runs(filter: &RunFilter, window: Window) -> Result<Paged<RunSummary>>;
    series() -> Result<Vec<String>>;
    first_run_of(change: Digest) -> Result<Option<RunSummary>>;
    comparison_stamp(old: RunId, new: RunId) -> Result<Stamp>;
    compare_lightly(old: RunId, new: RunId, progress: impl FnMut(usize, usize) -> ControlFlow<()>) -> Result<Option<Compared>>;
}

forward! { editions:
    catalogue_changes(edition: Option<&str>, limit: u32) -> Result<Vec<EditionChange>>;
    check_edition(edition: &str, folder: Option<&Path>) -> Result<EditionCheck>;
    add_edition_of(folder: &Path, details: &Details, by: &str) -> Result<Edition>;
    edition(edition: &str) -> Result<Edition>;
    catalogue(search: &EditionSearch) -> Result<(Vec<String>, Vec<Entry>)>;
    director_entries() -> Result<Vec<Entry>>;
    search_catalogue(search: &EditionSearch, offset: u32, limit: u32) -> Result<FoundEditions>;
    add_edition(entry: &Entry, by: &str) -> Result<Edition>;
    import_entries(entries: &[Entry], source: &str, by: &str) -> Result<ImportedEntries>;
    edit_edition(edition: &str, revision: i64, entry: Entry, by: &str) -> Result<Option<Edition>>;
    remove_edition(edition: &str, by: &str) -> Result<Edition>;
    restore_edition(edition: &str, by: &str) -> Result<Edition>;
}

forward! { diagnose:
    flaky_cases(skip: u32, most: u32) -> Result<(Vec<FlakyCase>, u32)>;
    recipe(run: RunId, key: &CaseKey) -> Result<Recipe>;
    suspected_changes(series: &str, key: &CaseKey) -> Result<Vec<(RunId, Suspects)>>;
    record_bisection(run: RunId, key: &CaseKey, commits: &[Commit]) -> Result<()>;
    runs_of_commit(series: &str, commit: &str) -> Result<Vec<RunId>>;
    pushed_for_commit(series: &str, commit: &str) -> Result<Vec<Build>>;
}

forward! { fleet:
    needs(run: RunId) -> Result<HashSet<Blob>>;
    open_channel(channel: &str) -> Result<()>;
    watched_runs(channel: &str, most: u32) -> Result<Vec<Watched>>;
    record_notice(run: RunId, channel: &str, said: &str) -> Result<()>;
    plan_for_fleet(plan: &Plan) -> Result<RunId>;
    run_with_key(key: &str) -> Result<RunId>;
    close_run(run: RunId) -> Result<()>;
    progress(run: RunId) -> Result<RunProgress>;
    runs_under_way(among: u32) -> Result<Vec<RunSummary>>;
    cases_of_shard(run: RunId, shard: u32) -> Result<Vec<CaseKey>>;
    push_build(pushed: &PushedBuild) -> Result<()>;
    pushed_build(digest: Digest, exe: Option<&str>) -> Result<PushedBuild>;
    push_targets(list: &TargetList) -> Result<()>;
    target_list(name: &str) -> Result<TargetList>;
    pushed_roots() -> Result<HashSet<Blob>>;
    workers() -> Result<Vec<WorkerSession>>;
}

forward! { imports:
    import(tree: Screenshots, series: &str, on_run: impl FnMut(&ImportedRun)) -> Result<ImportReport>;
    numbered_builds(target: &str) -> Result<Vec<NumberedBuild>>;
    runs_of_build(number: u32) -> Result<Vec<(RunId, String)>>;
    cases_named(movie: &str) -> Result<Vec<CaseKey>>;
    run_of_build(target: &str, number: u32) -> Result<RunId>;
    screenshot(target: &str, number: u32, frame: &FrameName) -> Result<Digest>;
    timeline(target: &str, skip: usize, count: usize) -> Result<Timeline>;
}

forward! { access:
    create_token(name: &str, role: Role) -> Result<String>;
    create_first_admin() -> Result<Option<String>>;
    token_for(secret: &str) -> Result<Option<Token>>;
    tokens() -> Result<Vec<Token>>;
    revoke_token(name: &str) -> Result<bool>;
}

forward! { upkeep:
    backup(to: &Path) -> Result<Lab>;
    fsck() -> Result<Checked>;
    gc(retention: Retention, dry_run: bool) -> Result<Collected>;
}

impl Lab {
    #[deprecated(note = "use `Lab::fleet` and `report_session`")]
    pub fn report_shift(&self, session: &SessionReport) -> Result<()> {
        self.fleet().report_session(session)
    }
}
