//! The language.

use framelab_engine::lingo::check;

use crate::stage::Movie;

fn run(body: &str) -> String {
    Movie::scripted(&format!("on startMovie\n{body}\nend"))
        .play()
        .story()
}

#[test]
fn expressions_have_directors_values() {
    let table = [
        ("1 + 2 * 3 - 4", "3"),
        ("10 - 3 - 2", "5"),
        ("7 / 2", "3"),
        ("-7 mod 3", "-1"),
        ("7 / 2.0", "3.5000"),
        ("the maxInteger + 1", "-2147483648"),
        ("\"3\" + 4", "7"),
        ("VOID + 1", "1"),
        ("1 + 1 & 2 && \"x\"", "\"22 x\""),
        ("1 = 1 and 2 < 1 or not FALSE", "1"),
        ("\"Abc\" = \"aBC\"", "1"),
        ("#one = #ONE", "1"),
        ("\"10\" > 9", "1"),
        ("\"Director\" contains \"RECT\"", "1"),
        ("\"Director\" starts \"rect\"", "0"),
        ("integer(2.5)", "3"),
        ("integer(\"x\")", "<Void>"),
        ("integer(\"inf\")", "<Void>"),
        ("sqrt(10)", "3"),
        ("value(\"[1, #a: 2]\")", "<Void>"),
        ("value(\"[#a: 1 + 1]\")", "[#a: 2]"),
        ("[:]", "[:]"),
        ("[1, 2] * 2 + [10, 20, 30]", "[12, 24]"),
        ("point(1, 2) + 3", "point(4, 5)"),
        ("the width of rect(1, 2, 11, 22)", "10"),
        ("inside(point(11, 5), rect(1, 2, 11, 22))", "0"),
        ("[1, [2]] = [1, [2]]", "1"),
        ("getAt([5, 6], 1)", "5"),
        ("getOne([#a: 7], 7)", "#a"),
        ("max([3, 9, 4])", "9"),
        (
            "char the frame of \"ab\" & the frame of [#frame: 7]",
            "\"a7\"",
        ),
        ("[4, 5][2]", "5"),
        ("[#a: 4].a", "4"),
        ("ilk([:])", "#propList"),
        ("word 2 of \"  a   b c\"", "\"b\""),
        ("the number of words in \"  a   b c \"", "3"),
        ("item 2 of \"a,,c\"", "\"\""),
        ("the number of items in \"a,,c,\"", "4"),
        ("item 2 to 9 of \"a,b,c\"", "\"b,c\""),
        (
            "char 2 of word 2 of line 2 of (\"x\" & RETURN & \"ab cd\")",
            "\"d\"",
        ),
        ("the last word of \"ab cd\"", "\"cd\""),
        ("char 0 of \"abc\" & char 4 of \"abc\"", "\"\""),
        ("chars(\"déjà\", 2, 4)", "\"éjà\""),
        ("offset(\"J\", \"déjà\")", "3"),
        ("charToNum(\"€\") && numToChar(233)", "\"128 é\""),
        (
            "the long date && the long time",
            "\"Saturday, January 1, 2000 12:00:00 AM\"",
        ),
        ("the movieName && the moviePath", "\"test.dir C:\\\""),
    ];
    let puts: String = table
        .iter()
        .map(|(expression, _)| format!("put {expression}\n"))
        .collect();
    let play = Movie::scripted(&format!("on startMovie\n{puts}end")).play();
    let results: Vec<_> = table.iter().map(|row| row.0).zip(play.puts()).collect();
    assert_eq!(results, table);
}

#[test]
fn and_and_or_evaluate_both_sides() {
    let script = "on loud x\nput x\nreturn x\nend\non startMovie\nif loud(0) and LOUD(2) or loud(3) then put 4\nend";
    assert_eq!(Movie::scripted(script).play().story(), "0, 2, 3, 4");
}

#[test]
fn chunks_can_be_changed() {
    let body = r#"
        set s to "one two three"
        put "2" into word 2 of s
        put "<" before char 1 of word 3 of s
        put ">" after s
        put s
        delete word 1 of s
        put s
        set s = "a"
        put "c" into item 3 of s
        put s
        delete the last item of s
        put s"#;
    assert_eq!(run(body), "one 2 <three>, 2 <three>, a,,c, a,");
}

#[test]
fn loops_and_branches() {
    let body = r#"
        repeat with i = 6 down to 1
          if i = 5 then next repeat
          else if i = 2 then exit repeat
          case i of
            6, 7: put "high"
            4:
              put [#four: 4]
            otherwise put i
          end case
        end repeat
        repeat with x in [8, 9]
          if x = 8 then
            if FALSE then put "never"
          else
            put ¬
              "outer else"
          end if
        end repeat
        do "set i = i * 10"
        put i"#;
    assert_eq!(run(body), "high, [#four: 4], 3, outer else, 20");
}

#[test]
fn lists_are_shared_and_count_from_one() {
    let body = "set a = [1]\nset b = a\nset c = duplicate(a)\nsetAt b, 3, 7\naddAt a, 1, 9\ndeleteAt a, 2\nput a, c";
    assert_eq!(run(body), "[9, 0, 7] [1]");
    let error = Movie::scripted("on startMovie\nput getAt([1], 0)\nend").play();
    assert!(error.error().starts_with("index 0 is out of range"));
}

#[test]
fn children_have_their_own_properties_and_inherit() {
    let toml = "script = 'main.lingo'\n[[member]]\nname = 'animal'\nparent = 'animal.lingo'\n[[member]]\nname = 'bird'\nparent = 'bird.lingo'";
    let movie = Movie::new(toml)
        .file("animal.lingo", "property legs\non birth me, n\nset legs = n\nreturn me\nend\non walk me\nreturn legs && sing(me)\nend")
        .file("bird.lingo", "property ancestor\non birth me\nset ancestor = birth(script \"animal\", 2)\nreturn me\nend\non sing me\nreturn #tweet\nend")
        .file("main.lingo", "on startMovie\nset a = birth(script \"bird\")\nset b = birth(script \"bird\")\nset the legs of b to 1\nput walk(a)\nput walk(b)\nput a = b\nend");
    assert_eq!(movie.play().story(), "2 tweet, 1 tweet, 0");
}

#[test]
fn factories_make_objects_with_methods_and_an_array() {
    let script = "on startMovie\nset c = counter(mNew, 5)\nc(mAdd, 2)\nput the result\nc(mPut, 3, #x)\nput c(mGet, 3), c(mGet, 4)\nend\n\
                  factory counter\nmethod mNew start\ninstance total\nset total = start\n\
                  method mAdd n\nset total = total + n\nreturn me(mTotal)\nmethod mTotal\nreturn total";
    assert_eq!(Movie::scripted(script).play().story(), "7, #x 0");
}

#[test]
fn an_unknown_name_halts_with_the_handler_and_the_last_steps() {
    let play = Movie::scripted(
        "on startMovie\n  put 1\n  inner\n  put 2\nend\non inner\n  frobnicate 3\nend",
    )
    .play();
    let expected = r#"-- 1
ERROR: unknown command or handler frobnicate, in inner (script "main", line 7), in frame 1 of test.dir
  called from startMovie (script "main", line 3)
  step: script "main", line 2: put 1
  step: script "main", line 3: inner
  step: script "main", line 7: frobnicate 3
"#;
    assert_eq!(play.log, expected);
    for (statement, message) in [
        (
            "openXlib \"AppleCD\"",
            "XObject \"AppleCD\" is not supported",
        ),
        ("set x = serial(mNew)", "unknown command or handler serial"),
        ("put the weather", "unknown property: the weather"),
        (
            "set the frame to 2",
            "unknown or read-only property: the frame",
        ),
        ("put the locH of sprite 49", "there is no sprite 49"),
        (
            "go \"nowhere\"",
            "there is no frame with the label \"nowhere\"",
        ),
        (
            "go movie \"../test/movie.toml\"",
            "cannot find ../test/movie.toml",
        ),
        ("put 1 / 0", "division by zero"),
        ("put [1] + #a", "expected a number, but got #a"),
    ] {
        let play = Movie::scripted(&format!("on startMovie\n{statement}\nend")).play();
        assert!(play.error().starts_with(message), "{}", play.log);
    }
}

#[test]
fn a_movies_text_cannot_forge_a_line_of_the_log() {
    let play = Movie::scripted(
        "on startMovie\nput \"a\" & numToChar(10) & \"ERROR: \" & numToChar(27) & RETURN\nend",
    )
    .play();
    assert_eq!(play.log, "-- \"a\\nERROR: \\u{1b}\\r\"\n");
}

#[test]
fn syntax_errors_name_their_line_with_any_line_ending() {
    for (source, line, message) in [
        (
            "on a\nput (1\nend",
            2,
            "expected `)`, but found the end of the line",
        ),
        (
            "on a\nput \"x\nend",
            2,
            "this string has no closing quote on its line",
        ),
        (
            "on a\n\nif 1 then\nput 1\nend",
            3,
            "this `if` has no `end if`",
        ),
        (
            "on a\nput ¬\n1\nend repeat",
            4,
            "this `end repeat` has no `repeat`",
        ),
        (
            "on a\nset 1 = 2\nend",
            2,
            "expected a variable, a property, a field or a chunk, but found a number",
        ),
        ("on a\nend\nend", 3, "expected a statement, but found `end`"),
    ] {
        for ending in ["\n", "\r", "\r\n"] {
            let error = check(&source.replace('\n', ending)).unwrap_err();
            assert_eq!(
                (error.line, error.message.as_str()),
                (line, message),
                "{source}"
            );
        }
    }
}

#[test]
fn the_seed_decides_random_and_time_passes_without_sleep() {
    let mut movie = Movie::scripted(
        "on startMovie\nput random(1000), random(1000)\nrepeat while the timer < 30\nend repeat\ndelay 3600\nend\n\
         on stopMovie\nput the time\nend",
    );
    let first = movie.play().story();
    assert_eq!(first, "466 520, 12:01 AM");
    movie.settings.seed = 2;
    assert_ne!(movie.play().story(), first);
}

#[test]
fn snapshots_hold_the_globals_of_each_frame() {
    let script = "global gCount, gAll\non enterFrame\nset gCount = the frame\nset gAll = [1.5, \"é\", VOID, [#a: point(1, 2)]]\nend";
    let play = Movie::scripted(script).play();
    let state = std::fs::read_to_string(play.out.path().join("state.jsonl")).unwrap();
    let lines: Vec<serde_json::Value> = state
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let all = serde_json::json!([1.5, "é", null, {"properties": [[{"lingo": "#a"}, {"lingo": "point(1, 2)"}]]}]);
    let expected = [1, 2, 3].map(
        |frame| serde_json::json!({"frame": frame, "globals": {"gCount": frame, "gAll": all}}),
    );
    assert_eq!(lines, expected);
}
