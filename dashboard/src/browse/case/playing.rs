//! What the player and the inspector fetch.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use framelab_history::inspection::Playback;
use framelab_model::{Blob, EngineState, RunId};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::sides::{Sides, Versus};
use crate::browse::query::{CaseQuery, Params};
use crate::browse::thumbnails::ThumbnailCache;
use crate::web::{Allowed, Problem, Site, can};

/// The most of one trace that the inspector gets.
const MAX_TRACE_BYTES: usize = 4 << 20;

/// A playthrough and its baseline's, on one time line.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/playback", tag = "cases", params(("run" = u32, Path), CaseQuery, Versus),
    responses((status = 200, description = "Both plays.", body = Playback)))]
pub(super) async fn get_playback(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
) -> Result<Json<Playback>, Problem> {
    site.lab(move |lab| {
        let sides = Sides::load(lab, run, versus, &which.key())?;
        let new = sides
            .new
            .as_ref()
            .ok_or_else(|| Problem::not_found("the run has no result for the case"))?;
        let threshold = lab.threshold(run, &which.key())?;
        Ok(Json(lab.inspection().playback(
            sides.old.as_deref(),
            new,
            sides.comparison(),
            &threshold,
        )?))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct WhichSide {
    /// The baseline's, in place of the case's own.
    #[serde(default)]
    old: bool,
}

/// A playthrough's first hour of sound, in one channel.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/sound", tag = "cases", params(("run" = u32, Path), CaseQuery, Versus, WhichSide),
    responses((status = 200, description = "It ends with the last sound.", content_type = "audio/wav")))]
pub(super) async fn get_sound(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
    Params(WhichSide { old }): Params<WhichSide>,
) -> Result<Response, Problem> {
    site.lab(move |lab| {
        let sides = Sides::load(lab, run, versus, &which.key())?;
        let output = if old { sides.old } else { sides.new };
        let sound = output
            .map(|it| lab.inspection().sound(&it))
            .transpose()?
            .flatten();
        let sound = sound.ok_or_else(|| Problem::not_found("the lab has no sound of that play"))?;
        Ok((
            [(CONTENT_TYPE, "audio/wav")],
            lab.blobs().read(Blob::file(sound))?,
        )
            .into_response())
    })
    .await
}

/// Four seconds round a playthrough's first lasting difference, with the old play on the left.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/clip", tag = "cases", params(("run" = u32, Path), CaseQuery, Versus),
    responses((status = 200, description = "An animated PNG.", content_type = "image/png")))]
pub(super) async fn get_clip(
    State(site): State<Site>,
    Extension(cache): Extension<Arc<ThumbnailCache>>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
) -> Result<Response, Problem> {
    let clip = cache.render(&site, move |lab| {
        let clip = Sides::load(lab, run, versus, &which.key())?.clip(lab);
        clip.ok_or_else(|| {
            Problem::not_found("only a playthrough that differs from its baseline has a clip")
        })
    });
    Ok(([(CONTENT_TYPE, "image/png")], clip.await?).into_response())
}

/// What is known of the inside of one play's engine.
#[derive(Default, Serialize, ToSchema)]
struct Inside {
    states: Vec<EngineState>,
    /// Its state traces, where it has no states.
    traces: Vec<TraceText>,
}

#[derive(Serialize, ToSchema)]
struct TraceText {
    name: String,
    /// A JSON record on each line, up to 4 MiB.
    text: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Insides {
    old: Inside,
    new: Inside,
}

/// The states of a case's engine, and of its baseline's.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/states", tag = "cases", params(("run" = u32, Path), CaseQuery, Versus),
    responses((status = 200, description = "All that the lab has.", body = Insides)))]
pub(super) async fn get_states(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
) -> Result<Json<Insides>, Problem> {
    site.lab(move |lab| {
        let sides = Sides::load(lab, run, versus, &which.key())?;
        let inside = |side: usize| {
            let mut inside = Inside::default();
            let Some(((run, attempt), output)) =
                sides.sources[side].zip([&sides.old, &sides.new][side].as_ref())
            else {
                return Ok::<_, Problem>(inside);
            };
            inside.states = lab.inspection().states(run, &which.key(), Some(attempt))?;
            for trace in output
                .recording()
                .state
                .iter()
                .filter(|_| inside.states.iter().all(|it| it.problem.is_some()))
            {
                let mut text = lab.blobs().text(trace.kept)?;
                text.truncate(text.floor_char_boundary(MAX_TRACE_BYTES));
                inside.traces.push(TraceText {
                    name: trace.name.clone(),
                    text,
                });
            }
            Ok(inside)
        };
        Ok(Json(Insides {
            old: inside(0)?,
            new: inside(1)?,
        }))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct WhichMovie {
    /// The name of another movie of the game.
    movie: Option<String>,
}

/// The score, cast and scripts of a case's movie. It is for those who may fetch the game.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/movie", tag = "cases", security(("token" = [])),
    params(("run" = u32, Path), CaseQuery, WhichMovie),
    responses((status = 200, description = "Its `name`, `frames`, `labels`, `spans`, `members` and `script`.", body = Object)))]
pub(super) async fn get_movie(
    State(site): State<Site>,
    _: Allowed<can::SeeGames>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(WhichMovie { movie }): Params<WhichMovie>,
) -> Result<Json<Value>, Problem> {
    let movies = site
        .settings()
        .movies
        .clone()
        .ok_or_else(|| Problem::not_found("this server reads no movies"))?;
    site.lab(move |lab| {
        movies
            .outline(lab, (run, &which.key()), movie.as_deref())
            .map(Json)
            .map_err(Problem::not_found)
    })
    .await
}
