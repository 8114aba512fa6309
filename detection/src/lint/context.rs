//! What the rules need to know of the other entries. Engines are kept apart.

use std::collections::{HashMap, HashSet};

use crate::{Entry, EntryFile};

pub(super) struct Context<'a> {
    pub entries: Vec<&'a Entry>,
    /// For each entry, the first one that the detector cannot tell from it.
    pub first_alike: Vec<usize>,
    uses: HashMap<(&'a str, &'a str), Uses<'a>>,
}

/// Where one hash is used.
#[derive(Default)]
pub(super) struct Uses<'a> {
    pub games: HashSet<&'a str>,
    /// The entries that take it for the head of a file larger than what is hashed.
    pub heads: Vec<usize>,
    /// Likewise, for the tail.
    pub tails: Vec<usize>,
}

impl<'a> Context<'a> {
    pub fn new(entries: Vec<&'a Entry>) -> Self {
        let mut uses: HashMap<_, Uses<'_>> = HashMap::new();
        let mut firsts = HashMap::new();
        let mut first_alike = Vec::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            first_alike.push(
                *firsts
                    .entry((&entry.engine, entry.identity()))
                    .or_insert(index),
            );
            for file in &entry.files {
                let Some(md5) = &file.md5 else { continue };
                let uses = uses
                    .entry((entry.engine.as_str(), md5.as_str()))
                    .or_default();
                uses.games.insert(&entry.game_id);
                match (is_large(file), file.prefix.is_tail()) {
                    (true, false) => uses.heads.push(index),
                    (true, true) => uses.tails.push(index),
                    (false, _) => {}
                }
            }
        }
        Self {
            entries,
            first_alike,
            uses,
        }
    }

    pub fn uses(&self, entry: &'a Entry, file: &'a EntryFile) -> Option<&Uses<'a>> {
        self.uses
            .get(&(entry.engine.as_str(), file.md5.as_deref()?))
    }
}

/// Whether the file's head and tail are different bytes.
pub(super) fn is_large(file: &EntryFile) -> bool {
    file.bytes > 0 && file.size.is_some_and(|size| size > file.bytes)
}
