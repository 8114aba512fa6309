//! Every kind of PNG and BMP, with ImageMagick as the independent writer and reader.

use std::io::Write;
use std::process::{Command, Stdio};

use framelab_frames::{DecodeError, Picture, count_files, identify};
use framelab_model::{Digest, Threshold};

use crate::{BLACK, RED, WHITE, noise, picture};

pub fn convert(input: &[u8], arguments: &str) -> Option<Vec<u8>> {
    let mut command = Command::new("convert");
    command
        .arg("-")
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        framelab_testkit::skip("ImageMagick's convert");
        return None;
    };
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{arguments}");
    Some(output.stdout)
}

/// 37×11, so that rows need padding and interlace passes end unevenly.
pub fn few_colours(colours: &[[u8; 4]]) -> Picture {
    picture(37, 11, |x, y| {
        colours[usize::from(noise(1, x / 3, y)[0]) % colours.len()]
    })
}

pub fn assert_holds(file: &[u8], expected: &Picture, what: &str) {
    assert_eq!(Picture::decode(file).as_ref(), Ok(expected), "{what}");
    for time in ["first", "remembered"] {
        assert_eq!(identify(file), Ok(expected.digest()), "{what}, {time}");
    }
    let exact = Threshold {
        tolerance: 0,
        ..Threshold::default()
    };
    assert_eq!(
        count_files(file, &expected.to_png(), &exact)
            .unwrap()
            .pixels,
        0,
        "{what}"
    );
}

#[test]
fn png_of_every_colour_type_and_depth_gives_the_same_pixels() {
    let grey = |v| [v, v, v, 255];
    let two = few_colours(&[BLACK, WHITE]);
    let greys = few_colours(&[0, 85, 170, 255].map(grey));
    let colours = few_colours(&[RED, WHITE, [1, 2, 3, 255]]);
    let keyed = few_colours(&[RED, WHITE, [0; 4]]);
    let veiled_grey = few_colours(&[[9, 9, 9, 70], WHITE]);
    let veiled = few_colours(&[[9, 8, 7, 70], RED]);
    let kinds: [(&Picture, u8, &[u8]); 9] = [
        (&two, 0, &[1]),
        (&greys, 0, &[2, 4, 8, 16]),
        (&colours, 2, &[8, 16]),
        (&keyed, 2, &[8, 16]),
        (&two, 3, &[1]),
        (&colours, 3, &[2, 4, 8]),
        (&keyed, 3, &[8]),
        (&veiled_grey, 4, &[8, 16]),
        (&veiled, 6, &[8, 16]),
    ];
    for (expected, colour_type, depths) in kinds {
        for (&depth, interlace) in depths
            .iter()
            .flat_map(|depth| [(depth, "None"), (depth, "PNG")])
        {
            let format = if colour_type == 3 && *expected == keyed {
                "png8"
            } else {
                "png"
            };
            let how = format!(
                "-interlace {interlace} -define png:color-type={colour_type} -define png:bit-depth={depth} -define png:exclude-chunk=bKGD {format}:-"
            );
            let Some(file) = convert(&expected.to_png(), &how) else {
                return;
            };
            assert_eq!(
                [file[24], file[25], file[28]],
                [depth, colour_type, u8::from(interlace == "PNG")],
                "{how}"
            );
            assert_holds(&file, expected, &how);
        }
    }
}

#[test]
fn bmp_of_every_version_and_depth_gives_the_same_pixels() {
    let two = few_colours(&[BLACK, WHITE]);
    let pure = few_colours(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], WHITE]);
    let many = picture(37, 11, |x, _| noise(2, x, 0));
    let veiled = few_colours(&[[9, 8, 7, 70], RED]);
    for (expected, bits, how) in [
        (&two, 1, "-monochrome bmp3:-"),
        (&pure, 4, "-type Palette -compress None bmp3:-"),
        (&many, 8, "-type Palette -compress None bmp3:-"),
        (&many, 8, "-type Palette -compress RLE bmp3:-"),
        (
            &pure,
            16,
            "-type TrueColor -define bmp:subtype=RGB565 bmp:-",
        ),
        (
            &pure,
            16,
            "-type TrueColor -define bmp:subtype=RGB555 bmp:-",
        ),
        (&many, 24, "-type TrueColor bmp2:-"),
        (&many, 24, "-type TrueColor bmp3:-"),
        (&veiled, 32, "bmp:-"),
    ] {
        let Some(file) = convert(
            &expected.to_png(),
            &format!("-alpha {} {how}", if bits == 32 { "on" } else { "off" }),
        ) else {
            return;
        };
        assert_eq!(
            file[if how.contains("bmp2") { 24 } else { 28 }],
            bits,
            "{how}"
        );
        assert_holds(&file, expected, how);
    }
}

fn bmp(
    width: i32,
    height: i32,
    bits: u32,
    compression: u32,
    palette: &[u8],
    data: &[u8],
) -> Vec<u8> {
    let start = 54 + palette.len() as u32;
    let header = [
        start + data.len() as u32,
        0,
        start,
        40,
        width.cast_unsigned(),
        height.cast_unsigned(),
        bits << 16 | 1,
        compression,
        data.len() as u32,
        0,
        0,
        palette.len() as u32 / 4,
        0,
    ];
    [
        b"BM",
        header.map(u32::to_le_bytes).as_flattened(),
        palette,
        data,
    ]
    .concat()
}

#[test]
fn bmp_rows_run_either_way_and_a_spare_fourth_byte_is_not_alpha() {
    let expected = picture(1, 2, |_, y| [RED, WHITE][y as usize]);
    assert_holds(
        &bmp(1, -2, 32, 0, &[], &[0, 0, 238, 0, 255, 255, 255, 0]),
        &expected,
        "top down",
    );
    assert_holds(
        &bmp(1, 2, 32, 0, &[], &[255, 255, 255, 0, 0, 0, 238, 0]),
        &expected,
        "bottom up",
    );
}

#[test]
fn a_bmp_whose_alpha_was_never_filled_in_is_opaque() {
    let unfilled = picture(2, 1, |x, _| [[238, 0, 0, 0], [0; 4]][x as usize]);
    let Some(file) = convert(&unfilled.to_png(), "-type TrueColorAlpha bmp:-") else {
        return;
    };
    assert_eq!(file[28], 32);
    assert_eq!(Picture::decode(&file).unwrap().pixels(), [RED, BLACK]);
}

#[test]
fn bmp_with_four_bit_runs_is_read() {
    let palette = [0, 0, 238, 0, 255, 255, 255, 0];
    let file = bmp(
        4,
        2,
        4,
        2,
        &palette,
        &[4, 0x01, 0, 0, 0, 4, 0x11, 0x10, 0, 1],
    );
    let rows = [[WHITE, WHITE, WHITE, RED], [RED, WHITE, RED, WHITE]];
    assert_holds(
        &file,
        &picture(4, 2, |x, y| rows[y as usize][x as usize]),
        "RLE4",
    );
}

#[test]
fn the_digest_is_that_of_the_size_and_the_pixels() {
    let stored = [[0, 0, 0, 2], [0, 0, 0, 1], RED, RED];
    assert_eq!(
        picture(2, 1, |_, _| RED).digest(),
        Digest::of(stored.as_flattened())
    );
}

fn samples() -> [Vec<u8>; 3] {
    [
        few_colours(&[RED, WHITE]).to_png(),
        bmp(2, 2, 24, 0, &[], &[7; 16]),
        bmp(4, 2, 8, 1, &[9; 8], &[4, 1, 0, 0, 4, 0, 0, 1]),
    ]
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for file in samples() {
        for cut in (0..file.len()).map(|length| &file[..length]) {
            assert!(
                Picture::decode(cut).is_err(),
                "{} of {}",
                cut.len(),
                file.len()
            );
            assert!(identify(cut).is_err());
            for (old, new) in [(cut, &*file), (&file, cut), (cut, cut)] {
                assert!(count_files(old, new, &Threshold::default()).is_err());
            }
        }
        assert_eq!(
            Picture::decode(&file[..file.len() - 3]),
            Err(DecodeError::Truncated)
        );
    }
}

#[test]
fn damage_never_panics_and_never_alters_a_png_in_silence() {
    let mut random = fastrand::Rng::with_seed(3);
    for (index, file) in samples().iter().enumerate() {
        let whole = Picture::decode(file).unwrap();
        for _ in 0..1500 {
            let mut damaged = file.clone();
            damaged[random.usize(..file.len())] ^= 1 << random.u8(..8);
            let decoded = Picture::decode(&damaged);
            assert_eq!(
                decoded.is_ok(),
                count_files(file, &damaged, &Threshold::default()).is_ok()
            );
            assert_eq!(identify(&damaged), decoded.clone().map(|it| it.digest()));
            assert!(index > 0 || decoded.map_or(true, |picture| picture == whole));
        }
    }
}

#[test]
fn an_enormous_picture_is_refused_by_its_header() {
    for (width, height) in [(16_385, 1), (8_192, 4_097), (60_000, 60_000)] {
        let mut header = Vec::new();
        drop(
            png::Encoder::new(&mut header, width, height)
                .write_header()
                .unwrap(),
        );
        for file in [header, bmp(width as i32, height as i32, 24, 0, &[], &[])] {
            assert_eq!(
                Picture::decode(&file),
                Err(DecodeError::TooLarge { width, height })
            );
            assert_eq!(
                identify(&file),
                Err(DecodeError::TooLarge { width, height })
            );
        }
    }
}
