//! `framelab run` and the commands around it, through the binary: the rules of the design on
//! scripted engines, and real ScummVM builds on real movies.

mod bad_input;
mod baselines;
mod bench;
mod branches;
mod corpus;
mod flakes;
mod reviews;
mod thresholds;
mod verdicts;
