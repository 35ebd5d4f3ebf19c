//! Posting a report to an LNT server.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, thread};

use benchforge_exec::Cancel;
use benchforge_results::{Secrets, redact};
use ureq::http::Uri;
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// LNT answers only once it has stored every sample.
const TIMEOUT: Duration = Duration::from_secs(600);

/// Why a server may not have stored a report. No message shows a secret of the URL.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no URL of a web server.
    #[error("expected a URL that begins with http:// or https://")]
    Url,
    /// The server could not be reached, or its answer could not be read.
    #[error("{}", redact(&.0.to_string()))]
    Transport(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The server answered, and did not take the report.
    #[error("{0}")]
    Refused(String),
    /// The caller stopped waiting.
    #[error("stopped before the answer")]
    Cancelled,
}

/// The `submitRun` URL of an LNT server. It is shown without its passwords and tokens.
#[derive(Clone)]
pub struct Server(Uri);

impl FromStr for Server {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
        text.trim()
            .parse()
            .ok()
            .filter(is_web)
            .map(Self)
            .ok_or(Error::Url)
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&redact(&self.0.to_string()))
    }
}

impl Server {
    /// Posts the JSON of a report, through the proxy that `http_proxy` or `https_proxy` names.
    pub fn submit(&self, report: String, cancel: &Cancel) -> Result<(), Error> {
        let (url, (sender, answer)) = (self.0.clone(), mpsc::channel());
        let post = move || sender.send(post(&report, &url));
        thread::Builder::new().spawn(post).map_err(transport)?;
        loop {
            match (answer.recv_timeout(SIGNAL_INTERVAL), cancel.signal()) {
                (Ok(answer), _) => return answer,
                (_, Some(_)) => return Err(Error::Cancelled),
                (Err(RecvTimeoutError::Timeout), None) => {}
                (Err(cause), None) => return Err(transport(cause)),
            }
        }
    }
}

fn transport(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Transport(cause.into())
}

fn post(json: &str, url: &Uri) -> Result<(), Error> {
    // A server may quote the request in its answer.
    let secrets = Secrets::of([url.to_string()]);
    let refused = |cause: String| Err(Error::Refused(secrets.redact(&cause).into()));
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let config = Agent::config_builder()
        .tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(crypto)
                .build(),
        )
        .proxy(proxy(url))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(TIMEOUT))
        .http_status_as_error(false)
        // A redirect turns the POST into a GET, which succeeds and stores nothing.
        .max_redirects(0)
        .build();
    let mut response = Agent::from(config)
        .post(url)
        // LNT explains a wrong path or an error of its own only to those who ask for JSON.
        .header("accept", "application/json")
        .send_form([("input_data", json)])
        .map_err(transport)?;

    let status = response.status();
    if let Some(target) = response
        .headers()
        .get("location")
        .filter(|_| status.is_redirection())
    {
        return refused(format!(
            "{status}, to {}",
            String::from_utf8_lossy(target.as_bytes())
        ));
    }
    let is_page = response.body().mime_type() == Some("text/html");
    let body = response
        .body_mut()
        .with_config()
        .read_to_vec()
        .map_err(transport)?;
    let answer: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
    if let Some(reason) = answer["error"].as_str() {
        let detail = answer["message"].as_str().map(|text| format!(": {text}"));
        return refused(format!("{status}: {reason}{}", detail.unwrap_or_default()));
    } else if !status.is_success() {
        return refused(status.to_string());
    } else if is_page && answer.is_null() {
        return refused("the answer is a web page; LNT's URL ends in /submitRun".into());
    }
    if let Some(page) = answer["result_url"].as_str() {
        tracing::info!("the results are at {}", secrets.redact(page));
    }
    Ok(())
}

/// ureq by itself would take `https_proxy` for `http:` URLs too, and for this very machine.
fn proxy(url: &Uri) -> Option<Proxy> {
    let host = url.host()?.trim_matches(['[', ']']);
    let local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let variable = format!("{}_proxy", url.scheme_str()?);
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    Proxy::try_from_env()
        .filter(|_| !local && (is_set(&variable) || is_set(&variable.to_uppercase())))
}
