//! From samples to a track.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use crate::Listening;
use crate::track::{BANDS, FULL_SCALE, LEVELS, Track, WINDOW_MILLIS};

const LOWEST_HERTZ: f32 = 80.0;
const BANDS_IN_AN_OCTAVE: f32 = 3.0;
const MAX_DEVICES: usize = 64;

/// The mean square of each level.
type Powers = [f32; LEVELS];

/// How samples are laid out. The channels take turns, and the first two are left and right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    rate: u32,
    channels: u16,
    sample: u16,
}

/// Samples that cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownFormat;

impl Format {
    /// `sample` is SDL's number for the type of a sample.
    pub fn new(rate: u32, channels: u16, sample: u16) -> Result<Self, UnknownFormat> {
        let is_known = (1000..=768_000).contains(&rate) && (1..=8).contains(&channels);
        let format = Self {
            rate,
            channels,
            sample,
        };
        format
            .decode(&[], &mut Vec::new())
            .and(is_known.then_some(format).ok_or(UnknownFormat))
    }

    /// Adds the left and right of each sample frame, from -1 to 1.
    fn decode(self, bytes: &[u8], to: &mut Vec<[f32; 2]>) -> Result<(), UnknownFormat> {
        fn read<const N: usize>(
            bytes: &[u8],
            channels: usize,
            to: &mut Vec<[f32; 2]>,
            value: impl Fn([u8; N]) -> f32,
        ) {
            let samples: &[[u8; N]] = bytes.as_chunks().0;
            match channels {
                1 => to.extend(samples.iter().map(|&it| [value(it); 2])),
                2 => to.extend(
                    samples
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[left, right]| [value(left), value(right)]),
                ),
                _ => to.extend(samples.chunks_exact(channels).map(|frame| {
                    let rest: f32 = frame[2..].iter().map(|&it| value(it) / 2.0).sum();
                    [value(frame[0]) + rest, value(frame[1]) + rest]
                })),
            }
        }
        let channels = usize::from(self.channels.max(1));
        let short = |value: i16| f32::from(value) / 32_768.0;
        let long = |value: i32| value as f32 / 2_147_483_648.0;
        // One wild number would make its window's every level meaningless.
        let real = |value: f32| {
            if value.is_nan() {
                0.0
            } else {
                value.clamp(-1.0, 1.0)
            }
        };
        match self.sample {
            0x0008 => read(bytes, channels, to, |[it]| f32::from(it) / 128.0 - 1.0),
            0x8008 => read(bytes, channels, to, |[it]| f32::from(it as i8) / 128.0),
            0x0010 => read(bytes, channels, to, |it| {
                short(i16::from_le_bytes(it) ^ i16::MIN)
            }),
            0x1010 => read(bytes, channels, to, |it| {
                short(i16::from_be_bytes(it) ^ i16::MIN)
            }),
            0x8010 => read(bytes, channels, to, |it| short(i16::from_le_bytes(it))),
            0x9010 => read(bytes, channels, to, |it| short(i16::from_be_bytes(it))),
            0x8020 => read(bytes, channels, to, |it| long(i32::from_le_bytes(it))),
            0x9020 => read(bytes, channels, to, |it| long(i32::from_be_bytes(it))),
            0x8120 => read(bytes, channels, to, |it| real(f32::from_le_bytes(it))),
            0x9120 => read(bytes, channels, to, |it| real(f32::from_be_bytes(it))),
            _ => return Err(UnknownFormat),
        }
        Ok(())
    }

    /// The first sample frame of a window.
    fn start_of(self, window: usize) -> u64 {
        window as u64 * u64::from(WINDOW_MILLIS) * u64::from(self.rate) / 1000
    }
}

/// Takes in what an engine's devices play, as it comes.
#[derive(Default)]
pub struct Analyser {
    devices: HashMap<u32, Device>,
    windows: Vec<Powers>,
    listening: Listening,
}

struct Device {
    format: Format,
    /// The window that `waiting` starts with.
    window: usize,
    waiting: Vec<[f32; 2]>,
    spectrum: Spectrum,
}

impl Analyser {
    /// Adds samples that start to sound at `millis`.
    pub fn add(&mut self, device: u32, format: Format, millis: u32, samples: &[u8]) {
        let start = u64::from(millis) * u64::from(format.rate) / 1000;
        let goes_on = |it: &Device| {
            let end = format.start_of(it.window) + it.waiting.len() as u64;
            it.format == format && start.abs_diff(end) <= u64::from(format.rate) / 500
        };
        if !self.devices.get(&device).is_some_and(goes_on) {
            // An engine that opens a device for each sound leaves many behind.
            let is_crowded = self.devices.len() >= MAX_DEVICES;
            self.close(|number| number == device || is_crowded);
        }
        let device = self.devices.entry(device).or_insert_with(|| {
            let window = (millis / WINDOW_MILLIS) as usize;
            Device {
                format,
                window,
                waiting: vec![[0.0; 2]; (start - format.start_of(window)) as usize],
                spectrum: Spectrum::new(format),
            }
        });
        let _ = format.decode(samples, &mut device.waiting);
        device.measure(&mut self.windows, &mut self.listening);
    }

    fn close(&mut self, which: impl Fn(u32) -> bool) {
        let mut closed: Vec<_> = self
            .devices
            .extract_if(|&number, _| which(number))
            .collect();
        closed.sort_by_key(|(number, _)| *number);
        for (_, mut device) in closed {
            device.waiting.resize(device.window_length(), [0.0; 2]);
            device.measure(&mut self.windows, &mut self.listening);
        }
    }

    /// What has been played. No more may be added.
    pub fn listening(&mut self) -> Listening {
        self.close(|_| true);
        std::mem::take(&mut self.listening)
    }

    /// The track up to `millis`, silent where nothing was played.
    pub fn finish(mut self, millis: u32) -> Track {
        self.close(|_| true);
        self.windows
            .resize((millis / WINDOW_MILLIS) as usize, [0.0; LEVELS]);
        let level = |power: f32| (f32::from(FULL_SCALE) + 10.0 * power.log10()).round() as u8;
        let window = |powers: &Powers| powers.map(|power| level(power).min(FULL_SCALE));
        Track(self.windows.iter().map(window).collect())
    }
}

impl Device {
    fn window_length(&self) -> usize {
        (self.format.start_of(self.window + 1) - self.format.start_of(self.window)) as usize
    }

    /// Measures each window that is whole.
    fn measure(&mut self, windows: &mut Vec<Powers>, listening: &mut Listening) {
        let mut used = 0;
        while let Some(frames) = self.waiting[used..].get(..self.window_length()) {
            if frames.iter().any(|frame| *frame != frames[0]) {
                windows.resize(windows.len().max(self.window + 1), [0.0; LEVELS]);
                self.spectrum.add(frames, &mut windows[self.window]);
                listening.add(frames, self.format.rate, self.format.start_of(self.window));
            }
            used += frames.len();
            self.window += 1;
        }
        self.waiting.drain(..used);
    }
}

struct Spectrum {
    transform: Arc<dyn RealToComplex<f32>>,
    /// Fades a window's ends, scaled so that the bins add up to the mean square.
    taper: Vec<f32>,
    /// The first bin of each band, and the one after the last band.
    edges: [usize; BANDS + 1],
    input: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Spectrum {
    fn new(format: Format) -> Self {
        let length = format.start_of(1) as usize;
        let transform = RealFftPlanner::new().plan_fft_forward(length.next_power_of_two());
        let size = transform.len() as f32;
        // Only the outer tenths fade, so that a short sound counts the same wherever it falls.
        let fade = |at: usize| (at.min(length - 1 - at) as f32 * 10.0 / length as f32).min(1.0);
        let mut taper: Vec<f32> = (0..length)
            .map(|at| 0.5 - 0.5 * (fade(at) * TAU / 2.0).cos())
            .collect();
        let scale = (2.0 / size / taper.iter().map(|it| it * it).sum::<f32>()).sqrt();
        taper.iter_mut().for_each(|it| *it *= scale);
        let edge = |band: usize| {
            let hertz = LOWEST_HERTZ * (band as f32 / BANDS_IN_AN_OCTAVE).exp2();
            ((hertz * size / format.rate as f32).round() as usize).min(transform.len() / 2)
        };
        Self {
            taper,
            edges: std::array::from_fn(edge),
            input: transform.make_input_vec(),
            bins: transform.make_output_vec(),
            scratch: transform.make_scratch_vec(),
            transform,
        }
    }

    fn add(&mut self, frames: &[[f32; 2]], powers: &mut Powers) {
        // A steady offset is not heard.
        let means = means_of(frames, |sample, _| sample);
        let squares = means_of(frames, |sample, channel| (sample - means[channel]).powi(2));
        powers[0] += squares[0];
        powers[1] += squares[1];
        self.input.fill(0.0);
        for ((input, [left, right]), taper) in self.input.iter_mut().zip(frames).zip(&self.taper) {
            *input = (left + right - means[0] - means[1]) / 2.0 * taper;
        }
        let done =
            self.transform
                .process_with_scratch(&mut self.input, &mut self.bins, &mut self.scratch);
        done.expect("the transform made these buffers");
        for (power, edges) in powers[2..].iter_mut().zip(self.edges.windows(2)) {
            *power += self.bins[edges[0]..edges[1]]
                .iter()
                .map(Complex::norm_sqr)
                .sum::<f32>();
        }
    }
}

/// For each channel, the mean of a function of its samples. Eight sums at once fill a vector register.
fn means_of(frames: &[[f32; 2]], value: impl Fn(f32, usize) -> f32) -> [f32; 2] {
    let (groups, rest) = frames.as_flattened().as_chunks::<8>();
    let mut sums = [0.0; 8];
    for group in groups {
        sums = std::array::from_fn(|lane| sums[lane] + value(group[lane], lane % 2));
    }
    for (lane, &sample) in rest.iter().enumerate() {
        sums[lane] += value(sample, lane % 2);
    }
    [0, 1].map(|channel| sums[channel..].iter().step_by(2).sum::<f32>() / frames.len() as f32)
}
