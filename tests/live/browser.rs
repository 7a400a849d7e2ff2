//! Debian's Chromium, driven through a pipe, with no network.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::lab::{binary, eventually, succeed};

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    events: Vec<Value>,
    folder: TempDir,
}

impl Browser {
    pub fn start() -> Self {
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

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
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

    pub fn ask(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true, "awaitPromise": true }))
            ["result"]["value"]
            .take()
    }

    /// The page of these records, or with none, of the demo.
    pub fn open(&mut self, records: &str, arguments: &str) {
        let (file, page) =
            (self.folder.path().join("records"), self.folder.path().join(format!("{}.html", fastrand::u64(..))));
        fs::write(&file, records).unwrap();
        let source = if records.is_empty() {
            "--demo".into()
        } else {
            format!("--file={}", file.display())
        };
        let mut jobstats = Command::new(binary());
        fs::write(
            &page,
            succeed(jobstats.env("TZ", "UTC").args(["--html", &source]).args(arguments.split_whitespace())),
        )
        .unwrap();
        let address = format!("file://{}", page.display());
        self.events.clear();
        self.call("Page.navigate", json!({ "url": address }));
        eventually("the page", || {
            (self.ask("document.readyState + location.href") == format!("complete{address}")).then_some(())
        });
    }

    pub fn resize(&mut self, width: u32) {
        let size = json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Lets the page act on what was done to it.
    pub fn settle(&mut self) {
        self.ask("new Promise(done => setTimeout(() => requestAnimationFrame(() => setTimeout(done)), 50))");
    }

    /// Moves the mouse to the first such element that has this text in it, and returns the place.
    #[track_caller]
    pub fn point(&mut self, selector: &str, text: &str) -> Value {
        let place = self.ask(&format!(
            "(() => {{
                const found = [...document.querySelectorAll({selector:?})].find(each => each.textContent.includes({text:?}));
                found.scrollIntoView({{ block: 'center' }});
                const box = found.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})()"
        ));
        assert!(place[0].is_number(), "no {selector} has {text:?}");
        self.call("Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": place[0], "y": place[1] }));
        self.settle();
        place
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let place = self.point(selector, text);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
        self.settle();
    }

    /// Puts this in place of what a field has.
    pub fn fill(&mut self, name: &str, value: &str) {
        self.ask(&format!(
            "Object.assign(document.querySelector('[name={name}]'), {{ value: {value:?} }}).dispatchEvent(new Event('input', {{ bubbles: true }}))"
        ));
    }

    /// What can be seen of each such element.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "[...document.querySelectorAll({selector:?})].filter(each => each.checkVisibility()).map(each => each.innerText)"
        );
        serde_json::from_value(self.ask(&script)).unwrap()
    }

    /// The text of each sheet, and the size in points of the smallest type.
    pub fn print(&mut self) -> (Vec<String>, f64) {
        let pdf = self.folder.path().join("print.pdf");
        let printed = self.call("Page.printToPDF", json!({ "preferCSSPageSize": true }));
        fs::write(&pdf, STANDARD.decode(printed["data"].as_str().unwrap()).unwrap()).unwrap();
        let text = succeed(Command::new("pdftotext").arg("-layout").arg(&pdf).arg("-"));
        let fonts = succeed(Command::new("pdftohtml").args(["-xml", "-zoom", "3", "-stdout", "-i"]).arg(&pdf));
        let sizes = fonts
            .split(" size=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().parse::<f64>().unwrap() / 3.0);
        (text.split_terminator('\x0c').map(String::from).collect(), sizes.fold(f64::MAX, f64::min))
    }

    pub fn assert_quiet(&self) {
        let is = |event: &Value, methods: &[&str]| methods.iter().any(|method| event["method"] == *method);
        let complaints = self
            .events
            .iter()
            .filter(|event| is(event, &["Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"]));
        assert_eq!(complaints.collect::<Vec<_>>(), [""; 0].map(Value::from).each_ref());
        // The browser's own icons come as data.
        let addresses = self.events.iter().filter_map(|event| event["params"]["request"]["url"].as_str());
        assert_eq!(addresses.filter(|address| !address.starts_with("data:")).count(), 1);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It leaves when its pipe is closed.
        self.process.stdin = None;
        self.process.wait().unwrap();
    }
}
