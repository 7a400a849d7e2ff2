//! Each page in Debian's Chromium, driven through a pipe, with no network.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::lab::{binary, eventually, succeed};

const NAME: &str = "</script><img src=x onerror=document.title=1>";
/// The first cell of each row that can be seen.
const IDS: &str = "[...document.querySelectorAll('.listing tbody tr')].filter(row => row.offsetParent).map(row => row.cells[0].textContent)";

fn row(id: &str, state: &str, elapsed: &str) -> String {
    format!("{id}|{NAME}|{state}|2025-03-01T10:00:00|{elapsed}|30:00:00|2|4G\n")
}

struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    events: Vec<Value>,
    folder: TempDir,
}

impl Browser {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let command = "exec unshare -n chromium --headless --no-sandbox --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 &>/dev/null";
        let mut process = Command::new("bash")
            .args(["-c", command])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: json!(""), events: Vec::new(), folder };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"].take();
        for domain in ["Log", "Network", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let message = json!({ "id": 1, "sessionId": self.session, "method": method, "params": parameters });
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let mut answer: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has gone")).unwrap();
            if answer["id"] == 1 {
                return answer["result"].take();
            }
            self.events.push(answer);
        }
    }

    fn ask(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"]
            .take()
    }

    fn open(&mut self, arguments: &str) {
        let rows = [("7_9", "COMPLETED", "10:00:00"), ("7_10", "TIMEOUT", "30:00:00"), ("8", "FAILED", "09:00:00")];
        self.open_with(&rows.map(|(id, state, elapsed)| row(id, state, elapsed)), arguments);
    }

    fn open_with(&mut self, rows: &[String], arguments: &str) {
        let records = self.folder.path().join("records");
        fs::write(&records, format!("JobID|JobName|State|Start|Elapsed|Timelimit|NCPUS|ReqMem\n{}", rows.concat()))
            .unwrap();
        let page = self.folder.path().join(format!("page{}.html", arguments.len()));
        fs::write(
            &page,
            succeed(
                Command::new(binary())
                    .args(["--html", "--file"])
                    .arg(records)
                    .args(arguments.split_whitespace()),
            ),
        )
        .unwrap();
        let address = format!("file://{}", page.display());
        self.events.clear();
        self.call("Page.navigate", json!({ "url": address }));
        eventually("the page", || {
            (self.ask("document.readyState + location.href") == format!("complete{address}")).then_some(())
        });
    }

    fn assert_quiet(&self) {
        let is = |event: &Value, methods: &[&str]| methods.iter().any(|method| event["method"] == *method);
        let complaints = self
            .events
            .iter()
            .filter(|event| is(event, &["Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"]));
        assert_eq!(complaints.collect::<Vec<_>>(), [""; 0].map(Value::from).each_ref());
        assert_eq!(self.events.iter().filter(|event| is(event, &["Network.requestWillBeSent"])).count(), 1);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It leaves when its pipe is closed.
        self.process.stdin = None;
        self.process.wait().unwrap();
    }
}

#[test]
fn every_page_opens_quietly_on_a_phone_and_shows_a_name_as_text() {
    let mut browser = Browser::start();
    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({ "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false }),
    );
    for view in ["", "--summary", "7", "8 -a"] {
        browser.open(view);
        assert!(browser.ask("document.body.innerText").as_str().unwrap().contains(&NAME[..30]), "{view}");
        assert_eq!(
            browser.ask("[document.images.length, document.documentElement.scrollWidth <= innerWidth]"),
            json!([0, true]),
            "{view}"
        );
        browser.assert_quiet();
    }
}

#[test]
fn the_jobs_can_be_sorted_and_filtered_from_a_keyboard() {
    let mut browser = Browser::start();
    browser.open("");
    let mut press = |heading: &str| {
        browser.ask(&format!("[...document.querySelectorAll('th button')].find(button => button.textContent.startsWith('{heading}')).focus()"));
        browser.call(
            "Input.dispatchKeyEvent",
            json!({ "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13 }),
        );
        browser.ask(IDS)
    };
    assert_eq!(
        ["DURATION", "DURATION", "JOB ID"].map(&mut press),
        [json!(["8", "7.9", "7.10"]), json!(["7.10", "7.9", "8"]), json!(["7.9", "7.10", "8"])]
    );
    browser.ask("document.querySelector('input').focus()");
    browser.call("Input.insertText", json!({ "text": "out of TIME" }));
    assert_eq!(browser.ask(IDS), json!(["7.10"]));
    browser.assert_quiet();
}

#[test]
fn the_rows_past_the_first_are_filtered_too_and_read_without_scripts() {
    let mut browser = Browser::start();
    let rows = Vec::from_iter(
        (1..=500).map(|id| row(&id.to_string(), if id == 1 { "TIMEOUT" } else { "COMPLETED" }, "01:00:00")),
    );
    browser.open_with(&rows, "-a");
    let count = "document.querySelector('output').textContent";
    assert_eq!(browser.ask(count), "200 of 500 rows");
    browser.ask("document.querySelector('input').focus()");
    browser.call("Input.insertText", json!({ "text": "out of time" }));
    assert_eq!((browser.ask(IDS), browser.ask("document.images.length")), (json!(["1"]), json!(0)));
    browser.assert_quiet();

    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.open_with(&rows, "-n 500");
    browser.ask("document.querySelector('noscript details').open = true");
    assert_eq!((browser.ask(&format!("{IDS}.length")), browser.ask(count)), (json!(500), json!("")));
}
