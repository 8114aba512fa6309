//! What every page and API route shares: state, errors, access, links and templates.

mod access;
mod bodies;
pub(crate) mod cookie;
pub(crate) mod files;
pub(crate) mod filters;
mod gate;
pub(crate) mod links;
mod movies;
pub(crate) mod outside;
mod page;
mod prefix;
mod problem;
mod section;
mod site;
mod wording;

pub(crate) use access::{Allowed, Caller, can};
pub(crate) use bodies::{Bodies, STALL_TIMEOUT, TURN_TIMEOUT, limit_bodies};
pub(crate) use gate::{cross_site, identify, limit_readers, require_token};
pub use movies::Movies;
pub(crate) use page::{Page, Templates};
pub use prefix::{BadAddress, Origin, Prefix, PublicUrl};
pub(crate) use problem::{AskedFor, Problem, ProblemBody, present_problems};
pub(crate) use section::{Routes, Section};
pub use site::Settings;
pub(crate) use site::Site;
pub(crate) use wording::plain_words;
