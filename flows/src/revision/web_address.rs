//! Where a repository is seen in a browser.

/// The web address that goes with a remote's, without any user or password in it.
pub(crate) fn web_address(remote: &str) -> Option<String> {
    let (scheme, rest) = match remote.split_once("://") {
        Some((scheme @ ("http" | "https"), rest)) => (scheme, rest.to_owned()),
        None if remote.contains('@') && remote.contains(':') => {
            ("https", remote.replacen(':', "/", 1))
        }
        _ => return None,
    };
    let (authority, path) = rest.split_once('/')?;
    let host = authority.rsplit('@').next()?;
    Some(format!(
        "{scheme}://{host}/{}",
        path.trim_end_matches('/').trim_end_matches(".git")
    ))
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn a_remote_gives_a_web_address_without_secrets() {
        for (remote, address) in [
            (
                "https://bot:s3cret@example.org/team/engine.git",
                Some("https://example.org/team/engine"),
            ),
            (
                "git@example.org:team/engine.git",
                Some("https://example.org/team/engine"),
            ),
            ("/srv/engine.git", None),
            ("file:///srv/engine.git", None),
        ] {
            assert_eq!(web_address(remote).as_deref(), address);
        }
    }
}
