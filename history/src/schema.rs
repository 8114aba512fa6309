//! The database's format, and the way from each older one to it.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{HookError, M, Migrations};

use crate::database::Mode;
use crate::lab::{DATABASE, refuse_if_used};
use crate::{Error, Result, outputs};

/// The format that this version writes.
pub const FORMAT_VERSION: usize = 10;

/// A released step is never edited: a change of format is a new step at the end.
fn steps() -> [M<'static>; FORMAT_VERSION] {
    [
        M::up(concat!(
            "PRAGMA application_id = 1179402562;\n",
            include_str!("../migrations/1-runs.sql")
        )),
        M::up(include_str!("../migrations/2-dashboard.sql")),
        M::up(include_str!("../migrations/3-catalogue.sql")),
        M::up(include_str!("../migrations/4-fleet.sql")),
        M::up(include_str!("../migrations/5-import.sql")),
        M::up(include_str!("../migrations/6-diagnose.sql")),
        M::up_with_hook(include_str!("../migrations/7-recordings.sql"), |db| {
            outputs::split_all(db).map_err(|error| match error {
                Error::Sql(error) => HookError::RusqliteError(error),
                other => HookError::Hook(other.in_full()),
            })
        }),
        M::up(include_str!("../migrations/8-attachments.sql")),
        M::up(include_str!("../migrations/9-teams.sql")),
        M::up(include_str!("../migrations/10-sandboxes.sql")),
    ]
}

/// "FLAB", which the first step sets.
const APPLICATION_ID: i64 = 1_179_402_562;

/// Brings a database to the current format. One that is not ours, or is newer, is not written to.
pub(crate) fn migrate(db: &mut Connection, dir: &Path, mode: Mode) -> Result<()> {
    let header = db.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| <(i64, i64, i64)>::try_from(row),
    );
    match header {
        Ok((APPLICATION_ID, found, _)) if found > FORMAT_VERSION as i64 => Err(Error::TooNew {
            dir: dir.to_owned(),
            found,
            known: FORMAT_VERSION,
        }),
        Ok((APPLICATION_ID, found, _)) if found == FORMAT_VERSION as i64 => Ok(()),
        Ok((APPLICATION_ID, found, _)) if mode == Mode::ReadOnly => Err(Error::Invalid(format!(
            "the lab in {} has format {found}, and must be written to once to be read: copy it to a writable folder",
            dir.display()
        ))),
        Ok((id @ APPLICATION_ID, ..) | (id @ 0, 0, 0)) => {
            if id == 0 {
                refuse_if_used(dir)?;
            }
            // Set before the first table, so that `gc` can give space back without a second copy.
            db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")?;
            Ok(Migrations::from_slice(&steps()).to_latest(db)?)
        }
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(error.into())
        }
        _ => Err(Error::NotALab(dir.join(DATABASE))),
    }
}
