//! Seeded mutation of movies, Lingo and input scripts. Each mutant must be played or refused with a
//! reason; a panic fails the test. `FRAMELAB_FUZZ=N` runs N times as many.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use framelab_engine::{InputScript, PlayError, Settings, lingo};

use crate::stage::{Movie, Play, build};
use crate::{bytecode, containers, media};

fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("FRAMELAB_FUZZ").map_or(1, |times| times.parse().unwrap())
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../targets/samples")
}

fn mutate(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..bytes.len());
        let value = [
            0,
            1,
            0x7F,
            0x80,
            0xFF,
            rng.u8(..),
            bytes[at] ^ 1 << rng.u8(..8),
        ][rng.usize(..7)];
        let end = (at + [1, 1, 2, 4][rng.usize(..4)]).min(bytes.len());
        bytes[at..end].fill(value);
    }
    bytes
}

/// Small, so that most mutations hit a structure and not pixels.
fn movie_of_every_kind(version: u8) -> Movie {
    let toml = format!(
        "version = {version}\nstage = [24, 24]\nframes = 3\nscript = 'main.lingo'\n\
         [[member]]\nname = 'deep'\nbitmap = 'a.png'\n[[member]]\nname = 'mono'\nbitmap = 'b.png'\ndepth = 1\n\
         [[member]]\nname = 'oval'\nshape = 'oval'\nsize = [9, 9]\n[[member]]\nname = 'words'\ntext = 'a b'\nsize = [9, 9]\neditable = true\n\
         [[member]]\nname = 'walk'\nloop = 2\n[[member.sprite]]\nmember = ['deep', 'oval']\n[[member]]\nname = 'guest'\nmovie = 'inner'\n\
         [[sprite]]\nmember = 'deep'\nink = 'mask'\nsize = [9, 9]\n[[sprite]]\nmember = 'mono'\nink = 'matte'\nscript = 'own.lingo'\ntrails = true\nto = [5, 5]\n\
         [[sprite]]\nmember = 'words'\n[[sprite]]\nmember = 'walk'\n[[sprite]]\nmember = 'guest'\n[[frame]]\nframes = 2\nlabel = 'two'"
    );
    Movie::new(&toml)
        .file(
            "a.png",
            framelab_testkit::png(6, 4, |x, _| [x as u8 / 3 * 200, 0, 0, 255]),
        )
        .file("b.png", framelab_testkit::flat_png(4, 4, [0; 3]))
        .file("inner/movie.toml", "stage = [4, 4]")
        .file("main.lingo", "on startMovie\ngo \"two\"\nend")
        .file("own.lingo", "on mouseUp\nput 1\nend")
        .input("1 drag 1 1 2 2\n2 key a")
}

/// Says whether the mutant was played.
fn survives(path: &Path, bytes: &[u8], settings: &Settings, seed: u64) -> bool {
    fs::write(path, bytes).unwrap();
    match std::panic::catch_unwind(|| {
        Play::of(
            path,
            Settings {
                steps: 20_000,
                ..settings.clone()
            },
        )
    }) {
        Ok(Ok(_)) => true,
        Ok(Err(PlayError::Open(_))) => false,
        other => panic!("seed {seed}: {other:?}"),
    }
}

#[test]
fn mutated_movies_are_played_or_refused() {
    for version in [4, 6] {
        let movie = movie_of_every_kind(version);
        assert_eq!(movie.play().played.frames, 2);
        let path = movie.build();
        let original = fs::read(&path).unwrap();
        let played = rounds(400)
            .filter(|&seed| {
                survives(
                    &path,
                    &mutate(&original, &mut Rng::with_seed(seed)),
                    &movie.settings,
                    seed,
                )
            })
            .count();
        assert!(
            0 < played && played < rounds(400).count(),
            "{played} were played"
        );
    }
}

#[test]
fn mutated_real_movies_are_played_or_refused() {
    let Some(corpus) = framelab_testkit::corpus() else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings {
        frames: Some(1),
        ..Settings::default()
    };
    for name in ["D4-win/PALSWITC.DIR", "D5-win/switch_movie_test_movie1.dir"] {
        let original = fs::read(corpus.join("director-tests").join(name)).unwrap();
        let path = folder.path().join("mutant.dir");
        let played = rounds(40)
            .filter(|&seed| {
                survives(
                    &path,
                    &mutate(&original, &mut Rng::with_seed(seed)),
                    &settings,
                    seed,
                )
            })
            .count();
        assert!(played > 0, "{name}");
    }
}

/// Those of the corpus are tried where it is.
#[test]
fn mutated_containers_bytecode_and_media_are_played_or_refused() {
    let mut sounding = media::with_picture(&media::PICTS[1][512..], 8);
    sounding.replace_member(1, "a", 6, (b"snd ", media::snd()[..60].into()));
    let mut files = vec![
        bytecode::assembled(bytecode::CONSTRUCTS).rifx(b"MV93", 0),
        containers::windows_projector(b"PJ93", &containers::two_movies()),
        media::with_picture(&media::PICTS[0][512..], 8).rifx(b"MV93", 0),
        media::with_picture(&media::PICTS[1][512..], 32).rifx(b"MV93", 0),
        sounding.patch(1, 6, &[0, 1]).rifx(b"MV93", 0),
    ];
    if let Some(mut fork) = containers::fork_of("D3-mac/eventsd3.bin") {
        // A small stage is drawn sooner.
        let stage = fork
            .windows(8)
            .position(|it| it == [0, 144, 0, 192, 2, 112, 3, 64])
            .unwrap();
        fork[stage + 4..][..4].copy_from_slice(&[0, 150, 0, 200]);
        files.extend([
            containers::riff(&fork, |tag, payload| (tag.into(), payload.into())),
            fork,
        ]);
    }
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings {
        frames: Some(3),
        sound: true,
        ..Settings::default()
    };
    for (place, file) in files.iter().enumerate() {
        let mutant = |seed| mutate(file, &mut Rng::with_seed(seed));
        let played = rounds(250)
            .filter(|&seed| survives(&folder.path().join("a"), &mutant(seed), &settings, seed))
            .count();
        assert!(
            0 < played && played < rounds(250).count(),
            "{played} of file {place} were played"
        );
    }
}

#[test]
fn mutated_shockwave_files_are_played_or_refused() {
    let (folder, movie) = (
        tempfile::tempdir().unwrap(),
        crate::chunks::Chunks::of(&movie_of_every_kind(4)),
    );
    let played = rounds(400).filter(|&seed| {
        let mutant = |bytes: Vec<u8>| mutate(&bytes, &mut Rng::with_seed(seed));
        let file = if seed % 4 == 0 {
            mutant(movie.shockwave())
        } else {
            movie.shockwave_with(mutant)
        };
        survives(&folder.path().join("a"), &file, &containers::few(), seed)
    });
    assert!((1..rounds(400).count()).contains(&played.count()));
}

#[test]
fn mutated_bytecode_is_decompiled_into_lingo_or_into_a_failure() {
    let mut movie = bytecode::assembled(bytecode::CONSTRUCTS);
    let original = movie.one(b"Lscr").clone();
    let code = 138..138 + crate::chunks::be32(&original, 96);
    let decompiled = rounds(3000).filter(|&seed| {
        let mutant = mutate(&original[code.clone()], &mut Rng::with_seed(seed));
        movie.one(b"Lscr")[code.clone()].copy_from_slice(&mutant);
        let listing = framelab_engine::outline::outline(&movie.rifx(b"MV93", 0))
            .unwrap()
            .script;
        !listing.contains("cannot be decompiled")
    });
    assert!((1..rounds(3000).count()).contains(&decompiled.count()));
}

#[test]
fn a_movie_that_is_cut_short_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = build(&samples().join("d6/01-start-order"), folder.path());
    let whole = fs::read(&path).unwrap();
    for length in (0..whole.len() - 1).step_by(whole.len() / 60) {
        assert!(
            !survives(&path, &whole[..length], &Settings::default(), length as u64),
            "{length} bytes were played"
        );
    }
}

#[test]
fn mutated_lingo_is_compiled_or_refused_at_a_place_inside_it() {
    let source = "global g\non h a, b -- why\nrepeat with i = 1 down to -2\nif the a of sprite i <> \"x\" then\nset g to f(1, 2) & a\n\
else if not b then\nexit repeat\nend if\nend repeat\nend\n".to_owned()
        + "factory f\nmethod m a\ncase a of\n1, 2: go to frame 1 of movie \"é\"\notherwise a.b[1] = [#c: -1.5e3]\nend case\n\
           tell the stage to put the last word of field 1 after char 1 to 2 of a\nif a then b ¬\n(1)\nelse play done";
    lingo::check(&source).unwrap();
    let words: Vec<_> = source.split_inclusive([' ', '\n', '(', '"']).collect();
    for seed in rounds(1500) {
        let (mut rng, mut words) = (Rng::with_seed(seed), words.clone());
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..words.len());
            words[at] = if rng.bool() {
                words[rng.usize(..words.len())]
            } else {
                ""
            };
        }
        let whole = words[..rng.usize(words.len() / 2..=words.len())].concat();
        let text = if seed % 4 == 0 {
            String::from_utf8_lossy(&mutate(whole.as_bytes(), &mut rng)).into_owned()
        } else {
            whole
        };
        if let Err(error) = lingo::check(&text) {
            let before = text[..error.offset].replace("\r\n", "\n");
            assert_eq!(
                error.line as usize,
                1 + before.matches(['\r', '\n']).count(),
                "seed {seed}"
            );
        }
    }
}

/// Commands and properties, with arguments of every kind. The alertHook lets the play go on after an error.
#[test]
fn any_arguments_give_a_result_or_an_error() {
    const VALUES: &str = "0;1;2;5;-1;the maxInteger;-the maxInteger - 1;1e300;\"\";\"é b,c\";\"inner\";#a;VOID;[];g;[#a: g];point(1, 2);\
        rect(9, 9, -40000, 40000);sprite 1;member 4;member 6;script \"main\";the stage;window \"inner\";the actorList";
    const FORMS: &str = "add @, @;addAt @, @, @;addProp @, @, @;append @, @;setAt @, @, @;setaProp @, @, @;deleteAt @, @;deleteProp @, @;\
        deleteOne @, @;deleteAll @;sort @;put getAt(@, @), getProp(@, @);put findPosNear(@, @);put chars(@, @, @);put max(@, @);put @ + @;\
        put @ / @;put @ mod @;put @ < @;put -@;put random(@), abs(@);put numToChar(@);put word @ to @ of @;put @ into char @ to @ of g;\
        delete item @ of field 4;put union(@, @);put marker(@);put charPosToLoc(@, @);put param(@);go @;play @;play done;sendSprite @, @;call @, @;\
        puppetSprite @, @;puppetPalette @;delay @;open @;forget @;tell @ to go @;updateStage;set the timer to @;set the actorList to @;\
        set the rect of @ to @;set the member of sprite @ to @;set the width of sprite @ to @;set the locH of sprite @ to @;set the ink of sprite @ to @;\
        set the text of @ to @;set the textSize of @ to @;set the fileName of @ to @;set the floatPrecision to @;set the itemDelimiter to @;puppetSound @, @;sound fadeOut @, @;sound playFile @, @;puppetTransition @, @, @;puppetPalette @, @;\
        spriteBox @, @, @, @, @;put constrainH(@, @);duplicate @, @;set the timeoutLength to @;set the timeoutLapsed to @;set the soundLevel to @;\
        set the volume of sound @ to @;put FileIO(mNew, @, @);put the name of castLib @;set g = @";
    let (values, forms): (Vec<_>, Vec<_>) =
        (VALUES.split(';').collect(), FORMS.split(';').collect());
    let mut finished = 0;
    for seed in rounds(12) {
        let mut rng = Rng::with_seed(seed);
        let mut script = "global g\non prepareMovie\nset g = [1]\nset the alertHook to script \"main\"\nend\non alertHook\nreturn 1\nend\n\
                          on startMovie\nrepeat with i = 1 to 150\nsendSprite 1, symbol(\"h\" & i)\nend repeat\nput \"through\"\nend\n".to_owned();
        for handler in 1..=150 {
            let mut statement = forms[rng.usize(..forms.len())].to_owned();
            while statement.contains('@') {
                statement =
                    statement.replacen('@', &format!("({})", values[rng.usize(..values.len())]), 1);
            }
            script += &format!("on h{handler}\n{statement}\nend\n");
        }
        let mut movie = movie_of_every_kind(6).file("main.lingo", script);
        movie.settings.frames = Some(100);
        finished += usize::from(movie.play().log.contains("through"));
    }
    assert!(finished > 0, "no script got through its handlers");
}

#[test]
fn mutated_input_scripts_are_read_or_refused_at_a_line() {
    let original =
        "# é\n1 click 10 20\n2 drag 1,2 3,4 # why\n3 key \"a\\\"b\" # c\n4 key x\\r\n".as_bytes();
    for seed in rounds(3000) {
        let bytes = mutate(original, &mut Rng::with_seed(seed));
        if let Err(error) = InputScript::parse(&bytes) {
            assert!(
                (1..=bytes.split(|byte| b"\r\n".contains(byte)).count()).contains(&error.line),
                "seed {seed}"
            );
            assert!(!error.message.contains(char::is_control), "seed {seed}");
        }
    }
}
