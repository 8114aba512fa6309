//! `sound.wav`: the sound of a play, from its start to the end of its last sound.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::playback::SOUND_RATE;

pub(super) struct SoundFile(WavWriter<BufWriter<File>>);

impl SoundFile {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let spec = WavSpec {
            channels: 2,
            sample_rate: SOUND_RATE,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        WavWriter::create(folder.join("sound.wav"), spec)
            .map(Self)
            .map_err(io::Error::other)
    }

    pub fn add(&mut self, millis: u32, frames: &[[i16; 2]]) -> io::Result<()> {
        let start = u64::from(millis) * u64::from(SOUND_RATE) / 1000;
        let silence = (2 * u64::from(self.0.duration())..2 * start).map(|_| &0);
        let mut samples = silence.chain(frames.as_flattened());
        samples
            .try_for_each(|sample| self.0.write_sample(*sample))
            .map_err(io::Error::other)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(io::Error::other)
    }
}
