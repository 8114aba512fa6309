//! What `cargo semver-checks` cannot tell: that an item which has moved to another crate still has
//! its released path, and that a struct which has gained a field has `Default`. `ci/check-api` reads it.
#![allow(deprecated, reason = "these are the released names")]

use std::any::TypeId;

use framelab_dashboard::fleet::RunState;
use framelab_history::browse::Paged;
use framelab_history::diagnose::Recipe;
use framelab_history::fleet::PushedBuild;
use framelab_history::fleet::RunProgress;
use framelab_history::fleet::ShardProgress;
use framelab_history::fleet::Shift;
use framelab_history::fleet::ShiftReport;
use framelab_history::fleet::ShiftState;
use framelab_history::fleet::TargetList;
use framelab_model as model;
use serde_json::json;

#[test]
fn a_released_name_is_the_very_type_that_replaces_it() {
    let released = TypeId::of::<(
        (RunState, Paged<()>, Recipe, PushedBuild, TargetList),
        (RunProgress, ShardProgress, Shift, ShiftReport, ShiftState),
    )>();
    let current = TypeId::of::<(
        (
            model::RunState,
            model::Paged<()>,
            model::Recipe,
            model::PushedBuild,
            model::TargetList,
        ),
        (
            model::RunProgress,
            model::ShardProgress,
            model::WorkerSession,
            model::SessionReport,
            model::SessionState,
        ),
    )>();
    assert_eq!(released, current);
}

#[test]
fn a_new_field_is_left_out_of_the_json_at_its_default() {
    let keys = |value: serde_json::Value| value.as_object().unwrap().len();
    assert_eq!(keys(json!(model::Revision::default())), 6);
    assert_eq!(keys(json!(model::Origin::default())), 3);
    assert_eq!(keys(json!(model::Threshold::default())), 2);
    assert_eq!(keys(json!(model::Case::default())), 1);
    assert_eq!(keys(json!(model::Target::default())), 13);
}

#[test]
fn other_new_fields_are_off_by_default() {
    assert_eq!(model::Counts::default().quarantined, 0);
    assert_eq!(model::Comparison::default().cost_changes, []);
    let settings = framelab_engine::Settings::default();
    assert_eq!((settings.duration, settings.start_frame), (None, None));
    assert!(!settings.inspect);
    assert_eq!(framelab_targets::NewTarget::default().game_id, None);
    assert!(framelab_targets::Discovery::default().scripts.is_empty());
    assert!(framelab_dashboard::Settings::default().github.is_none());
    assert_eq!(framelab_detection::Entry::default().form, None);
    assert_eq!(framelab_detection::propose::Details::default().engine, None);
}

#[test]
fn a_workers_options_have_no_strict_sandbox_by_default() {
    assert!(!framelab_worker::Options::default().sandbox.is_strict);
}

#[test]
fn a_collection_lacks_no_list_by_default() {
    let collected = framelab_history::upkeep::Collected::default();
    assert!(collected.unlisted.is_empty());
}
