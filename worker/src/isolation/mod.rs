//! Keeps a case from the user's game files and from other cases.

mod copy;
mod games;
mod links;
mod meter;
mod scratch;
mod view;

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use copy::WorkingCopy;
pub(crate) use games::Games;
pub(crate) use meter::DiskUsage;
pub(crate) use scratch::Scratch;
use scratch::remove;
pub(crate) use view::Needs;

use crate::error::{Context, WorkError};
use crate::supervisor::Overlay;
use crate::{Sandbox, lock};

/// How a case gets a game folder of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Isolation {
    /// An overlay where the system allows it, and otherwise a working copy.
    #[default]
    Auto,
    /// An overlay in namespaces of the case's own, or an error.
    Overlay,
    /// A working copy for each job, restored after each case.
    Copy,
}

/// A word that names no [`Isolation`].
#[derive(Debug, thiserror::Error)]
#[error("it must be auto, overlay or copy")]
pub struct UnknownIsolation;

impl FromStr for Isolation {
    type Err = UnknownIsolation;

    fn from_str(word: &str) -> Result<Self, UnknownIsolation> {
        match word {
            "auto" => Ok(Self::Auto),
            "overlay" => Ok(Self::Overlay),
            "copy" => Ok(Self::Copy),
            _ => Err(UnknownIsolation),
        }
    }
}

/// A game's folder, with what its cases share.
pub(crate) struct Game {
    pub folder: PathBuf,
    /// Where the layer that stands in for its links goes.
    layer: PathBuf,
    /// Whether it needs that layer, once that is known.
    has_layer: Mutex<Option<bool>>,
    is_copied: AtomicBool,
}

impl Game {
    pub fn new(folder: PathBuf, layer: PathBuf, isolation: Isolation) -> Self {
        Self {
            folder,
            layer,
            has_layer: Mutex::new(None),
            is_copied: AtomicBool::new(isolation == Isolation::Copy),
        }
    }

    pub fn is_copied(&self) -> bool {
        self.is_copied.load(Relaxed)
    }

    /// Gives up on overlays for this folder.
    pub fn fall_back(&self, reason: &str) {
        if !self.is_copied.swap(true, Relaxed) {
            tracing::info!(
                "no overlay for {:?} ({reason}); using working copies",
                self.folder
            );
        }
    }

    /// Frees the disk that its layer takes. It is made again if need be.
    pub fn release(&self) {
        let mut has_layer = lock(&self.has_layer);
        if has_layer.take().is_some() {
            let _ = remove(&self.layer);
        }
    }

    fn layers(&self) -> std::io::Result<Vec<&Path>> {
        let mut known = lock(&self.has_layer);
        let has_layer = match *known {
            Some(has_layer) => has_layer,
            None => *known.insert(links::make_layer(&self.folder, &self.layer)?),
        };
        Ok(has_layer
            .then_some(&*self.layer)
            .into_iter()
            .chain([&*self.folder])
            .collect())
    }
}

/// The folder in which one job plays its cases, one after another.
pub(crate) struct Slot {
    pub folder: PathBuf,
    /// How much its case had written when the scratch disk was full.
    pub written: Cell<u64>,
    copy: Option<WorkingCopy>,
}

/// A slot that is ready for a case.
pub(crate) struct PreparedSlot {
    /// Where the lab finds what the engine writes in its game folder.
    pub written: PathBuf,
    pub overlay: Option<Overlay>,
}

impl Slot {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            written: Cell::new(0),
            copy: None,
        }
    }

    /// Where the engine finds the game.
    pub fn game(&self) -> PathBuf {
        self.folder.join(Overlay::GAME)
    }

    /// The game of which it has a working copy.
    pub fn copied_game(&self) -> Option<&Path> {
        self.copy.as_ref().map(WorkingCopy::original)
    }

    /// Clears away the last case, and sets up an overlay. The inner error says why this
    /// game can have none.
    pub fn with_overlay(
        &mut self,
        game: &Game,
        sandbox: &Sandbox,
        needs: &Needs<'_>,
    ) -> Result<Result<PreparedSlot, String>, WorkError> {
        self.empty()?;
        for name in [Overlay::GAME, Overlay::UPPER, Overlay::WORK] {
            fs::create_dir(self.folder.join(name)).writing(&self.folder)?;
        }
        let layers = game
            .layers()
            .map_err(|error| format!("copying linked files: {error}"));
        let (view, strict) = view::view(sandbox, needs);
        Ok(layers.map(|layers| PreparedSlot {
            written: self.folder.join(Overlay::UPPER),
            overlay: Some(Overlay {
                layers: layers.into_iter().map(Into::into).collect(),
                slot: self.folder.clone().into(),
                view: view
                    .into_iter()
                    .map(|(path, how)| (path.into(), how))
                    .collect(),
                engine: needs.engine.into(),
                strict,
            }),
        }))
    }

    /// Clears away the last case, and makes or restores the working copy. It leaves out the entries
    /// of the top folder that `is_left_out` picks.
    pub fn with_copy(
        &mut self,
        game: &Game,
        is_left_out: impl Fn(&str) -> bool,
    ) -> Result<PreparedSlot, WorkError> {
        self.copy.take_if(|copy| copy.original() != game.folder);
        self.clear()?;
        let written = self.game();
        let copying = |source| WorkError::Copy {
            folder: game.folder.clone(),
            source,
        };
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => WorkingCopy::of(&game.folder).map_err(copying)?,
        };
        self.copy
            .insert(copy)
            .restore(&written, is_left_out)
            .map_err(copying)?;
        Ok(PreparedSlot {
            written,
            overlay: None,
        })
    }

    pub fn empty(&mut self) -> Result<(), WorkError> {
        self.copy = None;
        self.clear()
    }

    /// Leaves nothing but the working copy.
    fn clear(&self) -> Result<(), WorkError> {
        scratch::open_folder(&self.folder).writing(&self.folder)?;
        for entry in fs::read_dir(&self.folder).writing(&self.folder)? {
            let path = entry.writing(&self.folder)?.path();
            if self.copy.is_none() || path != self.game() {
                remove(&path).writing(&path)?;
            }
        }
        Ok(())
    }
}
