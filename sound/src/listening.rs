//! A small copy of a play's sound, for people. It is never compared.

use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

/// Enough for speech, at a quarter of the room that a game's own mix takes.
const RATE: u32 = 11_025;
/// Samples are rounded to this, which is about as loud as the comparison's silence, and halves the stored file.
const STEP: i16 = 64;
/// An hour.
const MAX_SAMPLES: usize = 3600 * RATE as usize;

/// The first hour of all devices, mixed into one channel.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listening(Vec<i16>);

impl Listening {
    /// Mixes in frames at `rate`, of which the first is number `start` of the play.
    pub(crate) fn add(&mut self, frames: &[[f32; 2]], rate: u32, start: u64) {
        let ours = |theirs: u64| (theirs * u64::from(RATE) / u64::from(rate)) as usize;
        let (first, end) = (ours(start), ours(start + frames.len() as u64));
        if end > MAX_SAMPLES || first == end {
            return;
        }
        self.0.resize(self.0.len().max(end), 0);
        let step = frames.len() as f32 / (end - first) as f32;
        for (place, sample) in self.0[first..end].iter_mut().enumerate() {
            let from = ((place as f32 * step) as usize).min(frames.len() - 1);
            let covered = &frames[from..frames.len().min(from + (step as usize).max(1))];
            let mean = covered.as_flattened().iter().sum::<f32>() / (2 * covered.len()) as f32;
            *sample = sample.saturating_add((mean * 32_768.0) as i16);
        }
    }

    /// As a WAV file, which ends with the last sound.
    pub fn to_wav(&self) -> Vec<u8> {
        let spec = WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let written = WavWriter::new(&mut file, spec).and_then(|mut writer| {
            let mut samples = writer.get_i16_writer(self.0.len() as u32);
            self.0
                .iter()
                .for_each(|&sample| samples.write_sample(sample.saturating_add(STEP / 2) & -STEP));
            samples.flush()?;
            writer.finalize()
        });
        written.expect("memory takes any write");
        file.into_inner()
    }
}
