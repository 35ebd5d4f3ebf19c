//! Chromium with a real keyboard, mouse and history, through its WebDriver on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::workspace::tool;

pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    url: String,
}

impl Browser {
    /// Starts a browser whose profile is in `folder`.
    pub fn start(folder: &Path) -> Result<Self> {
        let mut driver = tool("chromedriver")?;
        let config = ureq::Agent::config_builder().proxy(None);
        let mut browser = Self {
            driver: driver.arg("--port=0").stdout(Stdio::piped()).spawn()?,
            agent: config.http_status_as_error(false).build().into(),
            url: String::new(),
        };
        let said = BufReader::new(browser.driver.stdout.as_mut().context("no output")?);
        let port = said.lines().map_while(Result::ok).find_map(|line| {
            let (_, port) = line.split_once("started successfully on port ")?;
            port.trim_end_matches('.').parse::<u16>().ok()
        });
        browser.url = format!("http://127.0.0.1:{}/session", port.context("no port")?);

        let flags = "--headless --disable-gpu --disable-quic --disable-component-update \
            --window-size=1400,900";
        let mut args: Vec<_> = flags.split(' ').map(String::from).collect();
        args.push(format!("--user-data-dir={}/profile", folder.display()));
        // Chromium refuses to start its sandbox for root.
        args.extend((fs::metadata(folder)?.uid() == 0).then(|| "--no-sandbox".into()));
        let wanted = json!({"alwaysMatch": {"goog:chromeOptions": {"args": args}}});
        let session = browser.post("", json!({"capabilities": wanted}))?;
        browser.url += &format!("/{}", session["sessionId"].as_str().context("no session")?);
        Ok(browser)
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        let request = self.agent.post(format!("{}{path}", self.url));
        let mut response = request.send(body.to_string())?;
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader())?;
        let value = answer["value"].take();
        ensure!(
            response.status().is_success(),
            "{body}: {}",
            value["message"]
        );
        Ok(value)
    }

    /// Sends a command of the DevTools protocol.
    pub fn devtools(&self, command: &str, params: Value) -> Result<Value> {
        self.post(
            "/goog/cdp/execute",
            json!({"cmd": command, "params": params}),
        )
    }

    pub fn open(&self, page: &Path) -> Result<()> {
        let url = format!("file://{}", page.display());
        self.post("/url", json!({"url": url})).map(drop)
    }

    /// The value of an expression, for which `all(selector)` and `texts(selector)` list elements.
    pub fn evaluate(&self, expression: &str) -> Result<Value> {
        let script = format!(
            "const all = (selector) => [...document.querySelectorAll(selector)];
             const texts = (selector) => all(selector).map((node) => node.textContent);
             return {expression};"
        );
        self.post("/execute/sync", json!({"script": script, "args": []}))
    }

    pub fn click(&self, selector: &str) -> Result<()> {
        // WebDriver would scroll it to the edge, under the headings that stay in view.
        self.evaluate(&format!(
            "all({})[0].scrollIntoView({{block: 'center'}})",
            json!(selector)
        ))?;
        self.act(selector, "click", json!({}))
    }

    pub fn press(&self, selector: &str, keys: &str) -> Result<()> {
        self.act(selector, "value", json!({"text": keys}))
    }

    fn act(&self, selector: &str, action: &str, body: Value) -> Result<()> {
        let found = self.post(
            "/element",
            json!({"using": "css selector", "value": selector}),
        )?;
        let id = found
            .as_object()
            .and_then(|it| it.values().next()?.as_str());
        let path = format!("/element/{}/{action}", id.context("no element")?);
        self.post(&path, body).map(drop)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session closes Chromium.
        let _ = self.agent.delete(&self.url).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
