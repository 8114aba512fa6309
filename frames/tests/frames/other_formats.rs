//! JPEG, WebP, GIF, PNM, TGA and QOI, with ImageMagick as the independent writer.

use framelab_frames::{DecodeError, Picture, count, looks_like_picture};
use framelab_model::Threshold;

use crate::formats::{assert_holds, convert, few_colours};
use crate::{BLACK, RED, WHITE, picture};

const COLOURS: [[u8; 4]; 3] = [RED, WHITE, [1, 2, 3, 255]];
const BINARY: [&str; 9] = [
    "jpg:-",
    "-interlace JPEG jpg:-",
    "webp:-",
    "-define webp:lossless=true webp:-",
    "gif:-",
    "ppm:-",
    "pam:-",
    "tga:-",
    "-compress RLE tga:-",
];

/// Each of QOI's six operations once, from its specification. ImageMagick 6 cannot write it.
fn qoi() -> Vec<u8> {
    let header = b"qoif\0\0\0\x07\0\0\0\x01\x04\0";
    let data = [
        0xfe, 10, 20, 30, 0x79, 0xa5, 0x97, 0xc1, 0xff, 1, 2, 3, 4, 9,
    ];
    [&header[..], &data, &[0, 0, 0, 0, 0, 0, 0, 1]].concat()
}

fn samples() -> Option<Vec<Vec<u8>>> {
    let png = few_colours(&COLOURS).to_png();
    let written = BINARY
        .iter()
        .map(|how| convert(&png, &format!("-alpha off {how}")));
    written.chain([Some(qoi())]).collect()
}

#[test]
fn lossless_formats_give_the_same_pixels() {
    let two = few_colours(&[BLACK, WHITE]);
    let greys = few_colours(&[0, 85, 170, 255].map(|v| [v, v, v, 255]));
    let colours = few_colours(&COLOURS);
    let veiled = few_colours(&[[9, 8, 7, 70], RED]);
    let keyed = few_colours(&[RED, [0; 4]]);
    for (expected, how) in [
        (&two, "pbm:-"),
        (&two, "-compress None pbm:-"),
        (&greys, "pgm:-"),
        (&greys, "-depth 2 pgm:-"),
        (&greys, "-compress None pgm:-"),
        (&colours, "-set comment hello ppm:-"),
        (&colours, "-depth 16 ppm:-"),
        (&colours, "-depth 10 ppm:-"),
        (&colours, "-compress None ppm:-"),
        (&veiled, "pam:-"),
        (&colours, "gif:-"),
        (&colours, "-interlace GIF gif87:-"),
        (&keyed, "gif:-"),
        (&colours, "-alpha off -define webp:lossless=true webp:-"),
        (&veiled, "-define webp:lossless=true webp:-"),
        (&colours, "-alpha off -orient TopLeft -type TrueColor tga:-"),
        (
            &colours,
            "-alpha off -flip -orient BottomLeft -compress RLE tga:-",
        ),
        (&colours, "-alpha off -orient TopLeft -type Palette tga:-"),
        (&greys, "-alpha off -orient TopLeft -type Grayscale tga:-"),
        (&veiled, "-orient TopLeft tga:-"),
    ] {
        let Some(file) = convert(&expected.to_png(), how) else {
            return;
        };
        assert_holds(&file, expected, how);
        assert!(looks_like_picture(&file[..18]), "{how}");
    }
    let (first, held) = ([10, 20, 30, 255], [17, 25, 33, 255]);
    let row = [
        first,
        [11, 20, 29, 255],
        held,
        held,
        held,
        [1, 2, 3, 4],
        first,
    ];
    assert_holds(&qoi(), &picture(7, 1, |x, _| row[x as usize]), "QOI");
}

#[test]
fn lossy_formats_are_read_as_imagemagick_reads_them() {
    let slope = picture(37, 21, |x, y| [x as u8 * 3, y as u8 * 4, 99, 255]).to_png();
    let near = Threshold {
        tolerance: 4,
        ..Threshold::default()
    };
    for how in [
        "jpg:-",
        "-sampling-factor 4:2:0 jpg:-",
        "-interlace JPEG jpg:-",
        "-colorspace Gray jpg:-",
        "webp:-",
    ] {
        let Some(file) = convert(&slope, how) else {
            return;
        };
        let theirs = Picture::decode(&convert(&file, "png32:-").unwrap()).unwrap();
        assert_eq!(
            count(&Picture::decode(&file).unwrap(), &theirs, &near),
            0,
            "{how}"
        );
    }
}

#[test]
fn a_file_of_several_pictures_is_refused() {
    for format in ["gif", "webp", "ppm"] {
        let how = format!("( +clone -negate ) {format}:-");
        let Some(file) = convert(&few_colours(&COLOURS).to_png(), &how) else {
            return;
        };
        let error = Picture::decode(&file).unwrap_err().to_string();
        assert!(error.contains("it is animated"), "{format}: {error}");
    }
}

#[test]
fn a_ppm_written_in_text_mode_is_refused() {
    let error = Picture::decode(b"P6\r\n1 1\r\n255\r\nabc").unwrap_err();
    assert!(error.to_string().contains("text mode"), "{error}");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for file in samples().unwrap_or_default() {
        for length in 0..file.len() {
            let cut = Picture::decode(&file[..length]);
            assert!(
                cut.is_err(),
                "{length} of {}: {:?}",
                file.len(),
                &file[..12]
            );
        }
    }
}

#[test]
fn damage_never_makes_a_decoder_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    for file in samples().unwrap_or_default() {
        for _ in 0..300 {
            let mut damaged = file.clone();
            damaged[random.usize(..file.len())] ^= 1 << random.u8(..8);
            let error = Picture::decode(&damaged).err().map(|it| it.to_string());
            assert!(
                !error.unwrap_or_default().contains("its decoder failed"),
                "{damaged:?}"
            );
        }
    }
}

#[test]
fn an_enormous_picture_is_refused_by_its_header() {
    let (width, height) = (16_385, 1);
    for file in [
        &b"P6 16385 1 255\n"[..],
        b"qoif\0\0\x40\x01\0\0\0\x01\x04\0",
        b"GIF89a\x01\x40\x01\0\0\0\0\x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3b",
        b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\x40\x01\0\x18\0",
    ] {
        assert_eq!(
            Picture::decode(file),
            Err(DecodeError::TooLarge { width, height })
        );
    }
}

#[test]
fn text_does_not_look_like_a_picture() {
    for text in [
        "",
        "P1",
        "P1 wins the second round",
        "BMW and other cars of 1998",
    ] {
        assert!(!looks_like_picture(text.as_bytes()), "{text}");
    }
}
