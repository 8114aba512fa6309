//! Movies inside a movie: movie cast members and windows. Each has its own playhead, takes one step
//! for each frame of its host whatever its tempo, and shares the globals.

use super::{MovieId, OpenError, Player, Playing, Role, STAGE, Title};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::lingo::{Flow, Handle, Name, Value, fail};

#[derive(Debug)]
pub struct Window {
    name: Name,
    file: String,
    /// In screen coordinates; `None` takes the movie's own place.
    rect: Option<Rect>,
    visible: bool,
    movie: Option<MovieId>,
}

impl Player<'_> {
    pub(super) fn step_guests(&mut self) -> Flow<()> {
        for channel in 1..self.movie().channels.len() {
            self.step_member(channel)?;
        }
        if self.current == STAGE {
            self.step_windows()
        } else {
            Ok(())
        }
    }

    fn step_member(&mut self, channel: usize) -> Flow<()> {
        let wanted = self
            .linked_movie(channel)
            .map(|(file, role)| (file.to_owned(), role));
        let open = self.movie().channels[channel].guest.clone();
        if let Some((guest, file)) = open {
            if wanted
                .as_ref()
                .is_some_and(|wanted| wanted.0 == file && wanted.1 == self.movies[guest].role)
            {
                self.movies[guest].placement = self.rect_in(self.current, channel);
                return self.step_guest(guest);
            }
            self.movie_mut().channels[channel].guest = None;
            self.within(guest, Self::close)?;
        }
        let Some((file, role)) = wanted.filter(|_| self.movie().role != Role::Closed) else {
            return Ok(());
        };
        if self.hosts(self.current).count() > limits::SPRITE_NESTING {
            return fail(format!(
                "movie cast members are nested over {} deep",
                limits::SPRITE_NESTING
            ));
        }
        if matches!(
            Title::locate(self.host, &self.movie().title.folder, &file),
            Err(OpenError::Missing(_))
        ) {
            self.vm.spend(1000)?;
            return self.warn(format!(
                "the movie {} of sprite {channel} is not in the movie's folder",
                Value::from(file).brief()
            ));
        }
        let guest = self.admit(&file, role)?;
        self.movies[guest].placement = self.rect_in(self.current, channel);
        self.movie_mut().channels[channel].guest = Some((guest, file));
        self.within(guest, |player| player.start(&Value::Void))
    }

    pub(super) fn step_windows(&mut self) -> Flow<()> {
        let movies: Vec<_> = self
            .windows
            .iter()
            .filter_map(|window| window.movie)
            .collect();
        movies
            .into_iter()
            .try_for_each(|movie| self.step_guest(movie))
    }

    /// A guest whose own handler has moved its host is in the middle of a step already.
    fn step_guest(&mut self, guest: MovieId) -> Flow<()> {
        let movie = &self.movies[guest];
        if movie.borrowed > 0 || movie.role == Role::Closed {
            Ok(())
        } else {
            self.within(guest, Self::step)
        }
    }

    /// Loads a movie into a free slot.
    fn admit(&mut self, file: &str, role: Role) -> Flow<MovieId> {
        let free = self
            .movies
            .iter()
            .position(|movie| movie.role == Role::Closed && movie.borrowed == 0);
        let slot = free.unwrap_or(self.movies.len());
        if slot == limits::OPEN_MOVIES {
            return fail(format!(
                "over {} movies are open at once",
                limits::OPEN_MOVIES
            ));
        }
        let movie = Playing::new(self.load(&self.movie().title.folder.clone(), file)?, role);
        match self.movies.get_mut(slot) {
            Some(old) => *old = movie,
            None => self.movies.push(movie),
        }
        Ok(slot)
    }

    fn close(&mut self) -> Flow<()> {
        self.stop_movie()?;
        self.movie_mut().role = Role::Closed;
        Ok(())
    }

    /// Closes the movie cast members of the current movie, and theirs.
    pub(super) fn close_guests(&mut self) {
        let mut hosts = vec![self.current];
        while let Some(host) = hosts.pop() {
            let guests: Vec<_> = self.movies[host]
                .channels
                .iter_mut()
                .filter_map(|channel| channel.guest.take())
                .collect();
            for (guest, _) in guests {
                self.movies[guest].role = Role::Closed;
                hosts.push(guest);
            }
        }
    }

    /// A movie, and then those that it is a member of. Handlers and members are looked for in this order.
    pub(super) fn hosts(&self, movie: MovieId) -> impl Iterator<Item = MovieId> {
        std::iter::successors(Some(movie), |&movie| match self.movies[movie].role {
            Role::Member { host, .. } => Some(host),
            _ => None,
        })
    }

    /// From back to front.
    pub(super) fn visible_windows(&self) -> impl DoubleEndedIterator<Item = MovieId> {
        self.windows
            .iter()
            .filter(|window| window.visible)
            .filter_map(|window| window.movie)
    }

    pub(super) fn window_list(&self) -> Vec<Value> {
        self.windows
            .iter()
            .map(|window| Handle::Window(window.name.clone()).into())
            .collect()
    }

    /// The position of a window in the list. Naming one creates it.
    pub(super) fn window(&mut self, name: &Name) -> Flow<usize> {
        if let Some(index) = self.windows.iter().position(|window| window.name == *name) {
            return Ok(index);
        }
        if self.windows.len() == limits::OPEN_MOVIES {
            return fail(format!("there are over {} windows", limits::OPEN_MOVIES));
        }
        let file = name.written().into();
        self.windows.push(Window {
            name: name.clone(),
            file,
            rect: None,
            visible: false,
            movie: None,
        });
        Ok(self.windows.len() - 1)
    }

    /// The movie of the stage or of a window, which starts when it is first needed.
    pub(super) fn movie_of(&mut self, window: &Value) -> Flow<MovieId> {
        let index = match window {
            Value::Handle(Handle::Stage) => return Ok(STAGE),
            Value::Handle(Handle::Window(name)) => self.window(name)?,
            _ => return window.mismatch("a window"),
        };
        if let Some(movie) = self.windows[index].movie {
            return Ok(movie);
        }
        let movie = self.admit(&self.windows[index].file.clone(), Role::Window)?;
        self.windows[index].movie = Some(movie);
        self.place_window(index);
        self.within(movie, |player| player.start(&Value::Void))?;
        Ok(movie)
    }

    fn place_window(&mut self, index: usize) {
        let Window {
            rect,
            movie: Some(movie),
            ..
        } = self.windows[index]
        else {
            return;
        };
        let (rect, stage) = (
            rect.unwrap_or(self.movies[movie].title.config.stage),
            self.movies[STAGE].title.config.stage,
        );
        let corner = Point::new(rect.left - stage.left, rect.top - stage.top);
        self.movies[movie].placement = Rect::at(corner, rect.width(), rect.height());
    }

    /// `open`, `close`, `forget`, `moveToFront` and `moveToBack`.
    pub(super) fn command_window(&mut self, command: &str, window: &Value) -> Flow<()> {
        let Value::Handle(Handle::Window(name)) = window else {
            return window.mismatch("a window");
        };
        let index = self.window(name)?;
        match command {
            "close" => self.windows[index].visible = false,
            "forget" => {
                return self
                    .windows
                    .remove(index)
                    .movie
                    .map_or(Ok(()), |movie| self.within(movie, Self::close));
            }
            "movetoback" => self.windows[..=index].rotate_right(1),
            "movetofront" => self.windows[index..].rotate_left(1),
            _ => {
                self.windows[index].visible = true;
                self.windows[index..].rotate_left(1);
                self.movie_of(window)?;
            }
        }
        Ok(())
    }

    pub(super) fn window_property(&mut self, name: &Name, property: &str) -> Flow<Option<Value>> {
        let index = self.window(name)?;
        let window = &self.windows[index];
        let own = window
            .movie
            .map(|movie| self.movies[movie].title.config.stage);
        Ok(Some(match property {
            "name" => window.name.written().into(),
            "filename" => window.file.as_str().into(),
            "rect" => window.rect.or(own).unwrap_or_default().into(),
            "visible" => window.visible.into(),
            _ => return Ok(None),
        }))
    }

    /// Says whether there is such a property.
    pub(super) fn set_window_property(
        &mut self,
        name: &Name,
        property: &str,
        value: &Value,
    ) -> Flow<bool> {
        let index = self.window(name)?;
        match property {
            "filename" => {
                self.windows[index].file = value.words()?.into_owned();
                let visible = self.windows[index].visible;
                if let Some(movie) = self.windows[index].movie.take() {
                    self.within(movie, Self::close)?;
                }
                if visible {
                    self.movie_of(&Handle::Window(name.clone()).into())?;
                }
            }
            "rect" => {
                self.windows[index].rect = Some(value.rect()?);
                self.place_window(index);
            }
            "visible" => self.command_window(
                if value.truth()? { "open" } else { "close" },
                &Handle::Window(name.clone()).into(),
            )?,
            // A window is drawn without its frame.
            "title" | "titlevisible" | "windowtype" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}
