//! A playthrough's pictures, as they come: which stored picture stands for each, and the packed
//! files of those that the lab lacks.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use framelab_frames::{Picture, pack};
use framelab_input::parse_time;
use framelab_model::{Blob, Digest, Frame, Moment, Size, Threshold};
use xxhash_rust::xxh3::xxh3_128;

use crate::attempt::Task;
use crate::collect::{Similarity, similarity};
use crate::driver::Found;
use crate::error::{Context, WorkError};
use crate::store::Store;

/// Every so many packed pictures, one rests on no other, so that any is quick to read.
const MAX_DEPTH: u32 = 32;
/// After so many pictures in a row that are unlike the baseline's, only one in so many is compared.
/// The rest are stored, which is always safe.
const MAX_UNLIKE: u32 = 16;

/// The packed pictures that the lab lacks, each after its base.
pub(crate) struct Spool {
    file: File,
    folder: PathBuf,
    length: u64,
    places: HashMap<Digest, Range<u64>>,
    pub order: Vec<Digest>,
}

impl Spool {
    pub fn read(&self, picture: Digest) -> Option<Result<Vec<u8>, WorkError>> {
        let place = self.places.get(&picture)?;
        let mut bytes = vec![0; (place.end - place.start) as usize];
        let read = self.file.read_exact_at(&mut bytes, place.start);
        Some(read.writing(&self.folder).map(|()| bytes))
    }

    fn add(&mut self, picture: Digest, packed: &[u8]) -> Result<(), WorkError> {
        self.file.write_all(packed).writing(&self.folder)?;
        let start = self.length;
        self.length += packed.len() as u64;
        self.places.insert(picture, start..self.length);
        self.order.push(picture);
        Ok(())
    }
}

#[derive(Clone)]
struct Held {
    picture: Picture,
    digest: Digest,
}

pub(super) struct Pictures<'a> {
    store: &'a Store,
    threshold: &'a Threshold,
    baseline: Vec<(Moment, Digest)>,
    /// Those that the lab holds.
    known: HashSet<Digest>,
    /// By a hash that is ten times as quick. Animations go round, so most pictures come again.
    digests: HashMap<(Size, u128), Digest>,
    /// What is on the screen, and since when. What stands for it depends on how long it stays.
    shown: Option<(Held, Moment)>,
    /// The last picture that is stored as it was drawn, and how many it rests on.
    base: Option<(Held, u32)>,
    /// The baseline's picture that was last fetched.
    fetched: Option<Held>,
    unlike: u32,
    /// The times that reference pictures ask for.
    wanted: Vec<(&'a str, u32)>,
    wants_last: bool,
    /// Whether the play is to be handed in.
    is_stored: bool,
    pub frames: Vec<Frame>,
    pub sizes: Vec<(u32, Size)>,
    /// The least that it took for a picture to pass for the baseline's.
    pub least_similar: Option<Similarity>,
    pub for_references: Vec<Found>,
    pub spool: Spool,
}

impl<'a> Pictures<'a> {
    pub fn new(task: &Task<'a>, store: &'a Store, folder: PathBuf) -> Result<Self, WorkError> {
        let (case, assignment) = (task.player.case, task.assignment);
        let timed = |frame: &Frame| Some((Moment::of_name(&frame.name)?, frame.kept));
        let mut baseline: Vec<_> = assignment.frames.iter().filter_map(timed).collect();
        baseline.sort_by_key(|(at, _)| *at);
        let mut known: HashSet<Digest> = baseline.iter().map(|(_, kept)| *kept).collect();
        for lost in store.missing(known.iter().copied().map(Blob::picture).collect())? {
            known.remove(&lost.digest);
        }
        let named = case.references.iter().filter_map(|it| it.frame.as_deref());
        Ok(Self {
            store,
            threshold: &assignment.threshold,
            baseline,
            known,
            digests: HashMap::new(),
            shown: None,
            base: None,
            fetched: None,
            unlike: 0,
            wanted: named
                .filter_map(|name| Some((name, parse_time(name)?)))
                .collect(),
            wants_last: case.references.iter().any(|it| it.frame.is_none()),
            is_stored: task.trial.is_none() && task.turn.is_none() && !task.traces_crash,
            frames: Vec::new(),
            sizes: Vec::new(),
            least_similar: None,
            for_references: Vec::new(),
            spool: Spool {
                file: tempfile::tempfile_in(&folder).writing(&folder)?,
                folder,
                length: 0,
                places: HashMap::new(),
                order: Vec::new(),
            },
        })
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_none()
    }

    pub fn bytes(&self) -> u64 {
        self.spool.length
    }

    /// A repeat of the picture before is folded.
    pub fn add(&mut self, millis: u32, picture: &Picture) -> Result<(), WorkError> {
        let quick = (picture.size(), xxh3_128(picture.pixels().as_flattened()));
        let digest = *self
            .digests
            .entry(quick)
            .or_insert_with(|| picture.digest());
        let mut at = Moment::at(millis);
        if let Some((shown, since)) = &self.shown {
            if shown.digest == digest {
                return Ok(());
            }
            if at <= *since {
                at = *since;
                at.turn += 1;
            }
        }
        if self
            .sizes
            .last()
            .is_none_or(|(_, size)| *size != picture.size())
        {
            self.sizes.push((millis, picture.size()));
        }
        match self.shown.replace((
            Held {
                picture: picture.clone(),
                digest,
            },
            at,
        )) {
            Some((shown, since)) => self.keep(shown, since..at),
            None => Ok(()),
        }
    }

    pub fn finish(&mut self, millis: u32) -> Result<(), WorkError> {
        let Some((shown, since)) = self.shown.take() else {
            return Ok(());
        };
        let last = self.wants_last.then(|| shown.picture.clone());
        let mut end = Moment::at(millis.max(since.millis));
        end.turn = u32::MAX;
        self.keep(shown, since..end)?;
        last.map_or(Ok(()), |picture| self.save(since.to_string(), &picture))
    }

    fn save(&mut self, name: String, picture: &Picture) -> Result<(), WorkError> {
        let path = self
            .spool
            .folder
            .join(format!("picture-{}.png", self.for_references.len()));
        // The engine could have left a link under that name.
        let _ = fs::remove_file(&path);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(&picture.to_png()))
            .writing(&path)?;
        self.for_references.push(Found {
            name,
            path,
            line: None,
        });
        Ok(())
    }

    fn keep(&mut self, shown: Held, time: Range<Moment>) -> Result<(), WorkError> {
        for (name, millis) in self.wanted.clone() {
            // It is the last picture of that millisecond.
            let mut wanted = Moment::at(millis);
            wanted.turn = u32::MAX - 1;
            if time.contains(&wanted) {
                self.save(name.to_owned(), &shown.picture)?;
            }
        }
        let (seen, kept) = (
            shown.digest,
            self.stand_in(&shown, &time)?.unwrap_or(shown.digest),
        );
        self.frames.push(Frame {
            name: time.start.to_string(),
            seen,
            kept,
            line: None,
        });
        if kept != seen || !self.is_stored {
            return Ok(());
        }
        let base = self.base.take().filter(|(_, depth)| *depth < MAX_DEPTH);
        let mut depth = base.as_ref().map_or(0, |(_, depth)| *depth);
        if self.known.insert(seen) {
            let base = base.as_ref().map(|(base, _)| (&base.picture, base.digest));
            self.spool.add(seen, &pack(&shown.picture, seen, base))?;
            depth += 1;
        }
        self.base = Some((shown, depth));
        Ok(())
    }

    /// The baseline's picture, if it is shown all that time and this one is within the threshold.
    fn stand_in(
        &mut self,
        shown: &Held,
        time: &Range<Moment>,
    ) -> Result<Option<Digest>, WorkError> {
        let next = self.baseline.partition_point(|(at, _)| *at <= time.start);
        let mut rest = self.baseline[next..]
            .iter()
            .take_while(|(at, _)| *at < time.end);
        let old = next.checked_sub(1).map(|place| self.baseline[place].1);
        let Some(old) = old.filter(|old| self.known.contains(old) && rest.all(|(_, it)| it == old))
        else {
            return Ok(None);
        };
        if old == shown.digest {
            self.unlike = 0;
            return Ok(None);
        }
        let found = match self.threshold.during(time.start.millis..time.end.millis) {
            None => Similarity::EqualOutsideMasks,
            Some(_) if self.unlike >= MAX_UNLIKE && !self.unlike.is_multiple_of(MAX_UNLIKE) => {
                Similarity::Unlike
            }
            Some(threshold) => {
                if self.fetched.as_ref().is_none_or(|it| it.digest != old) {
                    let file = self.store.read_once(Blob::picture(old))?;
                    let picture = file.and_then(|file| Picture::decode(&file).ok());
                    self.fetched = picture.map(|picture| Held {
                        picture,
                        digest: old,
                    });
                }
                let compare = |old: &Held| similarity(&old.picture, &shown.picture, &threshold);
                self.fetched.as_ref().map_or(Similarity::Unlike, compare)
            }
        };
        if found == Similarity::Unlike {
            self.unlike += 1;
            return Ok(None);
        }
        self.unlike = 0;
        self.least_similar = Some(self.least_similar.map_or(found, |least| least.min(found)));
        Ok(Some(old))
    }
}
