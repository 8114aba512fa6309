//! Input scripts.

use framelab_engine::{InputScript, limits};

use crate::stage::Movie;

fn parse(text: impl AsRef<[u8]>) -> InputScript {
    InputScript::parse(text.as_ref()).unwrap()
}

#[test]
fn a_script_may_be_saved_and_typed_in_many_ways() {
    let plain = "1 down 3 4\n1 up 3 4\n2 key é\n";
    let utf16: Vec<u8> = "\u{FEFF}1 click 3 4\r\n2 key é"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(parse(utf16), parse(plain));
    for text in [
        "\u{FEFF}1 click 3 4\r\n2 key é\r\n",
        "# title\r\r  1\tCLICK  3, 4 # why\r2 key é # why",
        "2 key \"é\" # out of order\n1 click 3 4",
    ] {
        assert_eq!(parse(text), parse(plain), "{text}");
    }
}

#[test]
fn keys_reach_a_field_with_their_escapes() {
    let toml = "frames = 2\nscript = 'main.lingo'\n[[member]]\nname = 'f'\ntext = ''\nsize = [99, 14]\neditable = true\n[[sprite]]\nmember = 'f'";
    let movie = Movie::new(toml)
        .file("main.lingo", "on stopMovie\nput field \"f\"\nend")
        .input("1 key a b#x\\b\\r\n2 key \" #\"");
    assert_eq!(movie.play().story(), "a b#\\r #");
}

#[test]
fn mistakes_name_their_line_and_the_mend() {
    for (line, message) in [
        (
            &b"click 1 2"[..],
            "a line starts with a frame number from 1",
        ),
        (b"0 click 1 2", "a line starts with a frame number from 1"),
        (
            b"1 tap 1 2",
            "expected click, rightclick, down, move, up, drag, wheel, key, text, press, hold, keydown, keyup, pad, axis or wait, not \"tap\"",
        ),
        (b"1 click 1 2 3", "click takes two numbers"),
        (b"1 drag 1 2", "drag takes four numbers"),
        (b"1 move 1.5 2", "\"1.5\" is not a whole number"),
        (b"1 up 1 40000", "\"40000\" is not a whole number"),
        (b"1 key", "key takes the text to type"),
        (b"1 key \"a", "the text has no closing quote"),
        (b"1 key \\q", "after a backslash comes"),
        (b"1 key \xE9", "the text is not UTF-8"),
    ] {
        let error = InputScript::parse(&[b"# first\n", line].concat())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(&format!("line 2: {message}")), "{error}");
    }
    assert!(
        InputScript::parse(&vec![b'\n'; limits::INPUT_BYTES + 1])
            .unwrap_err()
            .message
            .contains("limit")
    );
}
