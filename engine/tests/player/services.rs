//! Waits, time-outs, the other mouse events, FileIO, and scripts that have mistakes.

use std::fs;

use framelab_engine::{Ending, InputScript, Settings};

use crate::chunks::Chunks;
use crate::stage::{Movie, Play};

#[test]
fn the_tempo_channel_waits_for_a_click_or_a_key() {
    let mut movie = Chunks::of(&Movie::scripted(
        "on exitFrame\nput the frame, the ticks\nend",
    ));
    movie
        .patch(1, 4, &[10])
        .patch(2, 4, &[128])
        .patch(3, 4, &[0]);
    for (input, story) in [
        ("", "1 0"),
        ("1 click 1 1", "1 0"),
        ("5 click 1 1", "1 0, 2 24, 3 30"),
        ("3 key a", "1 0, 2 12, 3 18"),
    ] {
        let play = movie.play(Settings {
            input: InputScript::parse(input.as_bytes()).unwrap(),
            ..Settings::default()
        });
        assert_eq!(
            (play.story().as_str(), play.played.ending),
            (story, Ending::Finished),
            "{input}"
        );
    }
}

#[test]
fn a_time_out_comes_after_a_while_without_input() {
    let script = "on startMovie\npuppetTempo 10\nset the timeoutLength to 18\nwhen timeOut then put \"primary\"\npause\nend\n\
                  on timeOut\nput the ticks, the lastClick\nend\non mouseDown\nput the doubleClick\nend\non keyDown\nput the keyCode\nend";
    let story = Movie::scripted(script)
        .input("5 click 1 1\n6 click 1 1\n6 key Z\\r")
        .play()
        .story();
    assert_eq!(
        story,
        "primary, 18 18, 0, 1, 6, 36, primary, 48 18, primary, 66 36"
    );
}

#[test]
fn sprites_hear_the_pointer_come_and_go_and_the_right_button() {
    let handlers = [
        "mouseEnter",
        "mouseWithin",
        "mouseLeave",
        "rightMouseDown",
        "rightMouseUp",
        "mouseUp",
    ];
    let story = |version| {
        let toml = format!(
            "version = {version}\nstage = [16, 16]\nframes = 4\n[[member]]\nname = 'a'\nshape = 'rect'\nsize = [8, 8]\n[[sprite]]\nmember = 'a'\nscript = 'a.lingo'"
        );
        let script = handlers
            .map(|it| format!("on {it}\nput \"{it}\"\nend\n"))
            .concat();
        Movie::new(&toml)
            .file("a.lingo", script)
            .input("2 move 1 1\n3 rightclick 2 2\n4 move 9 9")
            .play()
            .story()
    };
    assert_eq!(
        story(6),
        "mouseEnter, mouseWithin, rightMouseDown, rightMouseUp, mouseWithin, mouseLeave"
    );
    assert_eq!(story(4), "mouseUp");
}

#[test]
fn file_io_reads_the_movies_folder_and_writes_beside_the_results() {
    let script = "on startMovie\nset f = FileIO(mNew, \"read\", \"D:\\GAME\\notes.txt\")\nput f(mReadLine), f(mReadWord), f(mReadChar), f(mGetLength)\n\
        put f(mWriteString, \"no\")\nf(mDispose)\nset f = FileIO(mNew, \"append\", \"notes.txt\")\nf(mWriteString, \"!\")\nf(mDispose)\n\
        put FileIO(mNew, \"read\", \"../secret\"), FileIO(mNew, \"?read\", \"TEXT\")\n\
        set x = new(xtra \"fileio\")\nopenFile x, \"NOTES.TXT\", 1\nsetPosition x, 4\nput readFile(x), status(x)\n\
        createFile x, \"../../1.png\"\nopenFile x, \"1.png\", 2\nwriteString x, \"é\"\nend";
    let movie = Movie::scripted(script);
    let path = movie.build();
    fs::write(path.with_file_name("NOTES.TXT"), "one\r two three").unwrap();
    fs::write(path.parent().unwrap().with_file_name("secret"), "no").unwrap();
    let play = Play::of(&path, movie.settings.clone()).unwrap();
    assert_eq!(
        play.puts(),
        [
            "\"one\\r\" \"two\" 32 14",
            "-123",
            "-43 -43",
            "\" two three!\" 0"
        ]
    );
    assert!(
        play.log.ends_with("file: 1.png has 1 bytes\n"),
        "{}",
        play.log
    );
    let saved = |name| fs::read(play.out.path().join(name)).unwrap();
    assert_eq!(
        (saved("notes.txt.saved"), saved("1.png.saved")),
        (b"one\r two three!".into(), vec![0xE9])
    );
    assert_eq!(
        fs::read(path.with_file_name("NOTES.TXT")).unwrap(),
        b"one\r two three"
    );
}

#[test]
fn file_io_has_a_limit() {
    for body in [
        "set f = FileIO(mNew, \"write\", \"a\" & random(9999))",
        "f(mWriteString, s)",
    ] {
        let script = format!(
            "on startMovie\nset s = \"x\"\nrepeat with i = 1 to 20\nput s after s\nend repeat\nset f = FileIO(mNew, \"write\", \"a\")\nrepeat while 1\n{body}\nend repeat\nend"
        );
        assert!(
            Movie::scripted(&script)
                .play()
                .error()
                .starts_with("FileIO holds over 256 files or 16 MB")
        );
    }
}

/// The compiler refuses mistakes, so the text is put into the file.
fn with_source(source: &[u8]) -> Play {
    let blank = format!("--{}", "x".repeat(source.len() - 2));
    let mut file = Movie::scripted(&blank).build_bytes();
    let start = file
        .windows(blank.len())
        .position(|it| it == blank.as_bytes())
        .unwrap();
    file[start..][..source.len()].copy_from_slice(source);
    Chunks::read(&file).play(Settings::default())
}

#[test]
fn a_mistake_stops_the_play_only_when_its_handler_is_called() {
    let play = with_source(b"on bad\rput 1\rput (2 ?\rend\ron startMovie\rput 3\rend\ron exitFrame\rif the frame = 2 then bad\rend");
    let lines: Vec<_> = play.log.lines().take(3).collect();
    assert_eq!(
        lines,
        [
            "WARNING: script \"main\" of test.dir has a part that fails if it is called: line 3: '?' has no meaning in Lingo",
            "-- 3",
            "ERROR: syntax error: '?' has no meaning in Lingo, in bad (script \"main\", line 3), in frame 2 of test.dir"
        ]
    );
}

#[test]
fn source_may_hold_control_characters_macros_and_either_continuation() {
    let source = b"macro sum a, b\rreturn a \xC2\r+ b\xC2\r+ \x04 1\xAC\r\ron startMovie\rput sum(1, \xAC \r2)\rend\0";
    assert_eq!(with_source(source).story(), "4");
}

#[test]
fn a_constraint_holds_a_sprite_that_is_set_or_dragged() {
    let toml = "stage = [32, 32]\nframes = 2\nscript = 'main.lingo'\n[[member]]\nname = 'a'\nshape = 'rect'\nsize = [8, 8]\n\
                [[sprite]]\nmember = 'a'\n[[sprite]]\nmember = 'a'\nmovable = true";
    let script = "on startMovie\nset the constraint of sprite 2 to 1\nset the locH of sprite 2 to 20\nput the loc of sprite 2\nend\n\
                  on mouseUp\nput the loc of sprite 2\nend";
    let story = Movie::new(toml)
        .file("main.lingo", script)
        .input("1 drag 10 1 5 30")
        .play()
        .story();
    assert_eq!(story, "point(8, 0), point(3, 8)");
}
