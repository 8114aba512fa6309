//! ImageDiff's URLs on a real server.

use serde_json::{Value, json};

use crate::server::Server;
use crate::{Site, picture};

const PREFIX: &str = "/plugins/wsgi_dashboards/imagediff";
const FILE_IO: &str = "xn--xn--File%20IO-oa82b-";

fn imported() -> Site {
    let site = Site::with(&[
        ("t/7/xn--xn--File IO-oa82b--1.png", 1),
        ("t/7/xn--xn--File IO-oa82b--2.png", 2),
        ("t/7/<b>&%?#日-1.png", 3),
        ("t/20/xn--xn--File IO-oa82b--2.png", 4),
        ("u/7/<b>&%?#日-1.png", 5),
    ]);
    site.import();
    site
}

const ODD: &str = "%3Cb%3E%26%25%3F%23%E6%97%A5";

#[test]
fn pages_lead_to_ours_under_any_prefix() {
    let site = imported();
    for arguments in [&[][..], &["--prefix", PREFIX]] {
        let server = Server::start_with(&site.path("lab"), arguments);
        for (old, new) in [
            ("/index.html".to_owned(), "/".to_owned()),
            ("/target/t?page=2".into(), "/history?target=t".into()),
            ("/build/20".into(), "/runs/2".into()),
            (
                format!("/movie/{FILE_IO}"),
                format!("/history/case?target=t&case={FILE_IO}"),
            ),
            (
                format!("/compare/20/7/t/{FILE_IO}"),
                format!("/runs/2/case?target=t&case={FILE_IO}&against=1"),
            ),
            (
                format!("/view/t/20/{ODD}"),
                format!("/runs/2/case?target=t&case={ODD}"),
            ),
        ] {
            let answer = server.get(&old).expect(302);
            assert_eq!(
                answer.header("location"),
                Some(&*format!("{}{new}", server.prefix))
            );
            server.get(&new).expect(200);
        }
        let page = server.get(&format!("/movie/{ODD}")).expect(200).text();
        assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
        for target in ["t", "u"] {
            assert!(
                page.contains(&format!(
                    "\"{}/history/case?target={target}&amp;case={ODD}\"",
                    server.prefix
                )),
                "{page}"
            );
        }
    }
}

#[test]
fn what_is_not_there_gets_404_and_a_bad_page_400() {
    let site = imported();
    let server = Server::start(&site.path("lab"));
    for path in [
        "/target/none",
        "/api/target_data/none",
        "/movie/none",
        "/build/1",
        "/build/x",
        &format!("/compare/21/7/t/{ODD}"),
        &format!("/compare/20/8/t/{ODD}"),
        &format!("/view/u/20/{ODD}"),
        "/view/t/7/none",
        &format!("/screenshots/t/7/{FILE_IO}-3.png"),
        "/screenshots/t",
        "/screenshots/../framelab.db",
        "/screenshots/t/7/%2e%2e/%2e%2e/m-1.png",
    ] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    for page in ["x", "0", "-1"] {
        let answer = server
            .get(&format!("/api/target_data/t?page={page}"))
            .expect(400);
        assert!(answer.json()["error"].as_str().unwrap().contains("page"));
    }
}

#[test]
fn screenshots_answer_for_written_and_carried_frames() {
    let site = imported();
    let server = Server::start_with(&site.path("lab"), &["--prefix", PREFIX]);
    for (path, level) in [
        (format!("t/7/{FILE_IO}-2"), 2),
        (format!("t/20/{FILE_IO}-2"), 4),
        (format!("t/20/{FILE_IO}-1"), 1),
        (format!("u/7/{ODD}-1"), 5),
    ] {
        let answer = server.get(&format!("/screenshots/{path}.png")).expect(200);
        assert_eq!(
            (answer.header("content-type"), &answer.body),
            (Some("image/png"), &picture(level)),
            "{path}"
        );
    }
    let data = server.get("/api/target_data/t").expect(200).json();
    assert_eq!(data["display_movies"], json!(["<b>&%?#日", "File I/O"]));
    assert_eq!(
        data["urls"]["movie_url"],
        format!("{PREFIX}/movie/MOVIE_PLACEHOLDER")
    );
}

#[test]
fn a_private_lab_keeps_them_all_private() {
    let site = imported();
    let server = Server::start_with(&site.path("lab"), &["--private"]);
    for path in [
        "/api/target_data/t",
        "/build/7",
        &format!("/screenshots/u/7/{ODD}-1.png"),
    ] {
        server.get(path).expect(401);
    }
}

#[test]
fn target_data_finds_a_baseline_on_an_earlier_page_and_is_never_stale() {
    let site = Site::with(&[
        ("t/1/quiet-1.png", 1),
        ("t/1/quiet-2.png", 1),
        ("t/23/quiet-2.png", 2),
        ("t/22/late-1.png", 1),
    ]);
    for build in 1..=23 {
        site.write(&format!("t/{build}/busy-1.png"), picture(build));
    }
    site.import();
    let server = Server::start(&site.path("lab"));
    let page = |number: u32| {
        server
            .get(&format!("/api/target_data/t?page={number}"))
            .expect(200)
            .json()
    };
    let bars = |data: &Value, movie: &str| -> Value {
        let bars = data["continuous_bars"][movie].as_array().unwrap();
        bars.iter()
            .map(|bar| json!([bar["type"], bar["has_diff"], bar["compare_with"]]))
            .collect()
    };
    let first = page(1);
    assert_eq!(
        first["builds"],
        json!((1..=20).map(|build| build.to_string()).collect::<Vec<_>>())
    );
    assert_eq!(first["movies"], json!(["busy", "quiet"]));
    let second = page(2);
    assert_eq!(second["builds"], json!(["20", "21", "22", "23"]));
    assert_eq!(
        bars(&second, "quiet"),
        json!([
            ["diff", false, "19"],
            ["diff", false, "20"],
            ["diff", false, "21"],
            ["diff", true, "22"]
        ])
    );
    assert_eq!(
        bars(&second, "late"),
        json!([
            ["missing", null, null],
            ["missing", null, null],
            ["first", null, null],
            ["diff", false, "22"]
        ])
    );
    assert_eq!(second["continuous_bars"]["quiet"][1]["outcome"], "unknown");
    assert_eq!(page(u32::MAX)["builds"], json!([]));

    // The new build is imported twice, as when it was still running the first time.
    for movie in ["quiet", "late"] {
        site.write(&format!("t/24/{movie}-1.png"), picture(3));
        site.import();
    }
    let second = page(2);
    for (movie, differs) in [("quiet", true), ("late", true), ("busy", false)] {
        assert_eq!(
            bars(&second, movie)[4],
            json!(["diff", differs, "23"]),
            "{movie}"
        );
    }
    site.write("u/24/m-1.png", picture(1));
    site.import();
    let choices = server.get("/build/24").expect(200).text();
    assert!(
        choices.contains(">Run 25: t<") && choices.contains(">Run 26: u<"),
        "{choices}"
    );
}
