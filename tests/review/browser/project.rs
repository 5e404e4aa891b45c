//! What the page shows of a project's set.

use super::open;
use crate::review::assert_shows;
use crate::support::Scratch;
use crate::support::review_server::ReviewServer;

const TESTS: &str = "import pytest\nfrom lib import late\n\
    def test_late():\n    assert late(3) == 6\n\
    def test_broken():\n    raise KeyError('gone')\n\
    @pytest.mark.skip(reason='needs a printer')\ndef test_skipped(): pass\n";

/// The only flip of `late` lies far down in its file and in its function. No test reaches `unused`.
fn with_project() -> Scratch {
    let scratch = Scratch::new();
    let filler = "    n = int(n)\n".repeat(40);
    let library = format!(
        "{}def late(n):\n{filler}    n = n + n\n    return n\n\n\
         def unused(n):\n    é = n * 7\n    return é\n",
        "import os\n".repeat(50)
    );
    scratch.write("project/lib.py", library);
    scratch.write("project/test_lib.py", TESTS);
    scratch.write("project/test_absent.py", "import absent\n");
    // With this, pytest reports the module that it cannot collect twice.
    scratch.write(
        "project/pytest.ini",
        "[pytest]\naddopts = --doctest-modules\n",
    );
    scratch.run_ok("build repo project --out set");
    scratch
}

#[test]
#[ignore = "needs Chromium and pytest"]
fn every_record_opens_with_its_change_in_sight_and_each_line_has_its_file() {
    let scratch = with_project();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/");

    for (query, buggy_line) in [
        ("reason=unreached", "é = n / 7"),
        ("show=kept", "n = n - n"),
    ] {
        for (width, height) in [(640, 400), (1280, 720)] {
            browser.resize(width, height);
            browser.load(&format!("http://{}/first?{query}", server.host));
            assert_eq!(browser.text("#change .source.buggy").trim(), buggy_line);
            browser.assert(
                "(({top, bottom}) => top >= 0 &&
                    bottom <= document.querySelector('.actions').getBoundingClientRect().top)
                    (document.querySelector('#change').getBoundingClientRect())",
            );
        }
        browser.assert("scrollY == 0");
    }
    assert_shows(&browser.text(".heading"), "on line 92 of lib.py");
    assert_shows(&browser.text("#failure"), "at test_lib.py, line 4");

    assert!(!browser.text(".code").contains("import os"));
    browser.click("[data-do=unfold]");
    assert_eq!(browser.text(".code").matches("import os").count(), 100);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and pytest"]
fn the_tests_that_count_and_those_that_are_set_aside_have_pages() {
    let scratch = with_project();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/first?show=kept");

    browser.click("h1 a");
    assert_eq!(
        browser.texts(".plain td"),
        ["test_lib.py::test_late", "line 92: + → -"]
    );

    browser.press_to_reach("o", "/");
    browser.click("#tests a[href='/set-aside']");
    assert_shows(&browser.text("#skipped"), "test_skipped\tneeds a printer");
    assert_shows(&browser.text("#fails"), "test_broken\tKeyError");
    assert_eq!(browser.texts("#uncollected td code"), ["test_absent.py"]);
    let totals = &scratch.json("set/manifest.json")["project"]["tests"];
    assert_eq!(totals["set_aside"]["uncollected"], 1);
}
