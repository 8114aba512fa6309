//! Sound in SDL 3, which shows each device's final mix to a callback.

use std::ffi::c_int;
use std::sync::Mutex;

use super::sound::Output;
use crate::lock;
use crate::real::Pointer;

/// `SDL_AudioSpec`.
#[repr(C)]
struct Spec {
    format: c_int,
    channels: c_int,
    rate: c_int,
}

type Callback = unsafe extern "C" fn(Pointer, *const Spec, *mut u8, c_int);

/// The engine's own callbacks, by device, each with its argument. SDL keeps only one for a device.
static THEIRS: Mutex<Vec<(u32, Callback, usize)>> = Mutex::new(Vec::new());

unsafe extern "C" fn hear(device: Pointer, spec: *const Spec, buffer: *mut u8, length: c_int) {
    // SAFETY: SDL passes what `listen` leaked, on one thread, and a buffer of that length.
    unsafe {
        let (id, output) = &mut *device.cast::<(u32, Output)>();
        let theirs = lock(&THEIRS).iter().copied().find(|(of, ..)| of == id);
        if let Some((_, callback, data)) = theirs {
            callback(
                std::ptr::with_exposed_provenance_mut(data),
                spec,
                buffer,
                length,
            );
        }
        let Spec {
            format,
            channels,
            rate,
        } = spec.read();
        let samples = std::slice::from_raw_parts(buffer, length as usize);
        output.play(rate as u32, channels as u16, format as u16, samples);
    }
}

/// Follows a device that has just been opened, and gives its number back.
pub fn listen(id: u32) -> u32 {
    // SAFETY: SDL checks the number, and the callback's argument is never freed.
    unsafe {
        if id != 0 && real!(SDL_IsAudioDevicePlayback(id => u32) -> bool) {
            let device = Box::into_raw(Box::new((id, Output::new()))).cast();
            real!(SDL_SetAudioPostmixCallback(id => u32, Some(hear) => Option<Callback>, device => Pointer) -> bool);
        }
    }
    id
}

replace! {
    fn SDL_OpenAudioDeviceStream(id: u32, spec: Pointer, callback: Pointer, data: Pointer) -> Pointer, |real| {
        let stream = real(id, spec, callback, data);
        if !stream.is_null() {
            listen(real!(SDL_GetAudioStreamDevice(stream => Pointer) -> u32));
        }
        stream
    }

    fn SDL_SetAudioPostmixCallback(id: u32, callback: Option<Callback>, data: Pointer) -> bool, |_| {
        let mut theirs = lock(&THEIRS);
        theirs.retain(|(of, ..)| *of != id);
        theirs.extend(callback.map(|callback| (id, callback, data.expose_provenance())));
        true
    }
}
