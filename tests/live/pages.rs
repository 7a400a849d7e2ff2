//! Each page, used as a reader uses it.

use serde_json::json;

use crate::browser::Browser;
use crate::lab::assert_says;

const NAME: &str = "</script><img src=x onerror=document.title=1>";
const IDS: &str = ".listing tbody tr:not(.opened) > :first-child";
const HEADER: &str = "JobID|User|JobName|State|Start|Elapsed|Timelimit|NCPUS|ReqMem\n";

fn three_jobs() -> String {
    let rows = [("7_9", "COMPLETED", "10:00:00"), ("7_10", "TIMEOUT", "30:00:00"), ("8", "FAILED", "09:00:00")];
    let row =
        |(id, state, elapsed)| format!("{id}|{NAME}{id}|{NAME}|{state}|2025-03-01T10:00:00|{elapsed}|30:00:00|2|4G\n");
    HEADER.to_owned() + &rows.map(row).concat()
}

/// Of 100 users, over 28 days. Only the oldest ran out of time.
fn many_jobs(count: u32) -> String {
    let row = |id: u32| {
        let state = if id == 1 { "TIMEOUT" } else { "COMPLETED" };
        format!(
            "{id}|user{}|job|{state}|2025-02-{:02}T10:00:00|01:00:00|02:00:00|2|4G\n",
            id % 100,
            1 + (id - 1) * 28 / count
        )
    };
    HEADER.to_owned() + &(1..=count).map(row).collect::<String>()
}

fn on_the_demo(width: u32, arguments: &str) -> Browser {
    let mut browser = Browser::start();
    browser.resize(width);
    browser.open("", arguments);
    browser
}

fn count(browser: &mut Browser) -> String {
    browser.texts(".count output").remove(0)
}

#[test]
fn every_page_opens_quietly_on_a_phone_and_shows_a_name_as_text() {
    let mut browser = Browser::start();
    browser.resize(360);
    for view in ["", "--summary", "--by user", "7", "8 -a"] {
        browser.open(&three_jobs(), view);
        assert!(browser.texts("body")[0].contains(&NAME[..30]), "{view}");
        assert_eq!(
            browser.ask("[document.images.length, document.documentElement.scrollWidth <= innerWidth]"),
            json!([0, true]),
            "{view}"
        );
        browser.assert_quiet();
    }
}

#[test]
fn the_jobs_can_be_sorted_and_opened_from_a_keyboard() {
    let mut browser = Browser::start();
    browser.open(&three_jobs(), "");
    let mut press = |selector: &str, text: &str| {
        browser.ask(&format!(
            "[...document.querySelectorAll('{selector}')].find(each => each.textContent.startsWith('{text}')).focus()"
        ));
        browser.call(
            "Input.dispatchKeyEvent",
            json!({ "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13 }),
        );
        browser.texts(IDS).join(" ")
    };
    assert_eq!(
        ["DURATION", "DURATION", "JOB ID"].map(|title| press("th button", title)),
        ["8 7.9 7.10", "7.10 7.9 8", "7.9 7.10 8"]
    );
    press("[data-row]", "7.10");
    assert_says(&browser.texts(".opened")[0], &["ran out of time", "--time=60:00:00"]);
    assert_eq!(
        browser.ask("getComputedStyle(document.querySelectorAll('th button')[1], '::after').content"),
        "\"↕\""
    );
    browser.assert_quiet();
}

#[test]
fn failures_are_shown_by_a_word_a_menu_a_tile_or_a_bar_and_back_restores_each() {
    let mut browser = on_the_demo(1280, "-a");
    for (word, matches) in [("failed", 33), ("timeout", 4), ("oom", 7)] {
        browser.fill("q", word);
        assert_eq!(count(&mut browser), format!("{matches} of 318 jobs. Filtered by: \"{word}\"."));
        assert_eq!(browser.texts(IDS).len(), matches);
    }
    browser.click(".tiles a", "Failed");
    assert_eq!(count(&mut browser), "33 of 318 jobs. Filtered by: All failures.");
    browser.click(".bars a", "Out of time");
    assert_eq!(browser.texts(IDS), ["3107563", "3107258", "3106935.166", "3106935.31"]);
    browser.fill("from", "2026-11-25");
    assert_eq!(browser.texts(IDS), ["3107563"]);
    for expected in ["4 of 318 jobs. Filtered by: Out of time.", "33 of 318 jobs. Filtered by: All failures."] {
        browser.ask("history.back()");
        browser.settle();
        assert_eq!(count(&mut browser), expected);
    }
    assert_eq!(browser.ask("document.querySelector('[name=outcome]').value"), "failed");
    browser.assert_quiet();
}

#[test]
fn the_bars_add_up_to_the_failures_and_other_opens() {
    let mut browser = on_the_demo(1280, "-a");
    let figures = browser.texts(".bars > a > :last-child, .bars summary > :last-child");
    assert_eq!(figures.iter().map(|figure| figure.parse::<u32>().unwrap()).sum::<u32>(), 33);
    assert_eq!(browser.texts(".tiles [href$=failed] b"), ["33"]);
    assert_eq!(browser.texts(".bars details a").len(), 0);
    browser.click(".bars summary", "Other");
    browser.click(".bars details a", "was refused the memory");
    assert_eq!(browser.texts(IDS), ["3107698"]);
}

#[test]
fn a_failure_opens_to_its_verdict_its_line_and_a_request_that_can_be_copied() {
    let mut browser = on_the_demo(1280, "-a");
    browser.click(".tiles a", "Failed");
    browser.click("[data-row]", "3107698");
    let verdict = "Job 3107698 (fit_model.py) failed: the program was refused the memory that it needed.";
    assert_says(&browser.texts(".opened")[0], &[verdict, "MemoryError: Unable to allocate 5.4 GiB"]);
    browser.click(".opened button", "Copy");
    assert_eq!(browser.texts(".opened button"), ["Copied"]);
    assert_eq!(browser.ask("getSelection().toString().trim()"), "#$ -l h_vmem=8G");
}

#[test]
fn a_point_names_its_job_and_leads_to_its_row() {
    let mut browser = on_the_demo(1280, "-a");
    browser.point("svg a[href^='#time']", "3107258");
    assert_eq!(browser.texts("figure output")[1], "Job 3107258 (cfd_wing)");
    browser.click("svg a[href^='#time']", "3107258");
    assert_eq!((browser.texts(IDS), browser.texts(".opened").len()), (vec!["3107258".into()], 1));
    assert_eq!(
        browser.ask("document.querySelector('[data-row]').getBoundingClientRect().bottom < innerHeight"),
        true
    );
    assert_says(&browser.texts("figure p")[0], &["those that are alike share a point"]);
}

#[test]
fn every_job_of_a_long_history_can_be_reached_and_only_those_in_view_are_drawn() {
    let mut browser = Browser::start();
    browser.resize(900);
    browser.open(&many_jobs(40_000), "-a");
    assert_eq!(count(&mut browser), "40,000 jobs.");
    assert_eq!(browser.ask("document.querySelector('[name=user]').length"), 101);
    browser.click("th", "JOB ID");
    browser.ask("document.querySelector('.listing .scroll').scrollTo(1e4, 1e8)");
    browser.settle();
    let drawn = browser.texts(IDS);
    assert!(drawn.len() < 100 && drawn.last().unwrap() == "40000", "{drawn:?}");
    let corner = "(() => {
        const [box, heading, id] = ['.listing .scroll', 'th', '[data-row] td'].map(each => document.querySelector(each).getBoundingClientRect());
        return [heading.top - box.top < 30 && heading.top >= box.top, id.left >= box.left];
    })()";
    assert_eq!(browser.ask(corner), json!([true, true]));
    browser.fill("user", "user1");
    browser.fill("to", "2025-02-01");
    assert_eq!(count(&mut browser), "15 of 40,000 jobs. Filtered by: user1; started up to 2025-02-01.");
    browser.fill("outcome", "timeout");
    assert_eq!(browser.texts(IDS), ["1"]);
    browser.assert_quiet();
}

#[test]
fn without_scripts_every_row_can_be_read() {
    let mut browser = Browser::start();
    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.open(&many_jobs(500), "-a");
    assert_eq!((browser.texts(IDS).len(), browser.texts("form").len()), (200, 0));
    browser.ask("document.querySelector('noscript details').open = true");
    assert_eq!(browser.texts("noscript pre")[0].lines().count(), 501);
}

#[test]
fn nothing_scrolls_sideways_on_a_phone_or_a_laptop() {
    let overflows = "[document.documentElement, ...document.querySelectorAll('.scroll')].some(each => each.scrollWidth > each.clientWidth)";
    let mut browser = Browser::start();
    for width in [390, 1280] {
        browser.resize(width);
        for view in ["-a --all-users", "--summary", "--all-users --by user,month", "3106935", "3107698"] {
            browser.open("", view);
            assert_eq!(browser.ask(overflows), false, "{view} at {width}");
        }
    }
    browser.resize(390);
    browser.open("", "-j 3107698");
    let seen = [
        "3107698",
        "fit_model.py",
        "The program was refused the memory that it needed",
        "01:00:00",
        "0:00:42",
        "2G",
        "0.31G",
    ];
    assert_eq!(browser.texts("[data-row] td"), seen);
    assert_says(&browser.texts(".key")[0], &["MEM R", "EXCL is", "MEM U", "P marks", "EFF", "~ marks"]);
}

#[test]
fn a_print_has_headings_on_every_sheet_and_one_total_and_says_if_it_is_filtered() {
    let mut browser = on_the_demo(1280, "-a --all-users");
    browser.fill("q", "align");
    let (sheets, smallest) = browser.print();
    let with_rows: Vec<_> = sheets.iter().filter(|sheet| sheet.contains("3106935.")).collect();
    assert!(with_rows.len() > 3 && with_rows.iter().all(|sheet| sheet.contains("DURATION")), "{sheets:?}");
    assert_eq!(sheets.concat().matches("3106935.").count(), 200);
    assert_says(&sheets.concat(), &["Filtered by: \"align\""]);
    assert!(smallest >= 8.0, "{smallest}");

    browser.open(&many_jobs(500), "--by user");
    let (sheets, smallest) = browser.print();
    assert!(sheets.len() > 2 && smallest >= 8.0, "{smallest}");
    assert_eq!(sheets.concat().matches("TOTAL").count(), 1);
}

#[test]
fn a_summary_names_its_jobs_and_leads_with_what_became_of_their_hours() {
    let mut browser = on_the_demo(1280, "--account bio --by host");
    assert_says(
        &browser.texts("section")[0],
        &["(account bio)", "They ran from 01/11/26 to 27/11/26", "useful", "idle", "18,596 failed"],
    );
    assert_eq!(browser.texts(".bars a > :first-child")[0], "ddy102");
    let first_bar = "(([bar]) => Math.round(100 * bar.firstChild.offsetWidth / bar.offsetWidth))(document.querySelectorAll('.bars .bar'))";
    let figure = browser.texts(".bars a > :last-child").remove(0);
    assert!(figure.starts_with(&format!("{}% of", browser.ask(first_bar))), "{figure}");

    browser.open("", "3106935");
    assert!(browser.texts("p, li").iter().all(|text| !text.contains("#$") && !text.contains("-l h")));
    assert_eq!(browser.texts(".code button").len(), browser.texts(".code pre").len());
}
