//! How fast this machine is, and playing the baseline's build in turns with a case.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

use framelab_model::{Build, CaseKey, Reply};

/// Finds the build to play in turns with a case whose cost has risen.
pub trait EarlierBuilds: Send + Sync {
    /// The baseline's build and the folder that its paths start from; none if the case's cost is not
    /// in question, or the build cannot be had. The folder must last until the shard ends.
    fn of<'a>(&'a self, key: &'a CaseKey) -> Reply<'a, Option<(Build, PathBuf)>>;
}

/// How long a fixed piece of work takes here. The quickest of many short tries is free of other load.
pub(crate) fn pace_micros() -> u32 {
    static PACE: LazyLock<u32> = LazyLock::new(|| {
        // zstd is branches and table look-ups, as an engine is, and is optimised in every profile.
        let mut random = fastrand::Rng::with_seed(1);
        let words: Vec<u8> = (0..4096).map(|_| random.u8(..32)).collect();
        let text: Vec<u8> = (0..4096)
            .flat_map(|_| &words[random.usize(..4080)..][..8])
            .copied()
            .collect();
        let once = |_| {
            let began = Instant::now();
            let _ = black_box(zstd::bulk::compress(black_box(&text), 6));
            began.elapsed().as_micros() as u32
        };
        (0..12).map(once).min().unwrap_or(0)
    });
    *PACE
}
