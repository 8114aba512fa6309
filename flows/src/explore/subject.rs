//! A case under search, and what it starts from.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::Duration;

use framelab_detection::name;
use framelab_input::monkey;
use framelab_model::{BuildKind, Case, Driver, ExploredCase, Target};
use framelab_worker::playthrough::own_script;

use super::attempt::Input;
use super::files;
use super::search::Search;
use super::source::Source;
use crate::Result;

/// A case that is no playthrough is first watched for so long.
const FIRST_PLAY_MILLIS: u32 = 5000;
/// No larger file is read for its sprites.
const MAX_MOVIE_BYTES: u64 = 256 << 20;

pub(super) struct Explored {
    /// Its places in the targets and their cases.
    pub place: (usize, usize),
    pub report: ExploredCase,
    pub folder: PathBuf,
    pub search: Search,
    /// What is played before any input is made up: its own play, and the scripts of earlier searches.
    pub held: VecDeque<Input>,
    /// Whether its own play has ended.
    pub has_begun: bool,
    /// The errors of that play, which a run reports.
    pub usual_errors: HashSet<String>,
    /// Whether it has stood still for seconds and then gone on.
    pub is_slow: bool,
    pub spent: Duration,
    pub jobs: u32,
    /// The movie whose sprites are yet to be read.
    movie: Option<PathBuf>,
}

impl Explored {
    pub(super) fn all(source: &Source, out: &Path) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (target_place, target) in source.targets.iter().enumerate() {
            for (case_place, case) in target.cases.iter().enumerate() {
                let mut explored =
                    Self::new((target, case), source, files::folder_of(out, target, case))?;
                explored.place = (target_place, case_place);
                explored.search.moves.has_plain_keys =
                    source.build.build.kind == BuildKind::Builtin;
                all.push(explored);
            }
        }
        Ok(all)
    }

    fn new((target, case): (&Target, &Case), source: &Source, folder: PathBuf) -> Result<Self> {
        let (data, play) = (source.folders.get(&target.id), case.play.as_ref());
        let named = play.and_then(|play| play.input.as_ref()).and_then(|input| {
            let mut attachments = source.attachments.iter();
            attachments.find_map(|(digest, path)| (*digest == input.digest).then(|| path.clone()))
        });
        let path = named.or_else(|| Some(own_script(target, case, data?)?.1));
        let mut script = path
            .as_deref()
            .map(files::read)
            .transpose()?
            .unwrap_or_default();
        // Lines that count frames have no place among times.
        script.lines.retain(|line| line.when.millis().is_some());
        let (end, mut search) = (script.end(), Search::default());
        let millis = play.map_or(end.unwrap_or(0) + FIRST_PLAY_MILLIS, |play| play.millis);
        search.start_from(Vec::new(), 0);
        if let Some(end) = end {
            search.start_from(script.lines.clone(), end + 1);
        }
        let mut lines = script.lines;
        lines.extend(
            play.and_then(|it| it.monkey)
                .map_or(Vec::new(), |seed| monkey(seed, end, millis)),
        );
        let mut held = VecDeque::from(files::earlier(&folder)?);
        held.push_front(Input::new(lines, millis));

        let mut report = ExploredCase::default();
        (report.target, report.case) = (target.id.clone(), case.name.clone());
        report.name = name::display(&case.name);
        report.problem = data
            .is_none()
            .then(|| "the game's data is missing".to_owned());
        let movie = data.map(|data| data.join(case.file.as_ref().unwrap_or(&case.name)));
        Ok(Self {
            place: (0, 0),
            report,
            folder,
            search,
            held,
            has_begun: false,
            usual_errors: HashSet::new(),
            is_slow: false,
            spent: Duration::ZERO,
            jobs: 0,
            movie: movie.filter(|_| matches!(target.driver, Driver::Scummvm(_))),
        })
    }

    /// Reads the movie's sprites, once. A list can have thousands of movies that get no turn.
    pub(super) fn take_aim(&mut self) {
        let is_small = |path: &PathBuf| {
            path.metadata()
                .is_ok_and(|it| it.is_file() && it.len() <= MAX_MOVIE_BYTES)
        };
        if let Some(Ok(file)) = self.movie.take().filter(is_small).map(std::fs::read) {
            self.search.moves.aims = framelab_engine::clickable_areas(&file);
        }
    }

    /// Whether a job may take it now.
    pub(super) fn is_ready(&self) -> bool {
        self.report.problem.is_none() && (self.has_begun || self.jobs == 0)
    }

    /// The least goes first: time is shared out evenly, but less to those that have stopped giving.
    pub(super) fn turn(&self) -> Duration {
        (self.spent + Duration::from_secs(self.jobs.into())) * (1 + self.search.fruitless.min(100))
    }
}
