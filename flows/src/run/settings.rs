//! The part of a plan that a person chooses.

use framelab_model::{Build, BuildKind, Confirm, Plan, PlannedTarget};

use crate::engine::BUILTIN;

/// How a run is named and judged.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PlanSettings {
    /// A name for the build, such as its version.
    pub label: Option<String>,
    /// The line of comparable builds. Without one, `builtin` for that engine, else `default`.
    pub series: Option<String>,
    /// Whether to take the results of earlier runs with the same build, data and settings.
    pub reuse: bool,
    /// The further attempts that news gets.
    pub confirm: Confirm,
}

impl PlanSettings {
    pub(crate) fn plan(&self, build: Build, targets: Vec<PlannedTarget>) -> Plan {
        let usual_series = if build.kind == BuildKind::Builtin {
            BUILTIN
        } else {
            Plan::DEFAULT_SERIES
        };
        Plan {
            label: self.label.clone(),
            series: self.series.as_deref().unwrap_or(usual_series).to_owned(),
            reuse: self.reuse,
            confirm: self.confirm,
            ..Plan::new(build, targets)
        }
    }
}
