//! The OpenAPI document, put together from each section's part.

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder, Server};

use crate::web::{ProblemBody, Site};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "framelab",
        description = "Runs, changes and reviews of a framelab test lab. Every write needs a \
                       bearer token, and on a private lab so does every read."
    ),
    components(schemas(ProblemBody))
)]
struct Header;

pub(crate) fn routes(site: &Site, parts: openapi::OpenApi) -> Router<Site> {
    let mut document = Header::openapi().merge_from(parts);
    document.servers = Some(vec![Server::new(site.settings().prefix.root())]);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);

    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let failure = ResponseBuilder::new()
        .description("The request failed, and `error` says why.")
        .content("application/json", problem)
        .build();
    for item in document.paths.paths.values_mut() {
        let operations = [
            &mut item.get,
            &mut item.post,
            &mut item.put,
            &mut item.delete,
        ];
        for operation in operations.into_iter().flatten() {
            let responses = &mut operation.responses.responses;
            responses.insert("default".to_owned(), failure.clone().into());
        }
    }

    let json = Bytes::from(serde_json::to_vec(&document).expect("its maps have string keys"));
    let answer = async move || ([(CONTENT_TYPE, "application/json")], json);
    Router::new().route("/api/v1/openapi.json", get(answer))
}
