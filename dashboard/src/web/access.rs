//! Who is asking, and what each role may do.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use framelab_history::tokens::Role;
use serde::Serialize;

use super::Problem;

/// The holder of a valid token. It is in the request's extensions, if there is one.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Caller {
    pub name: String,
    pub role: Role,
}

/// Something that only some roles may do. An admin may do everything.
pub(crate) trait Permission {
    /// Completes "a token is needed to".
    const ACTION: &str;
    const ROLES: &[Role];

    fn admits(role: Role) -> bool {
        role == Role::Admin || Self::ROLES.contains(&role)
    }
}

/// The permissions.
pub(crate) mod can {
    use super::{Permission, Role};

    macro_rules! permissions {
        ($($name:ident $action:literal [$($role:ident),*];)+) => {$(
            #[doc = concat!("The permission to ", $action, ".")]
            pub(crate) struct $name;

            impl Permission for $name {
                const ACTION: &str = $action;
                const ROLES: &[Role] = &[$(Role::$role),*];
            }
        )+};
    }

    permissions! {
        Read "read this private lab" [Reviewer, Contributor, Ci];
        Review "review changes and draw masks" [Reviewer];
        SeeGames "see what a game holds" [Reviewer, Ci];
        Contribute "add to the catalogue" [Contributor, Reviewer];
        Plan "plan runs" [Ci];
        Build "push builds" [Builder, Ci];
        Work "run shards" [Worker, Ci];
        Administer "administer the lab" [];
    }
}

/// Proof that the caller has a permission. As an extractor it refuses everyone else, before
/// the body is read.
pub(crate) struct Allowed<P> {
    /// The token's name, under which the action is recorded.
    pub name: String,
    pub role: Role,
    permission: PhantomData<fn() -> P>,
}

impl<P: Permission> Allowed<P> {
    pub fn check(caller: Option<&Caller>) -> Result<Self, Problem> {
        let action = P::ACTION;
        let Caller { name, role } = caller.cloned().ok_or_else(|| {
            Problem::unauthorized(format!(
                "a token is needed to {action}: sign in, or send `Authorization: Bearer TOKEN`"
            ))
        })?;
        if !P::admits(role) {
            let roles: Vec<_> = P::ROLES.iter().chain([&Role::Admin]).collect();
            let roles: Vec<_> = roles.iter().map(|role| role.as_str()).collect();
            return Err(Problem::forbidden(format!(
                "the token {name:?} has the role {role}; to {action} it needs one of: {}",
                roles.join(", ")
            )));
        }
        Ok(Self {
            name,
            role,
            permission: PhantomData,
        })
    }
}

impl<P: Permission, S: Sync> FromRequestParts<S> for Allowed<P> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Self::check(parts.extensions.get())
    }
}
