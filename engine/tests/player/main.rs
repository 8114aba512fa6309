//! The player, through its public interface, on movies that the compiler makes and on real ones.

mod bytecode;
mod chunks;
mod containers;
mod damage;
mod events;
mod files;
mod input;
mod limits;
mod lingo;
mod media;
mod pictures;
mod real_movies;
mod samples;
mod services;
mod stage;
