//! What ImageDiff answered to programs: a target's grid as JSON, and the pictures.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use framelab_detection::name;
use framelab_frames::visible_png;
use framelab_history::import::{FrameName, NumberedBuild, Step};
use framelab_model::{Blob, Outcome, RunId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::redirects::build_number;
use crate::browse::trimmed;
use crate::web::{Problem, Site};

const BUILDS_ON_A_PAGE: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// From 1, which has the oldest builds.
    #[param(value_type = Option<u32>, minimum = 1)]
    page: Option<NonZeroU32>,
}

/// A page of a target's builds, in ImageDiff's form.
#[derive(Serialize, ToSchema)]
#[schema(as = ImageDiffTargetData)]
pub(super) struct TargetData {
    target: String,
    page: u32,
    pages: usize,
    /// Oldest first. A page after the first starts with the last build of the one before.
    builds: Vec<String>,
    movies: Vec<String>,
    display_movies: Vec<String>,
    /// For each movie, an entry for each build.
    continuous_bars: BTreeMap<String, Vec<Bar>>,
    /// Paths with placeholders.
    urls: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ImageDiffBar)]
struct Bar {
    build: String,
    /// `first`, `diff` or `missing`.
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_diff: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compare_with: Option<String>,
    run: RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    /// For `missing`: `gc` has dropped this build's quiet cases, and the movie may be among them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trimmed: bool,
}

impl Bar {
    fn new(build: &NumberedBuild, step: Option<Step>, is_trimmed: bool) -> Self {
        let compared = step.and_then(|step| Some((step.before?, step.differs)));
        Self {
            build: build.number.to_string(),
            r#type: match (step, compared) {
                (None, _) => "missing",
                (_, None) => "first",
                _ => "diff",
            },
            has_diff: compared.map(|(_, differs)| differs),
            compare_with: compared.map(|(before, _)| before.to_string()),
            run: build.run,
            outcome: step.map(|step| step.outcome),
            trimmed: is_trimmed && step.is_none(),
        }
    }
}

/// Which movies changed in which builds of a target, as ImageDiff gave it.
#[utoipa::path(get, path = "/api/target_data/{target}", tag = "imagediff",
    params(("target" = String, Path), Paging),
    responses((status = 200, description = "A page of builds; past the last page, none.", body = TargetData)))]
pub(super) async fn target_data(
    State(site): State<Site>,
    Path(target): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<TargetData>, Problem> {
    let page = paging.page.map_or(1, NonZeroU32::get);
    let id = target.clone();
    let (pages, timeline, trimmed_runs) = site
        .lab(move |lab| {
            let builds = lab.numbered_builds(&id)?.len();
            let start = (page as usize - 1).saturating_mul(BUILDS_ON_A_PAGE);
            let overlap = usize::from((1..builds).contains(&start));
            let timeline = lab.timeline(&id, start - overlap, BUILDS_ON_A_PAGE + overlap)?;
            let mut trimmed_runs = Vec::new();
            for build in &timeline.builds {
                if lab.summary(build.run)?.counts.trimmed > 0 {
                    trimmed_runs.push(build.run);
                }
            }
            Ok((builds.div_ceil(BUILDS_ON_A_PAGE), timeline, trimmed_runs))
        })
        .await?;
    let movies: Vec<String> = timeline
        .cases
        .iter()
        .map(|(movie, _)| movie.clone())
        .collect();
    let bars = |steps: Vec<Option<Step>>| {
        timeline
            .builds
            .iter()
            .zip(steps)
            .map(|(build, step)| Bar::new(build, step, trimmed_runs.contains(&build.run)))
            .collect()
    };
    let urls = [
        ("movie_url", "/movie/MOVIE_PLACEHOLDER"),
        (
            "compare_url",
            "/compare/BUILD1_PLACEHOLDER/BUILD2_PLACEHOLDER/TARGET_PLACEHOLDER/MOVIE_PLACEHOLDER",
        ),
        (
            "single_build_url",
            "/view/TARGET_PLACEHOLDER/BUILD_PLACEHOLDER/MOVIE_PLACEHOLDER",
        ),
    ];
    Ok(Json(TargetData {
        target,
        page,
        pages,
        builds: timeline
            .builds
            .iter()
            .map(|build| build.number.to_string())
            .collect(),
        display_movies: movies.iter().map(|movie| name::display(movie)).collect(),
        movies,
        continuous_bars: timeline
            .cases
            .into_iter()
            .map(|(movie, steps)| (movie, bars(steps)))
            .collect(),
        urls: urls
            .map(|(key, path)| (key.to_owned(), site.url(path)))
            .into(),
    }))
}

/// The path is only ever looked up in the database, never on the disk.
pub(super) async fn screenshot(
    State(site): State<Site>,
    Path(path): Path<String>,
) -> Result<impl IntoResponse, Problem> {
    let png = site.lab(move |lab| {
        let no_such = || Problem::not_found("a screenshot's path is TARGET/BUILD/MOVIE-FRAME.png");
        let (target, rest) = path.split_once('/').ok_or_else(no_such)?;
        let (build, file) = rest.split_once('/').ok_or_else(no_such)?;
        let frame = FrameName::parse(file).ok_or_else(no_such)?;
        let number = build_number(build)?;
        let run = lab.run_of_build(target, number)?;
        let picture = lab
            .screenshot(target, number, &frame)
            .map_err(|error| trimmed::explain(lab, run, error))?;
        Ok(visible_png(lab.blobs().read(Blob::picture(picture))?))
    });
    Ok(([(CONTENT_TYPE, "image/png")], png.await?))
}
