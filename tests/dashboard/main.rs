//! The dashboard, through HTTP and in a real browser.

#[path = "../support/browser.rs"]
mod browser;
#[path = "../support/server.rs"]
mod server;

#[test]
fn the_sign_in_page_opens_under_a_prefix() {
    let lab = tempfile::TempDir::new().unwrap();
    let server = server::Server::start_with(lab.path(), &["--prefix", "/a/b"]);
    server.get("/healthz").expect(200);
    server.get("/api/v1/openapi.json").expect(200);
    server.get("/nothing").expect(404);
    let Some(browser) = browser::Browser::start() else {
        return;
    };
    browser.goto(&server.url("/sign-in"));
    browser.wait_for_text("h1", "Sign in");
    browser.screenshot("sign-in");
    browser.assert_no_console_errors();
}
