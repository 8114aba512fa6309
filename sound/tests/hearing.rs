//! What counts as the same sound, and what each difference is called.

use std::f32::consts::TAU;

use framelab_sound::{Analyser, Format, Kind, Track, compare};

/// Ten seconds of stereo, from a function of time.
fn track(rate: u32, sound: impl Fn(f32) -> [f32; 2]) -> Track {
    let frames = (0..rate * 10).flat_map(|at| sound(at as f32 / rate as f32));
    let bytes: Vec<u8> = frames
        .flat_map(|it| ((it * 32_767.0) as i16).to_le_bytes())
        .collect();
    let (mut analyser, format) = (Analyser::default(), Format::new(rate, 2, 0x8010).unwrap());
    for (block, start) in bytes.chunks(4 * 512).zip((0..).step_by(512)) {
        analyser.add(0, format, start * 1000 / rate, block);
    }
    analyser.finish(10_000)
}

/// A note every half second, each of which dies away.
fn tune(time: f32) -> f32 {
    let pitch = [262.0, 330.0, 392.0, 523.0][(time * 2.0) as usize % 4];
    0.4 * (-6.0 * (time % 0.5)).exp() * (TAU * pitch * time).sin()
}

fn differences(sound: impl Fn(f32) -> [f32; 2]) -> Vec<(u32, Kind)> {
    let spans = compare(
        &track(22_050, |time| [tune(time); 2]),
        &track(22_050, sound),
        |_| false,
    );
    spans
        .iter()
        .map(|span| (span.millis.start / 1000, span.kind))
        .collect()
}

#[test]
fn other_samples_that_sound_alike_are_the_same() {
    assert_eq!(differences(|time| [-tune(time); 2]), []);
    assert_eq!(differences(|time| [tune((time - 0.04).max(0.0)); 2]), []);
    assert_eq!(differences(|time| [tune(time) * 1.03 + 0.1; 2]), []);
    let [slow, fast] = [22_050, 48_000].map(|rate| track(rate, |time| [tune(time); 2]));
    assert_eq!(compare(&slow, &fast, |_| false), []);
}

#[test]
fn each_audible_change_is_named_from_its_second() {
    let from_five = |time: f32, gain: f32| tune(time) * if time >= 5.0 { gain } else { 1.0 };
    assert_eq!(
        differences(|time| [from_five(time, 0.0); 2]),
        [(5, Kind::Silent)]
    );
    assert_eq!(
        differences(|time| [from_five(time, 0.25); 2]),
        [(5, Kind::Louder(-12))]
    );
    assert_eq!(
        differences(|time| [from_five(time, 1.4); 2]),
        [(5, Kind::Louder(3))]
    );
    assert_eq!(
        differences(|time| [tune(time), from_five(time, 0.0)]),
        [(5, Kind::Balance)]
    );
    let beep = |time: f32| {
        if (7.0..7.05).contains(&time) {
            0.3 * (TAU * 3000.0 * time).sin()
        } else {
            0.0
        }
    };
    assert_eq!(
        differences(|time| [tune(time) + beep(time); 2]),
        [(7, Kind::Other)]
    );
    assert_eq!(
        differences(|time| [tune(time + 0.5); 2]),
        [(0, Kind::Other)]
    );
}

#[test]
fn a_track_reads_back_and_a_full_sine_is_three_decibels_under_full_scale() {
    let track = track(44_100, |time| [(TAU * 1000.0 * time).sin(), 0.0]);
    let text = track.to_string();
    assert_eq!(text.as_bytes()[..2], [b'!' + 87, b'!']);
    assert_eq!(Track::parse(&text), Some(track));
    assert_eq!(Track::parse("short\n"), None);
}

#[test]
fn any_bytes_in_any_format_make_a_track() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut analyser = Analyser::default();
    for _ in 0..300 {
        let sample = random
            .choice([0x8, 0x8008, 0x1010, 0x8010, 0x9020, 0x8120])
            .unwrap();
        let format = Format::new(random.u32(1000..9000), random.u16(1..=8), sample).unwrap();
        let bytes: Vec<u8> = (0..random.usize(..5000)).map(|_| random.u8(..)).collect();
        analyser.add(random.u32(..100), format, random.u32(..5000), &bytes);
    }
    let track = analyser.finish(5000);
    assert_eq!(Track::parse(&track.to_string()).unwrap().millis(), 5000);
    assert!(Format::new(44_100, 2, 0x1234).is_err() && Format::new(0, 2, 0x8010).is_err());
}

#[test]
fn a_stutter_is_heard_and_a_pause_that_moves_a_little_is_not() {
    let paused = |start: f32, length: f32| {
        track(22_050, move |time| {
            let is_paused = (start..start + length).contains(&(time % 1.0));
            [if is_paused {
                0.0
            } else {
                0.3 * (TAU * 440.0 * time).sin()
            }; 2]
        })
    };
    for start in [0.3, 0.33, 0.37] {
        assert_ne!(
            compare(&paused(0.0, 0.0), &paused(start, 0.24), |_| false),
            []
        );
        for length in [0.1, 0.15, 0.19, 0.24, 0.3] {
            assert_eq!(
                compare(&paused(0.35, length), &paused(start, length), |_| false),
                [],
                "{start} {length}"
            );
        }
    }
}
