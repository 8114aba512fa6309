//! Director versions, as people write them.

/// A version as entries hold it, such as 404, from `404`, `4.0.4`, `4.04` or `D4`.
pub fn parse_version(text: &str) -> Option<u16> {
    let numbers: Result<Vec<u16>, _> = text
        .trim_start_matches(['D', 'd', 'v'])
        .split('.')
        .map(str::parse)
        .collect();
    match numbers.as_deref() {
        Ok(&[major @ ..20]) => Some(major * 100),
        Ok(&[whole @ 100..2000]) => Some(whole),
        // ScummVM prints 404 as 4.04.
        Ok(&[major @ ..20, rest @ ..100])
            if text.rsplit('.').next().is_some_and(|it| it.len() == 2) =>
        {
            Some(major * 100 + rest)
        }
        Ok(&[major @ ..20, minor @ ..10]) => Some(major * 100 + minor * 10),
        Ok(&[major @ ..20, minor @ ..10, fix @ ..10]) => Some(major * 100 + minor * 10 + fix),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_are_read_as_people_write_them() {
        let read = [
            "404", "4.0.4", "4.04", "D4", "8.5", "10.1", "0", "44", "4.x",
        ]
        .map(super::parse_version);
        let expected = [404, 404, 404, 400, 850, 1010, 0].map(Some);
        assert_eq!(read[..], [&expected[..], &[None, None]].concat());
    }
}
