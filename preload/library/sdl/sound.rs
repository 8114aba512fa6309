//! Sound in SDL 2. Its dummy driver asks for samples on a thread that sleeps on the lab's clock;
//! the library stands between that thread and the engine's callback or queue.

use std::collections::VecDeque;
use std::ffi::{c_char, c_int};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::clock::{self, MILLISECOND, SECOND, Time};
use crate::protocol::{Record, SampleFormat};
use crate::real::Pointer;
use crate::{lab, lock};

/// A device that has not asked for samples for this long was paused.
const MAX_LAG: Time = 100 * MILLISECOND;

/// One device's way to the lab.
pub struct Output {
    number: u32,
    /// When the samples so far end: a start, and the sample frames since.
    start: Time,
    frames: u64,
}

impl Output {
    pub fn new() -> Self {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        Self {
            number: OPENED.fetch_add(1, Relaxed),
            start: 0,
            frames: 0,
        }
    }

    /// Sends samples, and has the calling thread sleep until they have sounded.
    pub fn play(&mut self, rate: u32, channels: u16, format: SampleFormat, samples: &[u8]) {
        let end = |it: &Self| it.start + it.frames * SECOND / Time::from(rate.max(1));
        if self.frames == 0 || end(self) + MAX_LAG < clock::now() {
            (self.start, self.frames) = (clock::now(), 0);
        }
        let record = Record::Sound {
            device: self.number,
            rate,
            channels,
            format,
        };
        lab::send(|bytes| {
            record.write((end(self) / MILLISECOND) as u32, samples.len(), bytes);
            bytes.extend(samples);
            false
        });
        let frame_bytes = usize::from(format & 0xff) / 8 * usize::from(channels);
        self.frames += (samples.len() / frame_bytes.max(1)) as u64;
        clock::end_next_sleep_at(end(self));
    }
}

type Callback = unsafe extern "C" fn(Pointer, *mut u8, c_int);

/// `SDL_AudioSpec`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Spec {
    rate: c_int,
    format: SampleFormat,
    channels: u8,
    silence: u8,
    samples: u16,
    size: u32,
    callback: Option<Callback>,
    data: Pointer,
}

struct Device {
    /// With the engine's own callback.
    spec: Spec,
    output: Output,
}

/// What the engine has queued, by SDL's number for each device that has no callback.
static QUEUES: Mutex<Vec<(u32, usize, VecDeque<u8>)>> = Mutex::new(Vec::new());

fn with_queue<T>(id: u32, work: impl FnOnce(&mut VecDeque<u8>) -> T) -> Option<T> {
    let mut queues = lock(&QUEUES);
    let (.., queue) = queues.iter_mut().find(|(of, ..)| *of == id)?;
    Some(lab::inside(|| work(queue)))
}

unsafe extern "C" fn fill(device: Pointer, buffer: *mut u8, length: c_int) {
    // SAFETY: SDL passes the device that `open` leaked, on one thread, and a buffer of that length.
    unsafe {
        let Device { spec, output } = &mut *device.cast::<Device>();
        if let Some(callback) = spec.callback {
            callback(spec.data, buffer, length);
        }
        let samples = std::slice::from_raw_parts_mut(buffer, length as usize);
        if let Some((.., queue)) = lock(&QUEUES)
            .iter_mut()
            .find(|(_, of, _)| *of == device.addr())
        {
            samples.fill_with(|| queue.pop_front().unwrap_or(spec.silence));
        }
        output.play(spec.rate as u32, spec.channels.into(), spec.format, samples);
    }
}

/// Opens a device with `real`, which gives its number or 0, and leaves the format in its argument.
unsafe fn open(
    wanted: *const Spec,
    obtained: *mut Spec,
    real: impl FnOnce(&mut Spec) -> u32,
) -> u32 {
    // SAFETY: the caller gives a spec. A device starts paused, so nothing else uses this one yet.
    unsafe {
        let theirs = wanted.read();
        let device = Box::leak(Box::new(Device {
            spec: theirs,
            output: Output::new(),
        }));
        let address: Pointer = (&raw mut *device).cast();
        let mut ours = Spec {
            callback: Some(fill),
            data: address,
            ..theirs
        };
        let id = real(&mut ours);
        device.spec = Spec {
            callback: theirs.callback,
            data: theirs.data,
            ..ours
        };
        if !obtained.is_null() {
            obtained.write(device.spec);
        }
        let mut queues = lock(&QUEUES);
        queues.retain(|(of, ..)| *of != id);
        if id != 0 && theirs.callback.is_none() {
            queues.push((id, address.addr(), VecDeque::new()));
        }
        id
    }
}

/// SDL 3 has a function of this name with two parameters, which are passed on untouched.
#[allow(non_snake_case)]
#[unsafe(no_mangle)]
unsafe extern "C" fn SDL_OpenAudioDevice(
    name: *const c_char,
    second: usize,
    wanted: *const Spec,
    obtained: *mut Spec,
    changes: c_int,
) -> u32 {
    // SAFETY: the arguments are those of the version that is loaded.
    unsafe {
        let real = |wanted, obtained| {
            real!(SDL_OpenAudioDevice(
                name => *const c_char, second => usize, wanted => *const Spec, obtained => *mut Spec, changes => c_int
            ) -> u32)
        };
        if lab::is_playing() && crate::real::is_sdl3() {
            return super::sound3::listen(real(wanted, obtained));
        }
        let is_microphone = second as c_int != 0;
        if !lab::is_playing() || is_microphone || wanted.is_null() {
            return real(wanted, obtained);
        }
        open(wanted, obtained, |spec| real(&{ *spec }, spec))
    }
}

replace! {
    fn SDL_OpenAudio(wanted: *mut Spec, obtained: *mut Spec) -> c_int, |real| {
        // With no spec to fill in, SDL keeps to the wanted format, and completes that spec.
        let is_fixed = obtained.is_null();
        let id = open(wanted, if is_fixed { wanted } else { obtained }, |spec| {
            let result = match is_fixed {
                true => real(spec, obtained),
                false => real(&mut { *spec }, spec),
            };
            (result == 0).into()
        });
        id as c_int - 1
    }

    fn SDL_QueueAudio(id: u32, samples: *const u8, length: u32) -> c_int, |real| {
        let add = |queue: &mut VecDeque<u8>| {
            if length > 0 {
                queue.extend(std::slice::from_raw_parts(samples, length as usize));
            }
        };
        with_queue(id, add).map_or_else(|| real(id, samples, length), |()| 0)
    }

    /// An engine may ask in a loop, until there is room.
    fn SDL_GetQueuedAudioSize(id: u32) -> u32, |real| {
        clock::spin(1);
        with_queue(id, |queue| queue.len() as u32).unwrap_or_else(|| real(id))
    }

    fn SDL_ClearQueuedAudio(id: u32), |real| {
        with_queue(id, VecDeque::clear).unwrap_or_else(|| real(id));
    }
}
