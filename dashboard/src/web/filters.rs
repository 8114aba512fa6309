//! What templates can call. Tera escapes HTML and nothing else, so every address is made here.

use framelab_model::Time;
use framelab_report::printable;
use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::{Prefix, files, links};

/// Registers the functions `url` and `asset`, and the filters.
pub(crate) fn register(tera: &mut Tera, prefix: &Prefix) {
    let base = prefix.as_str().to_owned();
    let assets = format!("{base}/assets/{}", *files::ASSETS_VERSION);
    tera.register_function("url", move |args: Kwargs, _: &State| url(&base, &args));
    tera.register_function("asset", move |args: Kwargs, _: &State| -> TeraResult<_> {
        Ok(format!("{assets}/{}", args.must_get::<&str>("name")?))
    });
    let mut text_filter = |name: &'static str, filter: fn(&str) -> String| {
        tera.register_filter(name, move |text: &str, _: Kwargs, _: &State| filter(text));
    };
    text_filter("segment", links::encode);
    text_filter("text", visible);
    text_filter("name", |name| {
        visible(&framelab_detection::name::display(name))
    });
    text_filter("words", |word| word.replace('_', " "));
    text_filter("short", |id| id.chars().take(10).collect());
    text_filter("web", |address| web_address(address).to_owned());
    text_filter("ago", |time| ago(time, Time::now()));
    tera.register_filter("age", |time: &str, _: Kwargs, _: &State| {
        let then = time
            .parse::<jiff::Timestamp>()
            .map_err(tera::Error::message);
        then.map(|then| Time::now().0 - then.as_second())
    });
    tera.register_filter("colours", |text: &str, _: Kwargs, _: &State| {
        Value::from_serializable(&split_at_colours(text))
    });
    tera.register_filter("number", |n: u64, _: Kwargs, _: &State| grouped(n));
    tera.register_filter("duration", |ms: u64, _: Kwargs, _: &State| duration(ms));
    tera.register_filter("json", |value: &Value, _: Kwargs, _: &State| {
        serde_json::to_string(value).map_err(tera::Error::message)
    });
}

/// `url(path="/runs", series=series)`: arguments other than `path` make the query, and so do the
/// entries of `keep`, a map that they override. Those that are none or empty are left out.
fn url(base: &str, args: &Kwargs) -> TeraResult<String> {
    let kept = args.get::<&Value>("keep")?.and_then(Value::as_map);
    let pairs = kept.into_iter().flatten().chain(args.iter());
    let query: std::collections::BTreeMap<_, _> =
        pairs.map(|(key, value)| (key.to_string(), value)).collect();
    let mut url = format!("{base}{}", args.must_get::<&str>("path")?);
    // Descending, which puts `target` before `case`.
    for (key, value) in query.iter().rev() {
        let is_absent = value.is_none() || value.is_undefined() || value.as_str() == Some("");
        if key != "path" && key != "keep" && !is_absent {
            url = links::with(&url, key, value);
        }
    }
    Ok(url)
}

/// Text with its control characters and direction overrides made visible, so that it cannot
/// hide or disguise anything. Tabs and line feeds stay.
pub(crate) fn visible(text: &str) -> String {
    let shown = |piece: &str| match piece.strip_suffix(['\t', '\n']) {
        Some(start) => printable(start) + &piece[start.len()..],
        None => printable(piece),
    };
    text.split_inclusive(['\t', '\n']).map(shown).collect()
}

/// Text in pieces, each with the `#rrggbb` that it starts with, if it starts with one.
fn split_at_colours(text: &str) -> Vec<(Option<&str>, &str)> {
    let colour_at = |at: usize| {
        let digits = text[at + 1..]
            .bytes()
            .take_while(u8::is_ascii_hexdigit)
            .count();
        matches!(digits, 6 | 8).then(|| &text[at..=at + digits])
    };
    let (mut pieces, mut start, mut colour) = (Vec::new(), 0, None);
    for (at, _) in text.match_indices('#') {
        if let Some(found) = colour_at(at) {
            pieces.push((colour, &text[start..at]));
            (start, colour) = (at, Some(found));
        }
    }
    pieces.push((colour, &text[start..]));
    pieces
}

/// An address from outside if it is a web page's, and nothing if it could run a script.
fn web_address(address: &str) -> &str {
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    if is_web { address } else { "" }
}

fn ago(time: &str, now: Time) -> String {
    let Ok(then) = time.parse::<jiff::Timestamp>() else {
        return time.to_owned();
    };
    match now.0 - then.as_second() {
        ..60 => "just now".to_owned(),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..172_800 => format!("{} h ago", seconds / 3600),
        seconds @ 172_800..2_592_000 => format!("{} days ago", seconds / 86_400),
        _ => then.strftime("%Y-%m-%d").to_string(),
    }
}

fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn duration(millis: u64) -> String {
    match millis {
        ..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        _ => format!("{} min {} s", millis / 60_000, millis % 60_000 / 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(template: &str) -> String {
        let mut tera = Tera::new();
        register(&mut tera, &"/lab".parse().unwrap());
        let context = tera::Context::new();
        tera.render_str(template, &context, false).unwrap()
    }

    #[test]
    fn addresses_carry_the_prefix_and_encode_their_query() {
        assert_eq!(
            render(r#"{{ url(path="/h", target="a&b c", case="é/#", page=none, q="") }}"#),
            "/lab/h?target=a%26b%20c&case=%C3%A9%2F%23"
        );
        assert_eq!(
            render(r#"{{ url(path="/h", keep={"page": 2, "q": "x", "a": 1}, page=3, a=none) }}"#),
            "/lab/h?q=x&page=3"
        );
    }

    #[test]
    fn only_web_addresses_become_links() {
        assert_eq!(web_address("https://ci.example/1"), "https://ci.example/1");
        assert_eq!(web_address("javascript:void(0)"), "");
    }

    #[test]
    fn only_whole_colours_get_a_swatch() {
        let pieces = split_at_colours("#12 é #900000 → #1234567#");
        assert_eq!(
            pieces,
            [(None, "#12 é "), (Some("#900000"), "#900000 → #1234567#")]
        );
    }

    #[test]
    fn hidden_characters_are_shown() {
        assert_eq!(visible("a\r\t\u{202e}\n\0"), "a\\r\t\\u{202e}\n\\0");
    }

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(grouped(1_005_030), "1,005,030");
        assert_eq!(duration(1250), "1.2 s");
        assert_eq!(duration(61_000), "1 min 1 s");
        assert_eq!(ago("1970-01-01T00:00:00Z", Time(7200)), "2 h ago");
        assert_eq!(ago("1970-01-01T00:00:00Z", Time(9_000_000)), "1970-01-01");
    }
}
