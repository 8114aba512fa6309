//! Targets and cases that were renamed. A row has its newest name, and answers to the others too,
//! since older runs and other branches still have them.

use std::collections::{HashMap, HashSet};

use framelab_detection::name::display;
use framelab_model::{CaseKey, Target};
use rusqlite::Connection;

use crate::Result;
use crate::cases::CaseRow;
use crate::sql::Db;

/// Whose names: the lab's targets, or the cases of one.
#[derive(Clone, Copy)]
enum Scope {
    Targets,
    Cases { target_id: i64 },
}

/// The id of each of a plan's targets, renamed as the plan says.
pub(crate) fn place_targets<'a>(
    db: &Connection,
    targets: impl Iterator<Item = &'a Target>,
) -> Result<Vec<i64>> {
    let wanted: Vec<_> = targets.map(|it| (&*it.id, &*it.was)).collect();
    Scope::Targets.place(db, &wanted)
}

/// The id of each of a target's cases, renamed as it says.
pub(crate) fn place_cases(db: &Connection, target_id: i64, target: &Target) -> Result<Vec<i64>> {
    let wanted: Vec<_> = target
        .cases
        .iter()
        .map(|it| (&*it.name, &*it.was))
        .collect();
    Scope::Cases { target_id }.place(db, &wanted)
}

/// A case's other names, newest first.
pub(crate) fn of_case(db: &Connection, case: &CaseRow) -> Result<Vec<String>> {
    let sql = "SELECT name FROM former_names WHERE (target_id, case_id) = (?, ?) ORDER BY id DESC";
    db.all(sql, (case.target_id, case.id), |row| row.get(0))
}

/// What a case was first called. Its changes are known by that, so a review outlasts a renaming.
pub(crate) fn first_key(db: &Connection, case: &CaseRow) -> Result<CaseKey> {
    let sql =
        "SELECT name FROM former_names WHERE target_id = ? AND case_id IS ? ORDER BY id LIMIT 1";
    let first = |case_id: Option<i64>, now: &String| -> Result<String> {
        let first = db.first(sql, (case.target_id, case_id), |row| row.get(0))?;
        Ok(first.unwrap_or_else(|| now.clone()))
    };
    Ok(CaseKey::new(
        first(None, &case.key.target)?,
        first(Some(case.id), &case.key.case)?,
    ))
}

impl Scope {
    fn place(self, db: &Connection, wanted: &[(&str, &[String])]) -> Result<Vec<i64>> {
        let (mut current, former) = (self.current(db)?, self.former(db)?);
        let listed: HashSet<&str> = wanted.iter().map(|(name, _)| *name).collect();
        for &(name, was) in wanted {
            let own = current.get(name).copied();
            let is_done = |old: &String| own.is_some_and(|id| former.contains(&(old.clone(), id)));
            let mut earlier = was
                .iter()
                .filter(|it| !listed.contains(&***it) && !is_done(it));
            let Some((old, id)) = earlier.find_map(|it| Some((it, current.remove(it)?))) else {
                continue;
            };
            if let Some(own) = own {
                self.rename(db, own, name, &format!("{name} (set aside, {own})"), true)?;
            }
            self.rename(db, id, old, name, false)?;
            current.insert(name.to_owned(), id);
        }
        let mut taken: HashSet<i64> = listed
            .iter()
            .filter_map(|it| current.get(*it).copied())
            .collect();
        let mut others: HashMap<&str, Vec<i64>> = HashMap::new();
        for (name, id) in &former {
            others.entry(name).or_default().push(*id);
        }
        let place = |&(name, _): &(&str, _)| {
            let renamed = || {
                others
                    .get(name)?
                    .iter()
                    .copied()
                    .filter(|id| !taken.contains(id))
                    .min()
            };
            match current.get(name).copied().or_else(renamed) {
                Some(id) => {
                    taken.insert(id);
                    Ok(id)
                }
                None => self.insert(db, name),
            }
        };
        wanted.iter().map(place).collect()
    }

    fn current(self, db: &Connection) -> Result<HashMap<String, i64>> {
        let rows: Vec<(String, i64)> = match self {
            Self::Targets => db.all("SELECT name, id FROM targets", [], |row| row.try_into())?,
            Self::Cases { target_id } => {
                let sql = "SELECT name, id FROM cases WHERE target_id = ?";
                db.all(sql, [target_id], |row| row.try_into())?
            }
        };
        Ok(rows.into_iter().collect())
    }

    fn former(self, db: &Connection) -> Result<HashSet<(String, i64)>> {
        let rows: Vec<(String, i64)> = match self {
            Self::Targets => {
                let sql = "SELECT name, target_id FROM former_names WHERE case_id IS NULL";
                db.all(sql, [], |row| row.try_into())?
            }
            Self::Cases { target_id } => {
                let sql = "SELECT name, case_id FROM former_names WHERE target_id = ? AND case_id NOT NULL";
                db.all(sql, [target_id], |row| row.try_into())?
            }
        };
        Ok(rows.into_iter().collect())
    }

    fn insert(self, db: &Connection, name: &str) -> Result<i64> {
        match self {
            Self::Targets => db.value("INSERT INTO targets (name) VALUES (?) RETURNING id", [name]),
            Self::Cases { target_id } => db.value(
                "INSERT INTO cases (target_id, name, display) VALUES (?, ?, ?) RETURNING id",
                (target_id, name, display(name)),
            ),
        }
    }

    fn rename(self, db: &Connection, id: i64, old: &str, new: &str, set_aside: bool) -> Result<()> {
        let (target_id, case_id) = match self {
            Self::Targets => {
                let sql = "UPDATE targets SET name = ?, set_aside = ? WHERE id = ?";
                db.run(sql, (new, set_aside, id))?;
                (id, None)
            }
            Self::Cases { target_id } => {
                let sql = "UPDATE cases SET name = ?, display = ?, set_aside = ? WHERE id = ?";
                db.run(sql, (new, display(new), set_aside, id))?;
                (target_id, Some(id))
            }
        };
        let sql = "INSERT INTO former_names (target_id, case_id, name) VALUES (?, ?, ?)";
        db.run(sql, (target_id, case_id, old)).map(drop)
    }
}
