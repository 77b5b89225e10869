//! `kg report`, in headless Chromium.

use expect_test::expect;

use crate::installed::is_installed;
use crate::repo::{Repo, Run};

const FILES: &str = r#"
=== main.py
import web.views
if __name__ == "__main__": web.views.show()
=== web/views.py
import db.rows
def show():
    if db.rows.load(): return 1
=== db/rows.py
import web.views
def load(): ...
def _forgotten(): ...
"#;

/// Uses the page as a reader would, and leaves in it only what was seen.
const READER: &str = r##"<script type="module">
const seen = [];
const texts = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent).join(" | ");
const follow = (link) => new Promise((done) => {
  addEventListener("hashchange", done, { once: true });
  link.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});
const find = (text) => {
  Object.assign(document.querySelector("#search"), { value: text }).dispatchEvent(new Event("input"));
  return follow(document.querySelector("#matches a"));
};
seen.push(texts("#map text"), texts("#map path.back"), texts("#cycles summary"), texts("#dead li"));
seen.push(texts("#evidence td:first-child"), `${document.querySelectorAll(".tile").length} tiles`);
await find("FORGOT");
seen.push(texts("#file h2, #file li"));
await follow(document.querySelector("#file li a"));
seen.push(texts("#file h2"));
await find("img");
seen.push(texts("#file h2"), `${document.querySelectorAll("img").length} images`);
await follow(document.querySelector("#map .cyclic"));
seen.push(texts("#trail"), getComputedStyle(document.body).backgroundColor);
document.body.textContent = `\n=====\n${seen.join("\n")}\n=====\n`;
</script>"##;

fn seen(repo: &Repo, scheme: &str) -> String {
    let mut chromium = repo.program("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--no-proxy-server",
    ]);
    chromium.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--virtual-time-budget=5000",
        "--dump-dom",
    ]);
    chromium.arg(format!("--blink-settings=preferredColorScheme={scheme}"));
    let page = Run::of(chromium.arg(repo.user_home().join("report.html"))).ok();
    page.split("\n=====\n").nth(1).expect(&page).to_owned()
}

#[cfg(unix)]
#[test]
fn the_page_works_offline_in_light_and_dark_and_names_stay_text() {
    let repo = Repo::new(FILES);
    repo.write("x</script><img src=x>.py", "").init().commit();
    repo.ok(&["report", "--out", "../home/report.html"]);
    let page = repo.read("../home/report.html");
    assert!(!page.contains("<img") && page.contains("default-src 'none'"));
    repo.write("../home/report.html", page.replace("</body>", READER));
    if is_installed("chromium") {
        expect![[r#"
            main.py | web/ | db/ | x&lt;/
            db/ → web/: 1 import
            2 files, with db/rows.py
            db/rows.py 1 line: _forgotten
            python
            4 tiles
            db/rows.py | web/views.py in its cycle | web/views.py in its cycle | _forgotten function, line 3
            web/views.py
            x&lt;/script&gt;&lt;img src=x&gt;.py
            0 images
            root / web
            rgb(244, 245, 247)"#]].assert_eq(&seen(&repo, "1"));
        assert!(seen(&repo, "0").ends_with("rgb(17, 20, 24)"));
    }
}
