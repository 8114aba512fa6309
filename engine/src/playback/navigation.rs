//! `go`, `play` and markers.

use std::path::PathBuf;

use super::title::same_name;
use super::{Player, Playing, STAGE, Title};
use crate::limits;
use crate::lingo::{Args, Flow, Stop, Value, fail};

/// Where a `go` leads.
#[derive(Debug, Clone)]
pub struct Destination {
    /// A number, a label, `#loop`, `#next` or `#previous`; VOID for the first frame.
    frame: Value,
    /// The folder to look in, and the path that Lingo gave.
    movie: Option<(PathBuf, String)>,
}

impl Destination {
    pub fn frame(number: usize) -> Self {
        Self {
            frame: number.into(),
            movie: None,
        }
    }
}

impl Player<'_> {
    fn destination(&self, args: Args) -> Flow<Destination> {
        let movie = match args.get(1) {
            Value::Void => None,
            path => Some((
                self.movie().title.folder.clone(),
                path.words()?.into_owned(),
            )),
        };
        Ok(Destination {
            frame: args.get(0).clone(),
            movie,
        })
    }

    pub(super) fn go(&mut self, args: Args) -> Flow<()> {
        let destination = self.destination(args)?;
        if self.movie().inert {
            Ok(())
        } else if self.movie().deferring {
            self.movie_mut().pending = Some(destination);
            Ok(())
        } else {
            self.jump(destination)
        }
    }

    /// On the stage, the handler waits here until `play done`, and ends before the playhead goes back.
    pub(super) fn play(&mut self, args: Args) -> Flow<()> {
        let destination = self.destination(args)?;
        self.restart_timeout("timeoutPlay")?;
        let movie = self.movie();
        if movie.inert {
            return Ok(());
        }
        if movie.returns.len() == limits::CALL_DEPTH {
            return fail(format!(
                "over {} plays are waiting for play done",
                limits::CALL_DEPTH
            ));
        }
        // A frame's script would only play it again, so that comes back to the frame after.
        let frame =
            (movie.frame + usize::from(self.handling.frame_event)).min(movie.title.last_frame());
        let (from, loads) = (
            (movie.title.folder.clone(), movie.title.name.clone()),
            movie.loads,
        );
        let back = Destination {
            frame: frame.into(),
            movie: destination.movie.is_some().then(|| from.clone()),
        };
        self.movie_mut().returns.push(back);
        if self.current != STAGE {
            return self.jump(destination);
        }
        let deferring = std::mem::take(&mut self.movie_mut().deferring);
        let stop = self
            .jump(destination)
            .err()
            .unwrap_or_else(|| self.play_on());
        let movie = self.movie_mut();
        movie.deferring = deferring;
        let (Stop::PlayDone, Some(back)) = (&stop, movie.returns.pop()) else {
            return Err(stop);
        };
        movie.pending = Some(Destination {
            movie: (movie.loads != loads).then_some(from),
            ..back
        });
        Ok(())
    }

    pub(super) fn play_done(&mut self) -> Flow<()> {
        if self.movie().inert || self.movie().returns.is_empty() {
            return Ok(());
        }
        if self.current == STAGE {
            return Err(Stop::PlayDone);
        }
        let movie = self.movie_mut();
        movie.pending = movie.returns.pop();
        Ok(())
    }

    pub(super) fn jump(&mut self, destination: Destination) -> Flow<()> {
        let Some((folder, path)) = destination.movie else {
            let frame = self.frame_named(&destination.frame)?;
            return self.enter(frame, false);
        };
        self.leave_frame()?;
        let title = self.load(&folder, &path)?;
        self.stop_movie()?;
        let old = self.movie_mut();
        *old = Playing {
            placement: old.placement,
            entries: old.entries,
            loads: old.loads + 1,
            returns: std::mem::take(&mut old.returns),
            borrowed: old.borrowed,
            ..Playing::new(title, old.role)
        };
        let config = &self.movies[STAGE].title.config;
        (self.vm.platform, self.vm.version) = (config.platform, config.version);
        if self.current == STAGE {
            self.release_sounds();
        }
        self.start(&destination.frame)
    }

    pub(super) fn load(&mut self, folder: &std::path::Path, path: &str) -> Flow<Title> {
        self.vm.spend(1000)?;
        Title::locate(self.host, folder, path)
            .and_then(|file| Title::open(self.host, file, self.settings.source))
            .or_else(|error| fail(error.to_string()))
    }

    /// A number past either end of the score means that end.
    pub(super) fn frame_named(&self, frame: &Value) -> Flow<usize> {
        let number = match frame {
            Value::Void => 1,
            Value::Symbol(which) => match which.key() {
                "loop" => self.marker(0),
                "next" => self.marker(1),
                "previous" => self.marker(-1),
                _ => return frame.mismatch("a frame or a label"),
            },
            Value::Text(label) => match self.label(label) {
                Some(number) => number,
                None => {
                    return fail(format!(
                        "there is no frame with the label {}",
                        frame.brief()
                    ));
                }
            },
            _ => frame.int()?.max(1) as usize,
        };
        Ok(number.clamp(1, self.movie().title.last_frame()))
    }

    pub(super) fn label(&self, name: &str) -> Option<usize> {
        self.movie()
            .title
            .labels
            .iter()
            .find(|(_, label)| same_name(label, name))
            .map(|(frame, _)| *frame)
    }

    /// Marker 0 is the last one at or before the playhead. Before the first marker is frame 1.
    pub(super) fn marker(&self, offset: i32) -> usize {
        let (labels, frame) = (&self.movie().title.labels, self.movie().frame);
        let passed = labels.partition_point(|(marked, _)| *marked <= frame);
        let wanted = passed
            .saturating_add_signed(offset as isize)
            .min(labels.len());
        wanted.checked_sub(1).map_or(1, |index| labels[index].0)
    }
}
