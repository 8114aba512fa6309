//! Sampled sound: the Mac's `snd ` resource, Director 6's own form, and AIFF and WAV files.

use std::io::Cursor;

use aifc::{AifcReader, Sample};

use crate::format::{Allowance, FormatError, Reader, Result, damaged};

/// The commands of a `snd ` resource that point at samples.
const PLAY_COMMANDS: [u16; 2] = [0x8050, 0x8051];

#[derive(Debug)]
pub struct Sound {
    /// Frames a second; never 0.
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    /// The channels take turns.
    pub samples: Vec<i16>,
    pub looping: bool,
}

impl Sound {
    pub fn new(rate: u32, channels: usize, samples: Vec<i16>) -> Result<Self> {
        if rate == 0 || !(1..=2).contains(&channels) {
            return damaged(format!("its sound has {channels} channels at {rate} Hz"));
        }
        Ok(Self {
            rate,
            channels,
            samples,
            looping: false,
        })
    }

    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// It loops if its header has a loop, which is how versions 2 and 3 say so.
    pub(super) fn of_resource(bytes: &[u8], allowance: &mut Allowance) -> Result<Self> {
        let mut resource = Reader::new("its sound", bytes);
        let (format, synthesizers) = (resource.u16()?, usize::from(resource.u16()?));
        resource.take(if format == 1 { 6 * synthesizers } else { 0 })?;
        for _ in 0..resource.u16()? {
            let (command, _, offset) = (resource.u16()?, resource.u16()?, resource.size()?);
            if PLAY_COMMANDS.contains(&command) {
                return Self::after_header(resource.at(offset + 4), allowance);
            }
        }
        Err(FormatError::Unsupported("a sound without samples".into()))
    }

    fn after_header(mut header: Reader, allowance: &mut Allowance) -> Result<Self> {
        let (count, rate) = (header.size()?, header.u32()? >> 16);
        let (loop_start, loop_end, [encoding, _pitch]) =
            (header.u32()?, header.u32()?, header.array()?);
        let (channels, frames, bits) = match encoding {
            0 => (1, count, 8),
            0xFF => {
                let rest = Reader::new("its sound", header.take(42)?);
                (count.min(3), rest.at(0).size()?, rest.at(26).u16()?)
            }
            _ => return Err(FormatError::Unsupported("compressed sound".into())),
        };
        let bytes = header.rest();
        let length = (frames * channels * usize::from(bits / 8)).min(bytes.len());
        let sound = Self::new(rate, channels, samples(&bytes[..length], bits, allowance)?)?;
        Ok(Self {
            looping: loop_start != 0 && loop_start < loop_end,
            ..sound
        })
    }

    /// The `sndH` and `sndS` chunks.
    pub(super) fn of_chunks(
        header: &[u8],
        bytes: &[u8],
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let header = Reader::new("its sndH chunk", header);
        let (rate, bits, channels) = (
            header.at(44).u32()?,
            header.at(70).u16()?,
            header.at(76).size()?,
        );
        Self::new(rate, channels, samples(bytes, bits, allowance)?)
    }

    /// AIFF, AIFF-C or WAV.
    pub fn of_file(bytes: &[u8]) -> Result<Self> {
        let mut allowance = Allowance::default();
        let unreadable =
            |why| FormatError::Damaged(format!("it is not an AIFF or WAV sound ({why})"));
        if bytes.starts_with(b"RIFF") {
            allowance.take(2 * bytes.len())?;
            let wav =
                hound::WavReader::new(bytes).map_err(|error| unreadable(error.to_string()))?;
            let spec = wav.spec();
            let scaled =
                |sample: i32| ((i64::from(sample) << 16) >> spec.bits_per_sample.min(32)) as i16;
            let samples = wav.into_samples().map(|sample| sample.map(scaled));
            let samples = samples
                .collect::<hound::Result<_>>()
                .map_err(|error| unreadable(error.to_string()))?;
            return Self::new(spec.sample_rate, spec.channels.into(), samples);
        }
        let unreadable = |error| unreadable(format!("{error:?}"));
        let mut aiff = AifcReader::new(Cursor::new(bytes)).map_err(unreadable)?;
        let mut samples = Vec::new();
        while let Some(sample) = aiff.read_sample().map_err(unreadable)? {
            allowance.take(2)?;
            samples.push(match sample {
                Sample::U8(sample) => unsigned(sample),
                Sample::I8(sample) => i16::from(sample) << 8,
                Sample::I16(sample) => sample,
                Sample::I24(sample) => (sample >> 8) as i16,
                Sample::I32(sample) => (sample >> 16) as i16,
                Sample::F32(sample) => (sample * 32_768.0) as i16,
                Sample::F64(sample) => (sample * 32_768.0) as i16,
            });
        }
        Self::new(
            aiff.info().sample_rate as u32,
            aiff.info().channels as usize,
            samples,
        )
    }
}

fn unsigned(sample: u8) -> i16 {
    (i16::from(sample) - 128) << 8
}

fn samples(bytes: &[u8], bits: u16, allowance: &mut Allowance) -> Result<Vec<i16>> {
    allowance.take(2 * bytes.len())?;
    match bits {
        8 => Ok(bytes.iter().copied().map(unsigned).collect()),
        16 => Ok(bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(i16::from_be_bytes)
            .collect()),
        _ => Err(FormatError::Unsupported(format!("sound of {bits} bits"))),
    }
}
