//! Drawing, where the reference pictures and the samples do not reach.

use framelab_engine::Version;

use crate::stage::Movie;

fn shape(stage: &str, member: &str, sprite: &str) -> Movie {
    Movie::new(&format!(
        "stage = {stage}\npalette = 'mac'\n[[member]]\nname = 'it'\n{member}\n[[sprite]]\nmember = 'it'\n{sprite}"
    ))
}

#[test]
fn shapes_have_their_outlines_and_are_clipped_to_the_stage() {
    for (member, sprite, expected) in [
        (
            "shape = 'rect'\nsize = [4, 4]",
            "at = [-2, 2]",
            ".... .... ##.. ##..",
        ),
        (
            "shape = 'rect'\nsize = [4, 4]\nfilled = false\nborder = 1",
            "",
            "#### #..# #..# ####",
        ),
        ("shape = 'oval'\nsize = [4, 4]", "", ".##. #### #### .##."),
        (
            "shape = 'line'\nsize = [4, 4]\nborder = 1",
            "",
            "#... .#.. ..#. ...#",
        ),
        (
            "shape = 'rect'\nsize = [4, 4]",
            "at = [-900, 900]",
            ".... .... .... ....",
        ),
    ] {
        assert_eq!(
            shape("[4, 4]", member, sprite).play().picture(1).sketch(),
            expected,
            "{member}"
        );
    }
}

#[test]
fn trails_stay_behind() {
    let sketch = |trails: bool| {
        let sprite = format!("to = [4, 0]\nframes = '1-3'\ntrails = {trails}");
        shape("[5, 1]", "shape = 'rect'\nsize = [1, 1]", &sprite)
            .play()
            .picture(3)
            .sketch()
    };
    assert_eq!([sketch(false), sketch(true)], ["....#", "#.#.#"]);
}

#[test]
fn blend_mixes_with_the_stage() {
    let colour = |blend: u8| {
        shape(
            "[1, 1]",
            "shape = 'rect'\nsize = [1, 1]",
            &format!("ink = 'blend'\nblend = {blend}"),
        )
        .play()
        .picture(1)
        .at(0, 0)
    };
    assert_eq!(
        [0, 20, 60, 100].map(colour),
        [[255; 3], [0xCC; 3], [0x66; 3], [0; 3]]
    );
}

#[test]
fn text_is_drawn_in_the_font_and_wrapped_at_spaces() {
    // In Helvetica 12 an L is 7 pixels wide and 9 high.
    let play = shape("[16, 40]", "text = 'L LL'\nsize = [14, 14]", "").play();
    let picture = play.picture(1);
    let black = |rows: std::ops::Range<usize>| {
        picture.pixels[rows.start * 16..rows.end * 16]
            .iter()
            .filter(|pixel| **pixel == [0; 3])
            .count()
    };
    assert_eq!(
        [black(0..16), black(16..40)],
        [13, 26],
        "{}",
        picture.sketch().replace(' ', "\n")
    );
}

#[test]
fn a_film_loop_moves_on_go_the_frame_only_under_later_rules() {
    let toml = "stage = [3, 1]\n[[member]]\nname = 'dot'\nshape = 'rect'\nsize = [1, 1]\n\
                [[member]]\nname = 'walk'\nloop = 3\n[[member.sprite]]\nmember = 'dot'\nto = [2, 0]\n\
                [[sprite]]\nmember = 'walk'\nat = [1, 0]\n[[frame]]\nframes = 2\nscript = 'hold.lingo'";
    let mut movie = Movie::new(toml).file("hold.lingo", "on exitFrame\ngo the frame\nend");
    for (rules, expected) in [
        (None, ["#..", ".#.", ".#.", ".#."]),
        (Some(Version::D5), ["#..", ".#.", "..#", "#.."]),
    ] {
        movie.settings.rules = rules;
        let play = movie.play();
        assert_eq!(
            [1, 2, 3, 4].map(|frame| play.picture(frame).sketch()),
            expected
        );
    }
}

#[test]
fn a_screenshot_stays_in_the_output_folder_and_cannot_pass_for_a_frame() {
    let shoot = |name: &str| {
        Movie::scripted(&format!("on startMovie\nopenXlib \"UnitTest\"\nset u = UnitTest(mNew)\nu(mScreenshot, \"{name}\")\nend")).play()
    };
    assert_eq!(shoot("../..\\shot").picture("shot").width, 16);
    for name in ["2", "", "a/..", ".hidden"] {
        assert!(
            shoot(name).error().contains("cannot name a picture"),
            "{name}"
        );
    }
}
