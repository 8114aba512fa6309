//! The player, through its public interface, on movies that the compiler makes and on real ones.

mod damage;
mod events;
mod files;
mod input;
mod limits;
mod lingo;
mod pictures;
mod real_movies;
mod samples;
mod stage;
