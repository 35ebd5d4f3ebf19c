//! The HTML report: a fixed page, style and script around one block of JSON.
//!
//! Users' text appears only in that block. The script shows it as text nodes, and a chart holds it
//! escaped.

mod families;
mod grid;
mod packing;
mod page;

use std::io::{self, BufWriter, Write};

use crate::Report;

const TEMPLATE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = concat!(
    include_str!("base.js"),
    include_str!("view.js"),
    include_str!("plots.js"),
    include_str!("grid.js"),
    include_str!("families.js"),
    include_str!("report.js"),
);

impl Report<'_> {
    /// Writes one HTML page that needs no other file.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = page::Page::new(self)?;
        let frame = TEMPLATE
            .replace("{{headline}}", page.headline)
            .replace("{{style}}", STYLE)
            .replace("{{script}}", SCRIPT);
        let (before, after) = frame
            .split_once("{{data}}")
            .expect("the template has a place for data");
        out.write_all(before.as_bytes())?;
        let mut data = BufWriter::with_capacity(1 << 16, InScript(out));
        serde_json::to_writer(&mut data, &page)?;
        data.flush()?;
        data.get_mut().0.write_all(after.as_bytes())
    }
}

/// Writes JSON that cannot end its script element. Only a `<` could, which occurs only in strings.
struct InScript<'a>(&'a mut dyn Write);

impl Write for InScript<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (index, part) in bytes.split(|&byte| byte == b'<').enumerate() {
            if index > 0 {
                self.0.write_all(b"\\u003c")?;
            }
            self.0.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
