//! From a template and its data to a page.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Html;
use serde::Serialize;
use serde_json::json;
use tera::{Context, Tera};

use super::{Allowed, Caller, Prefix, Problem, Site, can, files, filters};

/// Every template under `templates/`, known by its path there.
pub(crate) struct Templates(Tera);

impl Templates {
    pub fn load(prefix: &Prefix) -> Result<Self, tera::Error> {
        let mut tera = Tera::new();
        tera.autoescape_on([".html", ".svg"]);
        filters::register(&mut tera, prefix);
        tera.add_raw_templates(files::templates())?;
        Ok(Self(tera))
    }
}

/// What the layout needs to know of a request. Templates see it as `me`.
pub(crate) struct Page {
    site: Site,
    caller: Option<Caller>,
    path: String,
    /// With the query.
    address: String,
}

impl Page {
    /// Renders a template with the fields of `data` as its variables.
    pub fn render(&self, template: &str, data: &impl Serialize) -> Result<Html<String>, Problem> {
        self.try_render(template, data)
            .map(Html)
            .map_err(Problem::internal)
    }

    fn try_render(&self, template: &str, data: &impl Serialize) -> Result<String, tera::Error> {
        let caller = self.caller.as_ref();
        let settings = self.site.settings();
        let me = json!({
            "name": caller.map(|caller| &caller.name),
            "role": caller.map(|caller| caller.role),
            "can_read": !settings.private || Allowed::<can::Read>::check(caller).is_ok(),
            "can_review": Allowed::<can::Review>::check(caller).is_ok(),
            "can_see_games": Allowed::<can::SeeGames>::check(caller).is_ok(),
            "can_contribute": Allowed::<can::Contribute>::check(caller).is_ok(),
            "can_administer": Allowed::<can::Administer>::check(caller).is_ok(),
            "has_github": settings.github.is_some(),
            "path": self.path,
            "address": self.address,
        });
        let mut context = Context::from_serialize(data)?;
        context.insert("me", &me);
        match files::live_source() {
            Some(_) => Templates::load(&settings.prefix)?
                .0
                .render(template, &context),
            None => self.site.templates().0.render(template, &context),
        }
    }
}

impl FromRequestParts<Site> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Infallible> {
        let address = parts.uri.path_and_query();
        Ok(Self {
            site: site.clone(),
            caller: parts.extensions.get().cloned(),
            path: parts.uri.path().to_owned(),
            address: address.map_or("/", |address| address.as_str()).to_owned(),
        })
    }
}
