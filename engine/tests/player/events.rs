//! The playhead and its messages, where the samples and the D4 unit suite do not reach.

use framelab_engine::{Ending, Version};

use crate::stage::Movie;

const BOX: &str = "[[member]]\nname = 'box'\nshape = 'rect'\nsize = [4, 4]\n";

fn with_box(head: &str, rest: &str) -> Movie {
    Movie::new(&format!("stage = [32, 32]\n{head}\n{BOX}{rest}"))
}

#[test]
fn a_play_ends_with_the_score_the_limit_or_a_pause_that_nothing_can_end() {
    let ending = |script: &str, frames| {
        let mut movie = Movie::scripted(script);
        movie.settings.frames = frames;
        let play = movie.play();
        let pictures = std::fs::read_dir(play.out.path()).unwrap().count() - 1;
        assert_eq!(pictures, play.played.frames as usize);
        (play.played.ending, play.played.frames)
    };
    assert_eq!(ending("", Some(9)), (Ending::Finished, 3));
    assert_eq!(ending("", Some(2)), (Ending::FrameLimit, 2));
    assert_eq!(
        ending("on startMovie\nhalt\nend", None),
        (Ending::Finished, 1)
    );
    assert_eq!(
        ending("on exitFrame\npause\nend", None),
        (Ending::Finished, 1)
    );
    assert_eq!(
        ending("on exitFrame\npause\nend", Some(9)),
        (Ending::FrameLimit, 9)
    );
    assert_eq!(
        ending("on exitFrame\ngo the frame\nend", None),
        (Ending::FrameLimit, 1000)
    );
}

#[test]
fn go_is_reentrant_two_enter_frames_deep() {
    let script = "on enterFrame\nput \"in\" && the frame\nif the frame < 3 then go the frame + 1\nput \"out\"\nend\n\
                  on exitFrame\nput \"exit\" && the frame\nend";
    assert_eq!(
        Movie::scripted(script).play().story(),
        "in 1, in 2, out, out, exit 3"
    );
}

#[test]
fn markers_and_play_done() {
    let toml = "frames = 6\nscript = 'main.lingo'\n[[frame]]\nframes = 3\nlabel = 'End'\n[[frame]]\nframes = 5\nlabel = 'Aside'";
    let script = "on exitFrame\nput the frame\ncase the frame of\n1:\nplay \"aside\"\nput \"back\"\n6: play done\n2: go next\n\
                  3:\nput marker(1), label(\"END\"), the frameLabel\nhalt\nend case\nend";
    let play = Movie::new(toml).file("main.lingo", script).play();
    assert_eq!(
        play.puts(),
        ["1", "5", "6", "\"back\"", "2", "3", "5 3 \"End\""]
    );
}

#[test]
fn the_rules_decide_the_events_and_how_long_lingos_changes_last() {
    let mut movie = with_box(
        "version = 6\nframes = 2\nscript = 'main.lingo'",
        "[[sprite]]\nmember = 'box'\nscript = 'own.lingo'",
    )
    .file(
        "own.lingo",
        "on beginSprite me\nput \"begin\" && the spriteNum of me\nend",
    )
    .file(
        "main.lingo",
        "on enterFrame\nput the locH of sprite 1\nset the locH of sprite 1 to 9\nend",
    );
    assert_eq!(movie.play().story(), "begin 1, 0, 9");
    movie.settings.rules = Some(Version::D4);
    assert_eq!(movie.play().story(), "0, 0");
}

#[test]
fn a_puppet_keeps_its_place_until_it_is_given_back() {
    let script = "on enterFrame\nput the locH of sprite 1\npuppetSprite 1, the frame < 3\nset the locH of sprite 1 to 9\nend";
    let movie = with_box(
        "frames = 4\nscript = 'main.lingo'",
        "[[sprite]]\nmember = 'box'\nat = [2, 0]",
    )
    .file("main.lingo", script);
    assert_eq!(movie.play().story(), "2, 9, 9, 2");
}

#[test]
fn one_behaviours_go_does_not_rob_the_next_of_exit_frame() {
    let sprites = "[[sprite]]\nmember = 'box'\nscript = 'hold.lingo'\n[[sprite]]\nmember = 'box'\nscript = 'say.lingo'";
    let mut movie = with_box("version = 6\nframes = 2", sprites)
        .file("hold.lingo", "on exitFrame me\ngo the frame\nend")
        .file("say.lingo", "on exitFrame me\nput the frame\nend");
    movie.settings.frames = Some(3);
    assert_eq!(movie.play().story(), "1, 1, 1");
}

#[test]
fn input_is_logged_with_what_it_hit_and_a_drag_moves_a_moveable_sprite() {
    let movie = with_box(
        "frames = 3\nscript = 'main.lingo'",
        "[[sprite]]\nmember = 'box'\nmovable = true",
    )
    .file("main.lingo", "on stopMovie\nput the loc of sprite 1\nend")
    .input("2 click 30 30\n1 drag 1 1 11 21\n3 key a");
    let expected = r#"input: frame 1: down 1 1 on sprite 1 (member 1 "box")
input: frame 1: move 11 21 over sprite 1 (member 1 "box")
input: frame 1: up 11 21 on sprite 1 (member 1 "box")
input: frame 2: down 30 30 on no sprite
input: frame 2: up 30 30 on no sprite
input: frame 3: key 'a' to no field
-- point(10, 20)
"#;
    assert_eq!(movie.play().log, expected);
}

#[test]
fn a_handler_that_waits_for_the_button_sees_the_rest_of_the_drag() {
    let script = "on mouseDown\nrepeat while the stillDown\nend repeat\nput the mouseH\nend\non mouseUp\nput \"up\"\nend";
    for input in ["1 drag 1 1 9 9", "1 down 1 1\n2 move 9 9\n3 up 9 9"] {
        assert_eq!(Movie::scripted(script).input(input).play().story(), "9, up");
    }
}

#[test]
fn a_window_plays_beside_the_stage_and_takes_its_own_clicks() {
    let script = "on startMovie\nset w = window \"tool\"\nset the fileName of w to \"inner\"\n\
                  set the rect of w to rect(the stageLeft + 2, the stageTop, the stageLeft + 4, the stageTop + 1)\nopen w\n\
                  tell w to put the movieName\nend\non mouseUp\nput \"stage\"\nforget window \"tool\"\nend";
    let play = Movie::new("stage = [5, 1]\nframes = 4\nscript = 'main.lingo'\nlinks = 'inner'")
        .file("main.lingo", script)
        .file(
            "inner/movie.toml",
            "stage = [2, 1]\nbackground = 255\nscript = 'own.lingo'",
        )
        .file(
            "inner/own.lingo",
            "on mouseUp\nput \"window\" && the mouseH\nend\non stopMovie\nput \"gone\"\nend",
        )
        .input("2 click 3 0\n3 click 0 0")
        .play();
    assert_eq!(play.story(), "inner.dir, window 1, stage, gone");
    assert_eq!(
        [2, 4].map(|frame| play.picture(frame).sketch()),
        ["..##.", "....."]
    );
}
