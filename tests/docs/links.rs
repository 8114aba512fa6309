//! Links between pages, to their headings, and to files of the repository.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_testkit::write;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::repository;

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match path {
        "" => page.to_owned(),
        _ => page.with_file_name(path),
    };
    let has_anchor = |text: String| anchors(&text).iter().any(|it| it == anchor);
    target.exists() && (anchor.is_empty() || fs::read_to_string(target).is_ok_and(has_anchor))
}

/// Links to other sites are not followed.
fn broken_links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let links = Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    links
        .filter(|link| !link.contains("://") && !leads_somewhere(page, link))
        .map(|link| link.to_string())
        .collect()
}

fn pages_in(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(repository().join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "md"))
}

#[test]
fn every_link_and_anchor_resolves() {
    let pages = pages_in("").chain(pages_in("docs"));
    let mut broken = Vec::from_iter(pages.map(|page| (broken_links(&page), page)));
    broken.retain(|(links, _)| !links.is_empty());
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    for page in pages_in("docs") {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let dir = tempfile::tempdir().unwrap();
    let text = "# The `a.b` key\n[1](#the-ab-key) [2](a.md#other) ![3](b.png) `[4](c.md)`";
    let page = write(dir.path().join("a.md"), text);
    assert_eq!(broken_links(&page), ["a.md#other", "b.png"]);
}
