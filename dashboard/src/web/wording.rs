//! The parsers' refusals, without the names of their types.

use std::sync::LazyLock;

use regex::Regex;

const REWORDINGS: [(&str, &str); 13] = [
    (
        r"^Invalid URL: Cannot parse (?:value at index \d+ with value |`\w+` with value )?(`.*`) to a `u\d+`",
        "the address has $1 where a whole number belongs",
    ),
    (
        r"^Invalid URL: (?:Cannot parse `?[^:]*: )?",
        "the address is wrong: ",
    ),
    (
        r"^Failed to deserialize query string: ",
        "a parameter is wrong: ",
    ),
    (
        r"^Failed to deserialize form(?: body)?: ",
        "the form is wrong: ",
    ),
    (
        r"^Failed to deserialize the JSON body into the target type: ",
        "the request is wrong: ",
    ),
    (
        r"^Failed to parse the request body as JSON: ",
        "the request is not JSON: ",
    ),
    (
        r"^(?:Expected request with|Form requests must have) (`.*`)",
        "the request needs $1",
    ),
    (
        r"invalid digit found in string|cannot parse integer from empty string",
        "it takes a whole number",
    ),
    (
        r"number too (large|small) to fit in target type",
        "the number is too $1",
    ),
    (
        r"provided string was not `true` or `false`",
        "it takes `true` or `false`",
    ),
    (
        r"unknown variant (`.*?`), expected",
        "$1 is not known; it takes",
    ),
    (r"missing field (`\w+`)", "$1 is missing"),
    (
        r"\bexpected (?:u8|u16|u32|u64|usize)\b",
        "expected a whole number",
    ),
];

/// A message of axum's or serde's, for people.
pub(crate) fn plain_words(message: &str) -> String {
    static PATTERNS: LazyLock<[(Regex, &str); 13]> = LazyLock::new(|| {
        REWORDINGS
            .map(|(pattern, words)| (Regex::new(pattern).expect("the pattern is fixed"), words))
    });
    PATTERNS
        .iter()
        .fold(message.to_owned(), |text, (pattern, words)| {
            pattern.replace(&text, *words).into_owned()
        })
}
