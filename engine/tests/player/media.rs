//! Sound, transitions, palette effects, PICT members, deep stages and fonts.

use std::io;

use framelab_engine::{Ending, Output, Screen, Settings, play_on};

use crate::chunks::{Chunks, longs, words};
use crate::containers::few;
use crate::stage::{Movie, Picture, Play};

/// Half a second of one loud sample.
pub fn snd() -> Vec<u8> {
    [
        words(&[2, 0, 1, 0x8051, 0]),
        longs(&[14, 0, 4000, 8000 << 16, 0, 0]),
        vec![0, 60],
        vec![192; 4000],
    ]
    .concat()
}

const BOX: &str = "stage = [16, 16]\nframes = 4\ntempo = 10\nscript = 'main.lingo'\n[[member]]\nname = 'box'\nshape = 'rect'\nsize = [16, 16]\n";

fn with_sound(script: &str) -> Chunks {
    let mut chunks = Chunks::of(&Movie::new(BOX).file("main.lingo", script));
    chunks.replace_member(1, "tone", 6, (b"snd ", snd()));
    chunks
}

/// The level in the middle of each tenth of a second, out of 128, up to the last that is not silent.
fn levels(play: &Play) -> Vec<i16> {
    let samples = hound::WavReader::open(play.out.path().join("sound.wav"))
        .unwrap()
        .into_samples::<i16>();
    let mut levels: Vec<_> = samples
        .skip(2204)
        .step_by(4410)
        .map(|it| it.unwrap() / 256)
        .collect();
    while levels.pop_if(|it| *it == 0).is_some() {}
    levels
}

fn heard() -> Settings {
    Settings {
        sound: true,
        ..Settings::default()
    }
}

#[test]
fn a_sound_of_the_score_lasts_as_long_as_its_cells_and_the_tempo_can_wait_for_it() {
    let mut movie = with_sound("on exitFrame\nput the frame, the ticks, soundBusy(1)\nend");
    movie.patch(2, 6, &[0, 1]).patch(4, 6, &[0, 0]);
    let play = movie.play(heard());
    assert_eq!(
        (levels(&play), play.puts()),
        (vec![0, 64, 64], vec!["1 0 0", "2 6 1", "3 12 1", "4 18 0"])
    );
    let play = movie.patch(3, 4, &[135]).patch(4, 4, &[0]).play(heard());
    assert_eq!(
        (levels(&play), play.puts()[2]),
        (vec![0, 64, 64, 64, 64, 64], "3 36 0")
    );
}

#[test]
fn lingo_plays_mixes_and_fades_sounds() {
    let script = "on startMovie\npuppetSound \"tone\"\nput soundBusy(1)\nupdateStage\nput soundBusy(1)\ndelay 5\n\
                  set the volume of sound 2 to 64\npuppetSound 2, \"tone\"\ndelay 6\nsound stop 2\nsound fadeOut 1, 12\n\
                  repeat while soundBusy(1)\nend repeat\nput the ticks\nend";
    let play = with_sound(script).play(heard());
    assert_eq!(
        (levels(&play), play.puts()),
        (vec![64, 80, 48, 16], vec!["0", "1", "24"])
    );
}

#[test]
fn a_sound_file_is_played_and_a_missing_one_is_named() {
    let movie = Movie::new(BOX).file("main.lingo", "on startMovie\nsound playFile 1, \"a\"\nsound playFile 2, \"b\"\nsound playFile 3, \"c\"\nend");
    let path = movie.build();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 1000,
        bits_per_sample: 8,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(path.with_file_name("A.WAV"), spec).unwrap();
    (0..200).for_each(|_| wav.write_sample(10i8).unwrap());
    wav.finalize().unwrap();
    let info = aifc::AifcWriteInfo {
        channels: 1,
        sample_rate: 1000.0,
        ..Default::default()
    };
    let mut aiff = aifc::AifcWriter::new(
        std::fs::File::create(path.with_file_name("b.aif")).unwrap(),
        &info,
    )
    .unwrap();
    aiff.write_samples_i16(&[5 << 8; 100])
        .and_then(|()| aiff.finalize())
        .unwrap();
    let play = Play::of(&path, heard()).unwrap();
    assert_eq!(levels(&play), [15, 10]);
    assert_eq!(
        play.log,
        "WARNING: the sound \"c\" is not played: it is not in the movie's folder\n"
    );
}

#[derive(Default)]
struct Film {
    millis: u32,
    pictures: Vec<(u32, Picture)>,
}

impl Screen for Film {
    fn advance(&mut self, millis: u32) -> io::Result<()> {
        self.millis = millis;
        Ok(())
    }

    fn present(&mut self, width: u32, _: u32, pixels: &[[u8; 3]]) -> io::Result<()> {
        self.pictures.push((
            self.millis,
            Picture {
                width: width as usize,
                pixels: pixels.into(),
            },
        ));
        Ok(())
    }
}

fn film(movie: &Chunks) -> Vec<(u32, Picture)> {
    let (folder, mut film) = (tempfile::tempdir().unwrap(), Film::default());
    let path = folder.path().join("a.dir");
    framelab_testkit::write(&path, movie.rifx(b"MV93", 0));
    let output = Output {
        folder: folder.path().join("out"),
        state: false,
        log_frames: false,
    };
    let settings = Settings {
        duration: Some(5000),
        ..Settings::default()
    };
    let played = play_on(Some(&mut film), &path, settings, &output, &mut io::sink()).unwrap();
    assert_eq!(played.ending, Ending::Finished);
    film.pictures
}

/// White in frame 1, and black from frame 2.
fn turning_black(script: &str) -> Chunks {
    Chunks::of(
        &Movie::new(&format!("{BOX}[[sprite]]\nmember = 'box'\nframes = '2-4'"))
            .file("main.lingo", script),
    )
}

#[test]
fn every_transition_takes_its_time_and_shows_both_pictures() {
    for kind in 1..=52 {
        let film = film(
            turning_black("")
                .patch(2, 2, &[2, 1, 0, kind])
                .patch(3, 5, &[0]),
        );
        let black: Vec<_> = film
            .iter()
            .map(|it| it.1.sketch().matches('#').count())
            .collect();
        assert!(
            black.is_sorted() && black[0] == 0 && black.ends_with(&[256]),
            "{kind}: {black:?}"
        );
        // On so small a stage, each band of the blinds is one pixel wide.
        assert!(
            black.len() > 2 || [37, 49].contains(&kind),
            "{kind}: {black:?}"
        );
        assert!(film.last().unwrap().0 <= 600, "{kind}");
    }
    let halfway = |kind| {
        let film = film(&turning_black(&format!(
            "on exitFrame\nif the frame = 1 then puppetTransition {kind}, 2\nend"
        )));
        film.iter().rfind(|it| it.0 <= 340).unwrap().1.sketch()[8 * 17..][..16].to_owned()
    };
    assert_eq!(
        [1, 2, 5, 11].map(halfway),
        [
            "########........",
            "........########",
            "....########....",
            "........########"
        ]
    );
    let play = turning_black("on exitFrame\nput the ticks\nend")
        .patch(2, 2, &[4, 1, 0, 1])
        .patch(3, 5, &[0])
        .play(few());
    assert_eq!((play.story(), play.played.frames), ("0, 65, 71".into(), 3));
}

#[test]
fn palettes_fade_and_cycle() {
    let corner = |movie: &Chunks| {
        film(movie)
            .iter()
            .map(|it| it.1.at(0, 0)[2])
            .collect::<Vec<_>>()
    };
    let effect = |flags: u8, speed: u8| [0xFF, 0xFF, 0x80, 0x82, flags, speed, 0, 2, 0, 1];
    let white =
        || Chunks::of(&Movie::new(&format!("palette = 'mac'\n{BOX}")).file("main.lingo", ""));
    let once = |flags, speed| {
        corner(
            white()
                .patch(2, 20, &effect(flags, speed))
                .patch(3, 20, &[0; 10]),
        )
    };
    assert_eq!(once(0x60, 26), [255, 127, 0, 127, 255]);
    assert_eq!(once(0x80, 30), [255, 153, 204, 255]);
    assert_eq!(
        corner(white().patch(2, 20, &effect(0x84, 30))),
        [255, 153, 204, 255]
    );
    assert_eq!(
        corner(white().patch(2, 20, &effect(0x64, 30))),
        [255, 127, 0]
    );
}

/// Made by netpbm's `ppmtopict` and by ImageMagick, of a picture of 8×2: red, red, green, blue and
/// four of white, over black.
pub const PICTS: [&[u8]; 2] = [
    include_bytes!("indexed.pict"),
    include_bytes!("direct.pict"),
];

pub fn with_picture(pict: &[u8], depth: u8) -> Chunks {
    let toml = "stage = [8, 2]\npalette = 'mac'\n[[member]]\nname = 'a'\nshape = 'rect'\nsize = [8, 2]\n[[sprite]]\nmember = 'a'";
    let mut chunks = Chunks::of(&Movie::new(toml));
    chunks.replace_member(1, "a", 5, (b"PICT", pict.into()));
    chunks.patch(1, 48, &words(&[1, 4])).one(b"VWCF")[29] = depth;
    chunks
}

#[test]
fn a_pict_member_is_drawn_and_a_deep_stage_keeps_its_colours() {
    for pict in PICTS {
        for (depth, red) in [(8, [255, 0, 0]), (32, [250, 1, 2])] {
            let play = with_picture(&pict[512..], depth).play(few());
            let picture = play.picture(1);
            assert_eq!(
                (picture.sketch(), picture.at(1, 0), picture.at(3, 0)),
                ("oooo.... ########".into(), red, [0, 0, 255])
            );
            assert_eq!(play.log, "");
        }
    }
    let shapes = [
        words(&[0, 0, 0, 2, 8, 0x1101]),
        vec![0x31],
        words(&[0, 1, 1, 3]),
        vec![0x51],
        words(&[0, 0, 2, 2]),
        vec![0xFF],
    ];
    let play = with_picture(&shapes.concat(), 8).play(few());
    assert_eq!(play.picture(1).sketch(), ".##..... ........");
    assert_eq!(
        play.log,
        "WARNING: member 1 is a PICT of which only bitmaps and rectangles are drawn\n"
    );
}

#[test]
fn a_serif_and_a_fixed_font_stand_beside_the_sans() {
    let script = "on startMovie\nrepeat with font in [\"Geneva\", \"Times New Roman\", \"Monaco\"]\nset the textFont of field 1 to font\n\
                  put the textFont of field 1, charPosToLoc(member 1, 3), charPosToLoc(member 1, 5)\nend repeat\nset the textSize of field 1 to 48\nput charPosToLoc(member 1, 2)\nend";
    let toml = "stage = [99, 20]\nscript = 'main.lingo'\n[[member]]\nname = 'a'\ntext = 'iimm'\nsize = [99, 20]";
    let play = Movie::new(toml).file("main.lingo", script).play();
    assert_eq!(
        play.puts()[..3],
        [
            "\"Helvetica\" point(6, 12) point(24, 12)",
            "\"Times\" point(6, 12) point(24, 12)",
            "\"Courier\" point(14, 12) point(28, 12)"
        ]
    );
    assert!(play.puts()[3].starts_with("point(30, "), "{}", play.log);
    let drawn = |font| {
        Movie::new(&format!("{toml}\n[[sprite]]\nmember = 'a'"))
            .file(
                "main.lingo",
                format!("on startMovie\nset the textFont of field 1 to \"{font}\"\nend"),
            )
            .play()
            .picture(1)
    };
    assert!(drawn("Times") != drawn("Geneva"));
}
