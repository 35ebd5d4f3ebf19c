//! The HTML report: a fixed page, style and script around one block of JSON.
//!
//! Users' text appears only in that block, and the script shows it only as text nodes.

mod page;

use std::io::{self, Write};

use crate::Report;

const TEMPLATE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

impl Report<'_> {
    /// Writes one HTML page that needs no other file.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = page::Page::new(self);
        let frame = TEMPLATE
            .replace("{{headline}}", page.headline)
            .replace("{{style}}", STYLE)
            .replace("{{script}}", SCRIPT);
        let (before, after) = frame
            .split_once("{{data}}")
            .expect("the template has a place for data");
        // Only a `<` can end a script element, and in JSON it occurs only within strings.
        let data = serde_json::to_string(&page)?.replace('<', "\\u003c");
        write!(out, "{before}{data}{after}")
    }
}
