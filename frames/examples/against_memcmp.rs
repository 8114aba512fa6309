//! Times the pixel comparison beside `memcmp` of equal buffers, which reads as many bytes.
//!
//! `cargo run --release -p framelab-frames --example against_memcmp`

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use framelab_frames::{Picture, count};
use framelab_model::{Size, Threshold};

const TARGET_RATIO: f64 = 0.5;

fn main() -> ExitCode {
    let threshold = Threshold::default();
    let mut is_met = true;
    for (width, height, rounds) in [(640, 480, 500), (3840, 2160, 30)] {
        let picture = |shift: u8| {
            Picture::from_fn(Size { width, height }, |x, y| {
                [(x as u8).wrapping_add(shift), y as u8, 7, 255]
            })
        };
        let (old, copy) = (picture(0), picture(0));
        for (name, new) in [
            ("no pixel differs", &copy),
            ("every pixel differs", &picture(9)),
        ] {
            let memcmp = fastest(rounds, || {
                black_box(old.pixels().as_flattened()) == copy.pixels().as_flattened()
            });
            let ours = fastest(rounds, || count(black_box(&old), new, &threshold));
            let ratio = memcmp.div_duration_f64(ours);
            is_met &= ratio >= TARGET_RATIO;
            println!(
                "pixel comparison, {width}x{height}, {name}: {ratio:.2}x memcmp's speed \
                 (framelab {ours:.1?}, memcmp {memcmp:.1?}; to reach {TARGET_RATIO}x)"
            );
        }
    }
    ExitCode::from(u8::from(!is_met))
}

fn fastest<T>(rounds: u32, work: impl Fn() -> T) -> Duration {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    (0..rounds).map(time).min().unwrap_or_default()
}
