//! VWCF: the stage, the tempo, the version, and a checksum of them.

use super::bytes::{Bytes, bytes};
use crate::author::movie::Movie;
use crate::author::values::{Platform, Version};

/// Any value that is no multiple of 23 leaves the movie open to editing.
const UNPROTECTED: u16 = 1;

pub(super) fn version_code(version: Version) -> u16 {
    match version {
        Version::Four => 0x045D,
        Version::Six => 0x04C7,
    }
}

/// How a field enters the checksum.
#[derive(Clone, Copy)]
enum Fold {
    Add,
    Subtract,
    Multiply,
    Divide,
}

pub(super) fn config(movie: &Movie) -> Bytes {
    use Fold::{Add, Divide, Multiply, Subtract};
    let version = version_code(movie.version).into();
    let length = match movie.version {
        Version::Four => 80,
        Version::Six => 84,
    };
    let platform = match movie.platform {
        Platform::Mac => 1,
        Platform::Win => 2,
    };
    // Value, bytes that it takes, padding after it, and its part in the checksum.
    let fields: [(u32, usize, usize, Fold); 27] = [
        (length, 2, 0, Add),
        (version, 2, 0, Multiply),
        (0, 2, 0, Divide),   // stage top
        (0, 2, 0, Multiply), // stage left
        (movie.stage.height as u32, 2, 0, Divide),
        (movie.stage.width as u32, 2, 0, Multiply),
        (1, 2, 0, Subtract), // first member
        (movie.cast.len() as u32, 2, 0, Multiply),
        (12, 1, 0, Subtract), // rate code of older versions
        (0, 1, 0, Subtract),
        (0, 2, 0, Add),
        (1, 2, 0, Multiply), // comment font
        (12, 2, 0, Add),     // comment size
        (0, 1, 1, Multiply), // comment style
        (movie.background.into(), 2, 0, Add),
        (8, 2, 0, Add), // stage depth
        (1, 1, 0, Add),
        (1, 1, 0, Multiply),
        (0, 4, 0, Add),
        (version, 2, 0, Multiply),
        (8, 2, 0, Add), // movie depth
        (0, 4, 0, Add),
        (0, 4, 0, Add),
        (0, 4, 0, Add),
        (0, 1, 1, Multiply),
        (movie.tempo.into(), 2, 0, Add),
        (platform, 2, 0, Multiply),
    ];
    let mut config = bytes();
    let mut sum = 0u32;
    for ((value, width, padding, fold), position) in fields.into_iter().zip(1..) {
        config = config.raw(&value.to_be_bytes()[4 - width..]).zeros(padding);
        let operand = value + position;
        sum = match fold {
            Add => sum.wrapping_add(operand),
            Subtract => sum.wrapping_sub(operand),
            Multiply => sum.wrapping_mul(operand),
            Divide => sum / operand,
        };
    }
    let checksum = sum.wrapping_mul(u32::from(UNPROTECTED) * 0x0E06 + 0xFF45_0000) ^ 0x7261_6C66;
    let config = config.u16(UNPROTECTED).u32(60).u32(checksum).u16(0);
    let palette = movie.palette;
    match movie.version {
        Version::Four => config.i16(palette.number()).zeros(8),
        Version::Six => config
            .u16(0)
            .u32(1024)
            .i16(palette.cast())
            .i16(palette.number())
            .zeros(4),
    }
}
