//! The named tokens that people and machines sign in with. Only their digests are stored.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use framelab_model::{Digest, Time};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::error::check_length;
use crate::sql::{Columns, Db};
use crate::{Error, Result};

/// The tokens that people and machines sign in with. [`Lab::access`](crate::Lab::access) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Tokens<'a> {
    pub(crate) lab: &'a crate::Lab,
}

/// Starts every secret, so that one is known for what it is when it turns up in a log.
const SECRET_PREFIX: &str = "flab_";
const MAX_NAME_LENGTH: usize = 100;
/// A worker's token is looked up again after this long. Revoking one takes as long, so that it is
/// refused everywhere by the time that returns.
const WORKER_REMEMBERED: Duration = Duration::from_millis(250);

/// Workers' tokens by the digests of their secrets, each with a time at which it held.
pub(crate) type Remembered = Cache<Digest, (Token, Instant), 1024>;

/// What a token's holder is there to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Decides on changes and draws masks.
    Reviewer,
    /// Adds to the detection catalogue.
    Contributor,
    /// Plans runs, and may do all that a builder and a worker do.
    Ci,
    /// Pushes builds.
    Builder,
    /// Runs shards.
    Worker,
    Admin,
}

impl Role {
    const ALL: [Self; 6] = [
        Self::Reviewer,
        Self::Contributor,
        Self::Ci,
        Self::Builder,
        Self::Worker,
        Self::Admin,
    ];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Reviewer => "reviewer",
            Self::Contributor => "contributor",
            Self::Ci => "ci",
            Self::Builder => "builder",
            Self::Worker => "worker",
            Self::Admin => "admin",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|role| role.as_str() == word);
        found.ok_or_else(|| {
            let roles = Self::ALL.map(Self::as_str).join(", ");
            Error::Invalid(format!("a role is one of: {roles}"))
        })
    }
}

/// A token, without its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Token {
    pub name: String,
    pub role: Role,
    pub created: Time,
    pub revoked: Option<Time>,
}

const SELECT: &str = "SELECT name, role, created, revoked FROM tokens";

fn read(row: &Row<'_>) -> rusqlite::Result<Token> {
    Ok(Token {
        name: row.get(0)?,
        role: row.word(1)?,
        created: Time(row.get(2)?),
        revoked: row.get::<_, Option<i64>>(3)?.map(Time),
    })
}

fn is_in_use(db: &Connection, name: &str) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM tokens WHERE name = ? AND revoked IS NULL)";
    db.value(sql, [name])
}

pub(crate) fn random(lab: &crate::Lab) -> Result<Digest> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)
        .map_err(|error| Error::io(lab.dir())(std::io::Error::other(error.to_string())))?;
    Ok(Digest::from_bytes(random))
}

impl Tokens<'_> {
    /// Makes a token, and gives its secret. The name of a revoked token may be used again.
    pub fn create_token(&self, name: &str, role: Role) -> Result<String> {
        check_length("a token's name", name, MAX_NAME_LENGTH)?;
        if name.is_empty() || name != name.trim() || name.contains(char::is_control) {
            return Err(Error::Invalid(format!(
                "{name:?} cannot name a token: give some text, with no control character in it \
                 and no blank at either end"
            )));
        }
        self.lab.write_durably(|db| {
            if is_in_use(db, name)? {
                return Err(Error::Invalid(format!(
                    "a token named {name:?} is in use: revoke it first, or choose another name"
                )));
            }
            self.insert_token(db, name, role)
        })
    }

    /// Makes an admin's token and gives its secret, if the lab has never had one.
    pub fn create_first_admin(&self) -> Result<Option<String>> {
        if self.lab.is_read_only() {
            return Ok(None);
        }
        self.lab.write_durably(|db| {
            if db.value(
                "SELECT EXISTS (SELECT 1 FROM tokens WHERE role = 'admin')",
                [],
            )? {
                return Ok(None);
            }
            let mut name = "admin".to_owned();
            for number in 2.. {
                if !is_in_use(db, &name)? {
                    break;
                }
                name = format!("admin-{number}");
            }
            self.insert_token(db, &name, Role::Admin).map(Some)
        })
    }

    fn insert_token(&self, db: &Connection, name: &str, role: Role) -> Result<String> {
        let secret = format!("{SECRET_PREFIX}{}", random(self.lab)?);
        db.run(
            "INSERT INTO tokens (name, role, digest, created) VALUES (?, ?, ?, ?)",
            (
                name,
                role.as_str(),
                Digest::of(&secret).as_bytes(),
                Time::now().0,
            ),
        )?;
        Ok(secret)
    }

    /// Gives a secret that works as a token for a while, for someone whom another service vouches for.
    pub fn sign_in(&self, name: &str, role: Role, lifetime: Duration) -> Result<String> {
        let (secret, now) = (
            format!("{SECRET_PREFIX}{}", random(self.lab)?),
            Time::now().0,
        );
        let expires = now.saturating_add_unsigned(lifetime.as_secs());
        self.lab.write(|db| {
            db.run("DELETE FROM sign_ins WHERE expires <= ?", [now])?;
            let digest = Digest::of(&secret);
            let row = (digest.as_bytes(), name, role.as_str(), now, expires);
            db.run("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?)", row)
        })?;
        Ok(secret)
    }

    /// Ends such a sign-in. A token is left as it is.
    pub fn sign_out(&self, secret: &str) -> Result<()> {
        let sql = "DELETE FROM sign_ins WHERE digest = ?";
        self.lab
            .write(|db| db.run(sql, [Digest::of(secret).as_bytes()]).map(drop))
    }

    /// The token that a secret belongs to, unless it has been revoked or has expired.
    pub fn token_for(&self, secret: &str) -> Result<Option<Token>> {
        let sql = format!(
            "{SELECT} WHERE digest = ?1 AND revoked IS NULL
             UNION ALL SELECT name, role, created, NULL FROM sign_ins WHERE digest = ?1 AND expires > ?2"
        );
        let (digest, asked) = (Digest::of(secret), Instant::now());
        let token =
            (self.lab).read(|db| db.first(&sql, (digest.as_bytes(), Time::now().0), read))?;
        if let Some(token) = token.as_ref().filter(|it| it.role == Role::Worker) {
            self.lab.caches().tokens.put(digest, (token.clone(), asked));
        }
        Ok(token)
    }

    /// The same, if it is a worker's that was looked up a moment ago. It does not wait for the database.
    pub fn remembered_token(&self, secret: &str) -> Option<Token> {
        let (token, asked) = self.lab.caches().tokens.get(&Digest::of(secret))?;
        (asked.elapsed() < WORKER_REMEMBERED).then_some(token)
    }

    /// Every token there has been, oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.lab
            .read(|db| db.all(&format!("{SELECT} ORDER BY id"), [], read))
    }

    /// Revokes the token of that name or ends its sign-ins, and says whether there was one.
    pub fn revoke_token(&self, name: &str) -> Result<bool> {
        let sql = "UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL RETURNING role = 'worker'";
        let (ended, is_worker) = self.lab.write_durably(|db| {
            let ended = db.run("DELETE FROM sign_ins WHERE name = ?", [name])?;
            Ok((
                ended,
                db.first(sql, (Time::now().0, name), |row| row.get(0))?,
            ))
        })?;
        if is_worker == Some(true) {
            std::thread::sleep(WORKER_REMEMBERED);
        }
        Ok(ended > 0 || is_worker.is_some())
    }
}
