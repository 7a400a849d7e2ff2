//! `--html`, as far as it can be checked without a browser.

use regex::Regex;

use crate::support::*;

/// What a reader without styles or scripts sees, a line for each row or paragraph.
fn as_text(mut done: Done) -> Done {
    let replace =
        |text: &str, pattern: &str, with: &str| Regex::new(pattern).unwrap().replace_all(text, with).into_owned();
    let body = replace(&done.out, "(?s)<head>.*</head>|<script>.*</script>|<svg.*?</svg>", "");
    let lines = replace(&body, "</(p|h.|tr|dd|li|pre|figcaption|section)>", "\n");
    done.out = replace(&replace(&lines, "(<[^>]*>)+", " "), "(?m)^ +| +$", "");
    done
}

#[test]
fn each_page_reads_without_its_script() {
    for (name, arguments) in [
        ("page_history", "-n 12"),
        ("page_summary", "--by queue"),
        ("page_array", "3106935"),
        ("page_job", "3107698"),
    ] {
        assert_screen(name, &as_text(jobstats(&format!("--demo --html {arguments}")).ok()));
    }
}

#[test]
fn a_users_text_stays_text_and_nothing_is_fetched() {
    let name = "</script><img src=x onerror=alert(1)>\x1b";
    let records = Record { name, user: name, host: name, status: 1, ..RECORD }.line();
    for view in ["", "1", "--summary", "--by host"] {
        let page = on_text(&records, &format!("--html {view}")).ok().out;
        assert!(page.contains("&lt;/script&gt;&lt;img") && page.matches("</script>").count() == 1);
        assert!(!["<img", "http:", "https:", "url(", "\x1b"].iter().any(|piece| page.contains(piece)), "{view}");
    }
}

#[test]
fn of_a_jobs_output_a_page_holds_only_the_line_that_shows_the_cause() {
    let folder = Folder::new();
    folder.write("slurm-1.out", "private\nKeyError: 'a'\nprivate\n");
    folder.write("slurm-2.out", "private\n");
    for view in ["", "1 2"] {
        let page = on_text(format!("JobID|User|State\n1|{0}|FAILED\n2|{0}|FAILED\n", me()), &format!("--html {view}"))
            .inside(&folder)
            .ok()
            .out;
        assert!(page.contains("KeyError: 'a'") && !page.contains("private"));
    }
}

#[test]
fn a_long_history_lists_its_last_rows_and_counts_them_all() {
    let failed = |id| {
        Record {
            id,
            end: START + id * 60,
            name: "a_name_of_usual_length",
            failed: 46,
            status: 137,
            ..RECORD
        }
        .line()
    };
    let page = on_text((1_000_001..=1_010_500).map(failed).collect::<String>(), "-a --html").ok().out;
    assert!(page.len() < 5_000_000, "{}", page.len());
    assert_eq!(page.matches("<tr>").count(), 10_002);
    assert_says(&page, &["<dt>Jobs</dt><dd>10500</dd>", "From the 10500 jobs", "Only the last 10000 to finish"]);
}
