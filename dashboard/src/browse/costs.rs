//! Plots of cost: by run, and over one play.

use axum::Json;
use axum::extract::State;
use framelab_model::{Cost, CostKind, CostPoint};
use framelab_report::describe::amount;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::query::Params;
use crate::web::{Problem, Routes, Section, Site};

pub(super) fn section() -> Section {
    Section::new(Routes::default().routes(routes!(list_costs)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    target: String,
    /// As stored; without it, the whole target.
    case: Option<String>,
    /// Without one, that of the target's newest run.
    series: Option<String>,
}

/// CPU time and peak memory in up to 100 of the main branch's newest runs, oldest first.
#[utoipa::path(get, path = "/api/v1/history/costs", tag = "history", params(Which),
    responses((status = 200, description = "A point for each run.", body = Vec<CostPoint>)))]
async fn list_costs(
    State(site): State<Site>,
    Params(which): Params<Which>,
) -> Result<Json<Vec<CostPoint>>, Problem> {
    site.lab(move |lab| {
        Ok(Json(lab.browse().costs(
            &which.target,
            which.case.as_deref(),
            which.series.as_deref(),
        )?))
    })
    .await
}

/// A line over a range from zero, with its places in percent from the top left.
#[derive(Serialize)]
pub(super) struct Plot {
    title: &'static str,
    top: String,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Point {
    x: f32,
    y: f32,
    value: String,
    run: Option<u32>,
    name: Option<String>,
}

impl Plot {
    /// None for fewer than two amounts.
    fn new(
        title: &'static str,
        kind: CostKind,
        amounts: Vec<(u64, Option<&CostPoint>)>,
    ) -> Option<Self> {
        let last = amounts.len().checked_sub(1).filter(|&last| last > 0)?;
        let top = amounts.iter().map(|it| it.0).max()?.max(1);
        let point = |(place, (value, of)): (usize, (u64, Option<&CostPoint>))| Point {
            x: 100.0 * place as f32 / last as f32,
            y: 100.0 - 100.0 * value as f32 / top as f32,
            value: amount(kind, value),
            run: of.map(|it| it.run),
            name: of.and_then(|it| it.name.clone()),
        };
        Some(Self {
            title,
            top: amount(kind, top),
            points: amounts.into_iter().enumerate().map(point).collect(),
        })
    }

    pub fn by_run(points: &[CostPoint]) -> Vec<Self> {
        let of =
            |part: fn(&CostPoint) -> u64| points.iter().map(|it| (part(it), Some(it))).collect();
        let cpu = Self::new("CPU time", CostKind::Cpu, of(|it| it.cpu_millis));
        cpu.into_iter()
            .chain(Self::new(
                "Peak memory",
                CostKind::Memory,
                of(|it| it.peak_bytes),
            ))
            .collect()
    }

    pub fn over_play(cost: &Cost) -> Option<Self> {
        let amounts = cost
            .memory_mib
            .iter()
            .map(|&mib| (u64::from(mib) << 20, None));
        Self::new("Memory over the play", CostKind::Memory, amounts.collect())
    }
}
