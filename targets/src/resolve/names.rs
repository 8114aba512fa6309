//! Which cases a target has.

use std::collections::{HashMap, HashSet};

use framelab_detection::name;
use framelab_model::Case;

use super::Resolver;
use crate::cases::{Contents, Selector, glob};
use crate::declared::Written;
use crate::mistake::{MistakeKind, did_you_mean};

/// ScummVM reads its start movie as `KEY=MOVIE@FRAME,…`.
const SEPARATORS: [char; 3] = [',', '=', '@'];

impl Resolver<'_> {
    /// In the order of the list, each once. Without the folder, a pattern stands in for its
    /// cases, so that the target is seen to be missing.
    pub(super) fn names(&mut self, contents: Option<&Contents>) -> Vec<String> {
        let declared = self.declared;
        let mut names = Vec::new();
        let mut listed = HashSet::new();
        let mistakes = self.mistakes.len();
        for written in &declared.cases {
            let text = written.value.text();
            let name = match (&written.value, contents) {
                (Selector::Pattern { .. }, Some(contents)) => {
                    names.extend(self.expand(written, contents));
                    continue;
                }
                (Selector::Pattern { .. }, None) if declared.target.data.digest.is_some() => {
                    let message =
                        format!("{text:?} cannot be matched, as the folder is not on this machine");
                    self.note(
                        MistakeKind::Invalid,
                        &written.span,
                        message,
                        "list the cases by name",
                    );
                    continue;
                }
                (Selector::Name(_), Some(contents)) if self.plays_movies() => {
                    contents.stored(text).unwrap_or(text)
                }
                _ => text,
            };
            if !listed.insert(name) {
                let message = format!("the case {text:?} is listed twice");
                self.note(
                    MistakeKind::DuplicateCase,
                    &written.span,
                    message,
                    "remove one; it runs once",
                );
            } else if let Some(contents) = contents.filter(|it| {
                let movie = self
                    .start_of(name, contents)
                    .map_or(name, |(movie, _)| movie);
                self.plays_movies() && !it.has_movie(movie) && !self.is_whole_game(name)
            }) {
                // Looking for a similar name costs a pass over the folder, so a long list goes without.
                let few = self.mistakes.len() < 100;
                let mend = did_you_mean(
                    name,
                    contents.entries().filter(|_| few),
                    "add the file, or remove the case",
                );
                let message = format!("the movie {text:?} is not in {:?}", declared.path.value);
                self.note(MistakeKind::MissingMovie, &written.span, message, mend);
            }
            names.push(name.to_owned());
        }
        let mut seen = HashSet::new();
        names.retain(|name| !self.is_excluded(name) && seen.insert(name.clone()));
        if declared.cases.is_empty() {
            self.note(
                MistakeKind::NoCases,
                &None,
                "it lists no movie".to_owned(),
                "list its movies, or remove it",
            );
        } else if let Some(exclude) = declared
            .exclude
            .first()
            .filter(|_| names.is_empty() && self.mistakes.len() == mistakes)
        {
            self.note(
                MistakeKind::EmptyPattern,
                &exclude.span,
                "`exclude` leaves it no case".to_owned(),
                "exclude less, or remove the target",
            );
        } else if names.is_empty() && contents.is_none() {
            names.push(declared.cases[0].value.text().to_owned());
        }
        names
    }

    fn is_excluded(&self, name: &str) -> bool {
        self.declared
            .exclude
            .iter()
            .any(|it| it.value.matches(name))
    }

    fn expand(&mut self, pattern: &Written<Selector>, contents: &Contents) -> Vec<String> {
        let text = pattern.value.text();
        let found = contents.matching(&pattern.value, self.plays_movies());
        if found.is_empty() {
            let first_match = |text: &str| {
                let glob = glob(text, true).ok()?;
                contents.entries().find(|entry| glob.is_match(entry))
            };
            let mend = match (first_match(text), first_match(&format!("**/{text}"))) {
                (Some(near), _) => format!(
                    "capitals matter, and hidden or support files do not count: the nearest is {near:?}"
                ),
                (None, Some(deeper)) => {
                    format!("* stays within a folder; start with **/ to find {deeper:?}")
                }
                (None, None) => {
                    "correct or remove it; in a plain name, put \\ before * ? [ {".to_owned()
                }
            };
            let message = format!("{text:?} matches nothing in {:?}", self.declared.path.value);
            self.note(MistakeKind::EmptyPattern, &pattern.span, message, mend);
        }
        if let Some(name) = found
            .iter()
            .find(|name| contents.is_garbled(name) && !self.is_excluded(name))
        {
            let message = format!("{text:?} matches {name:?}, whose name is not UTF-8");
            self.note(
                MistakeKind::Invalid,
                &pattern.span,
                message,
                "rename the file, or exclude it",
            );
        }
        found.into_iter().map(str::to_owned).collect()
    }

    /// ScummVM would split the name of a movie at a separator, and might play another. It decodes
    /// punycode only afterwards, so it is given that.
    pub(super) fn keep_whole(&mut self, case: &mut Case) {
        let movie = case.file.as_ref().unwrap_or(&case.name);
        let Some(separator) = movie.chars().find(|it| SEPARATORS.contains(it)) else {
            return;
        };
        if !self.plays_movies() {
            return;
        }
        let spelt = name::encode_hiding(movie, &SEPARATORS);
        let message = format!("ScummVM splits the name {movie:?} at {separator:?}");
        let mend =
            format!("rename the file, or list the case as {spelt:?}; a run passes that name");
        self.note(
            MistakeKind::MissingMovie,
            &self.declared.path.span,
            message,
            mend,
        );
        case.file = Some(spelt);
    }

    /// Each name, former ones included, stands for one history.
    pub(super) fn check_former_names(&mut self, cases: &[Case]) {
        let mut owners: HashMap<_, _> = cases.iter().map(|it| (&it.name, &it.name)).collect();
        for case in cases {
            for former in &case.was {
                if let Some(owner) = owners.insert(former, &case.name) {
                    let mut rules = self.declared.rules.iter();
                    let rule = rules.find(|(_, rule)| rule.was.contains(former));
                    let message =
                        format!("`was` names {former:?}, which stands for the case {owner:?}");
                    let span = rule.and_then(|(name, _)| name.span.clone());
                    self.note(
                        MistakeKind::Invalid,
                        &span,
                        message,
                        "a history can go to one case only",
                    );
                }
            }
        }
    }

    /// Settings for a case that is not there are a typo, and would be lost in silence.
    pub(super) fn check_rules(&mut self, names: &[String]) {
        for (selector, _) in &self.declared.rules {
            if !names.iter().any(|name| selector.value.matches(name)) {
                let text = selector.value.text();
                let mend = did_you_mean(
                    text,
                    names.iter().map(String::as_str),
                    "add it to `cases`, or remove these settings",
                );
                let message =
                    format!("these settings are for {text:?}, which is not among its cases");
                self.note(MistakeKind::EmptyPattern, &selector.span, message, mend);
            }
        }
    }
}
