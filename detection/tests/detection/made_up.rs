//! Made-up Director games, built from the formats' descriptions and not with the crate's own code.

use std::path::{Path, PathBuf};

use framelab_testkit::write;

/// Bytes that differ with the seed and never repeat within a hashed stretch.
pub fn noise(seed: u32, length: usize) -> Vec<u8> {
    let mut state = seed.wrapping_mul(2_654_435_761) | 1;
    let next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as u8
    };
    std::iter::repeat_with(next).take(length).collect()
}

/// A Director 4 movie's first bytes, then noise.
pub fn movie(seed: u32) -> Vec<u8> {
    [
        b"RIFX\0\0\x20\0MV93imap\0\0\0\x18\0\0\0\x01\0\0\0\x2c\0\0\0\0",
        &noise(seed, 8000)[..],
    ]
    .concat()
}

/// A Director 5 projector for Windows: the stock player, the tag, a movie, and the tag's offset.
pub fn windows_projector(seed: u32) -> Vec<u8> {
    let player = [b"MZ", &noise(0, 60_000)[..]].concat();
    let offset = (player.len() as u32).to_le_bytes();
    [&player[..], b"59JP", &movie(seed), &offset].concat()
}

/// A resource fork with one resource of each type.
pub fn resource_fork(resources: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let count = resources.len() as u16;
    let (mut data, mut types, mut references) = (Vec::new(), Vec::new(), Vec::new());
    for (tag, content) in resources {
        let reference_at = 2 + 8 * count + references.len() as u16;
        types.extend([&tag[..], &[0, 0], &reference_at.to_be_bytes()].concat());
        references.extend([[0, 1, 255, 255], (data.len() as u32).to_be_bytes(), [0; 4]].concat());
        data.extend([&(content.len() as u32).to_be_bytes(), &content[..]].concat());
    }
    let last = count.wrapping_sub(1).to_be_bytes();
    let map = [&[0; 24][..], &[0, 28, 0, 0], &last, &types, &references].concat();
    let header = [256, 256 + data.len(), data.len(), map.len()].map(|it| (it as u32).to_be_bytes());
    [&header.concat()[..], &[0; 240], &data, &map].concat()
}

/// A Mac file of this Finder type and creator, in MacBinary II.
pub fn mac_binary(finder: &[u8; 8], data: &[u8], resources: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 128];
    file[1..3].copy_from_slice(b"\x01X");
    file[65..73].copy_from_slice(finder);
    file[83..87].copy_from_slice(&(data.len() as u32).to_be_bytes());
    file[87..91].copy_from_slice(&(resources.len() as u32).to_be_bytes());
    let mut crc = 0u32;
    for &byte in &file[..124] {
        crc ^= u32::from(byte) << 8;
        for _ in 0..8 {
            crc <<= 1;
            crc ^= (crc >> 16) * 0x1_1021;
        }
    }
    file[124..126].copy_from_slice(&(crc as u16).to_be_bytes());
    file.extend(data);
    file.resize(file.len().next_multiple_of(128), 0);
    [&file, resources].concat()
}

/// A Director 3.1.3 projector for the Mac, whose movie is in its resource fork.
pub fn mac_projector_3(seed: u32) -> Vec<u8> {
    let resources = [
        (b"CODE", noise(3, 9000)),
        (b"vers", vec![3, 0x13]),
        (b"VWSC", noise(seed, 6000)),
    ];
    mac_binary(b"APPLMMPB", b"", &resource_fork(&resources))
}

/// The data and resource forks of a Director 4.0.4 projector for the Mac.
pub fn mac_projector_4(seed: u32) -> (Vec<u8>, Vec<u8>) {
    let resources = [(b"CODE", noise(4, 9000)), (b"vers", vec![4, 0x04])];
    (
        [b"PJ93", &movie(seed)[..]].concat(),
        resource_fork(&resources),
    )
}

/// Writes a game's folder.
pub fn game(folder: impl AsRef<Path>, files: &[(&str, Vec<u8>)]) -> PathBuf {
    for (name, bytes) in files {
        write(folder.as_ref().join(name), bytes);
    }
    folder.as_ref().to_owned()
}
