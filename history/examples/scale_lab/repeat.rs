//! A long history, made of copies of its first runs. Judging 10,000 runs would take two hours.

use rusqlite::Connection;

use crate::Result;
use crate::world::{ANCESTORS, PERIOD, commit, head};

/// No case comes to one output so often in a period.
const ROUNDS: u32 = 1000;

/// Copies the first [`PERIOD`] runs to the end of a lab that has `shift` runs.
pub fn append(db: &mut Connection, shift: u32) -> Result<()> {
    let db = db.transaction()?;
    let number = |sql: &str| db.query_row(sql, [], |row| row.get::<_, i64>(0));
    let changes = number("SELECT max(id) FROM changes")?;
    let last_change = number(&format!(
        "SELECT max(change_id) FROM verdicts INDEXED BY verdicts_with_change
         WHERE run_id <= {PERIOD} AND change_id IS NOT NULL"
    ))?;
    // The counts are copied too, which is quicker than counting.
    let sql = "SELECT sql FROM sqlite_schema WHERE name = 'count_inserted'";
    let trigger: String = db.query_row(sql, [], |row| row.get(0))?;
    db.execute_batch("DROP TRIGGER count_inserted")?;
    let copy = |table: &str, which: String, other: &[(&str, String)]| -> Result<()> {
        let mut query = db.prepare("SELECT name FROM pragma_table_info(?)")?;
        let mut values = Vec::new();
        for column in query.query_map([table], |row| row.get::<_, String>(0))? {
            let column = column?;
            let changed = other.iter().find(|(name, _)| *name == column);
            values.push(changed.map_or(column, |(_, value)| value.clone()));
        }
        let values = values.join(", ");
        let sql = format!("INSERT INTO {table} SELECT {values} FROM {table} WHERE {which}");
        Ok(db.execute_batch(&sql)?)
    };
    let later = |column: &'static str| (column, format!("{column} + {shift}"));
    let renumbered = |column: &'static str| (column, format!("{column} + {changes}"));
    let branch = format!("iif(off_main, branch || '-{shift}', branch)");
    let of_runs = format!("id <= {PERIOD}");
    copy("runs", of_runs, &[later("id"), ("branch", branch)])?;
    let chain = format!(
        "iif(chain IS NULL, NULL, (SELECT json_group_array(value + {shift}) FROM json_each(chain)))"
    );
    let moved = [
        later("run_id"),
        later("baseline"),
        later("frames_baseline"),
        renumbered("change_id"),
        ("chain", chain),
    ];
    for table in ["run_targets", "run_counts", "results", "verdicts"] {
        copy(table, format!("run_id <= {PERIOD}"), &moved)?;
    }
    let moved = [
        renumbered("id"),
        later("listed_run"),
        ("digest", "randomblob(32)".into()),
        ("round", format!("round + {}", shift / PERIOD * ROUNDS)),
    ];
    copy("changes", format!("id <= {last_change}"), &moved)?;
    let moved = [("id", "NULL".into()), renumbered("change_id")];
    copy("reviews", format!("change_id <= {last_change}"), &moved)?;
    db.execute_batch(&trigger)?;
    place(&db, shift)?;
    Ok(db.commit()?)
}

/// Gives each copied run a build, a commit and a full clone's ancestors.
fn place(db: &Connection, shift: u32) -> Result<()> {
    let mut add = db.prepare(
        "INSERT INTO commits (hash, first_listed_by) VALUES (?1, ?2) ON CONFLICT
         DO UPDATE SET first_listed_by = coalesce(first_listed_by, ?2) RETURNING id",
    )?;
    let mut id_of = |name: String, listed_by: Option<u32>| {
        add.query_row((commit(name), listed_by), |row| row.get::<_, u32>(0))
    };
    let (mut line, mut next) = (Vec::new(), head(shift + 1) - ANCESTORS);
    for run in shift + 1..=shift + PERIOD {
        for number in std::mem::replace(&mut next, head(run))..head(run) {
            line.push(id_of(number.to_string(), Some(run))?);
        }
        let nearest_first = line.iter().rev().take(ANCESTORS as usize);
        let list: Vec<u8> = nearest_first.flat_map(|id| id.to_le_bytes()).collect();
        db.execute("INSERT INTO run_ancestors VALUES (?, ?)", (run, list))?;
        let sql = "SELECT iif(off_main, branch || ' ', '') FROM runs WHERE id = ?";
        let branch: String = db.query_row(sql, [run], |row| row.get(0))?;
        let own = id_of(format!("{branch}{}", head(run)), None)?;
        db.execute_batch(&format!(
            "INSERT INTO builds (digest, exe, kind) SELECT randomblob(32), exe, kind FROM builds WHERE id = 1;
             UPDATE runs SET commit_id = {own}, build_id = last_insert_rowid() WHERE id = {run};
             INSERT INTO first_runs SELECT series, '', commit_id, id FROM runs WHERE id = {run} AND is_baseline"
        ))?;
    }
    Ok(())
}
