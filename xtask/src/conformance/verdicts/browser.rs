//! The HTML report in a real browser, used as a reviewer and a kernel's author would.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::webdriver::Browser;
use crate::conformance::Suite;
use crate::workspace::{root, stdout, tool};

const SEARCH: &str = "#filter input[type=search]";
/// WebDriver's keys for Ctrl-A and Backspace, and for Enter.
const CLEAR: &str = "\u{e009}a\u{e000}\u{e003}";
const ENTER: &str = "\u{e007}";
const CASES: &str = "texts('#verdicts td.case span')";
const MARKUP: &str = "</script><img src=x>";

struct Reader<'a> {
    suite: &'a Suite<'a>,
    folder: &'a Path,
    browser: Browser,
    uses: Cell<usize>,
}

pub fn check(suite: &Suite) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    write_side(&folder.join("base"), 1.0)?;
    write_side(&folder.join("new"), 1.5)?;
    let reader = Reader {
        suite,
        folder,
        browser: Browser::start(folder)?,
        uses: Cell::new(0),
    };
    let permissions = json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]});
    reader
        .browser
        .devtools("Browser.grantPermissions", permissions)?;
    reader.open("two.html", &["base", "new"])?;
    reader.reviews()?;
    reader.filters()?;
    reader.sends_a_view()?;
    reader.reads_on_paper_and_on_a_phone()?;
    reader.reads_one_build()?;
    reader.times_a_costly_case()?;
    Ok(format!("{} uses work, at 10,000 cases", reader.uses.get()))
}

impl Reader<'_> {
    fn open(&self, page: &str, sides: &[&str]) -> Result<()> {
        let mut report = self.suite.binaries.command("benchforge");
        stdout(
            report
                .current_dir(self.folder)
                .args(["report", "-o", page])
                .args(sides),
            0,
        )?;
        self.browser.open(&self.folder.join(page))
    }

    fn sees(&self, what: &str, expression: &str, expected: impl Into<Value>) -> Result<()> {
        let (seen, expected) = (self.browser.evaluate(expression)?, expected.into());
        ensure!(
            seen == expected,
            "{what}: expected {expected}, but saw {seen}"
        );
        self.uses.update(|count| count + 1);
        Ok(())
    }

    fn filter(&self, text: &str) -> Result<()> {
        self.browser.press(SEARCH, &format!("{CLEAR}{text}{ENTER}"))
    }

    fn reviews(&self) -> Result<()> {
        let (browser, first) = (&self.browser, &format!("{CASES}[0]"));
        self.sees("the worst case comes first", first, "gemm/k3/M:7")?;
        self.sees("samples are drawn", "all('#verdicts .dots').length", 100)?;
        self.sees(
            "processes are counted",
            "texts('#verdicts td.processes')[0]",
            "12 + 12",
        )?;
        self.sees("the document stays small", "all('*').length < 6000", true)?;
        let reasons = "texts('#skips td.cause').filter((text) => text === 'no AVX512').length";
        self.sees("every skip has its reason", reasons, 16)?;
        browser.click("#verdicts th.baseline button")?;
        self.sees("numbers sort as numbers", first, "gemm/k0/M:1")?;
        browser.click("#verdicts th.change button")?;
        self.sees(
            "the first click on change puts the worst first",
            first,
            "gemm/k3/M:7",
        )?;
        browser.click("#verdicts th.change button")?;
        browser.press("#verdicts [aria-label='Next rows']", ENTER)?;
        self.sees(
            "pages turn",
            "texts('#verdicts [role=status]')[0].slice(0, 6)",
            "51–100",
        )?;
        browser.press("#verdicts [aria-label='Previous rows']", ENTER)?;
        let focus = "[document.activeElement.ariaLabel, getComputedStyle(document.activeElement).outlineStyle]";
        self.sees(
            "focus survives paging, and shows",
            focus,
            json!(["Previous rows", "solid"]),
        )?;
        let heading = "(scrollTo(0, 1200), all('#verdicts th')[0].getBoundingClientRect().top)";
        self.sees("headings stay in view", heading, 48)?;
        browser.click("#theme")?;
        let background = "getComputedStyle(document.body).backgroundColor";
        self.sees("the theme changes", background, "rgb(15, 18, 23)")
    }

    fn filters(&self) -> Result<()> {
        let count = &format!("{CASES}.length");
        self.filter("regressed")?;
        self.sees("the filter searches only names", count, 0)?;
        self.filter("</script>")?;
        self.sees(
            "names stay text",
            &format!("[{CASES}, all('img').length]"),
            json!([[MARKUP], 0]),
        )?;
        self.filter("gemm k9 M:49")?;
        self.sees("the filter finds parts of names", count, 22)?;
        self.browser.click("#filter label")?;
        self.sees("or whole ones", CASES, json!(["gemm/k9/M:49"]))?;
        let ranked = "[texts('#ranking td.case'), texts('#ranking th').at(-1)]";
        self.sees(
            "it narrows the ranking",
            ranked,
            json!([["winner", "1.\u{a0}k9"], "M:49"]),
        )?;
        let points = "all('#charts .line polyline').map((line) => line.points.length)";
        self.sees("and the chart", points, json!([1, 1]))?;
        self.browser.click("#verdicts .bar .copy")?;
        let copied = "navigator.clipboard.readText().then((text) => text.split('\\n').map((line) => line.split(' ')[1] ?? ''))";
        self.sees(
            "rows are copied as a table",
            copied,
            json!(["case", "---", "gemm/k9/M:49", ""]),
        )?;
        self.browser.click("#filter label")
    }

    fn sends_a_view(&self) -> Result<()> {
        let browser = &self.browser;
        let view = &format!(
            "[all('{SEARCH}')[0].value, texts('.tile[aria-pressed=true]'), texts('#verdicts [aria-sort]'), \
             all('select').map((menu) => menu.value), all('#charts svg')[0].ariaLabel, \
             texts('#ranking .winners td').at(-1), {CASES}]"
        );
        let of = |family, winner| {
            let menus = [family, family];
            json!([
                "M:7",
                ["1regressed"],
                ["change"],
                menus,
                family,
                winner,
                ["gemm/k3/M:7"]
            ])
        };
        self.filter("M:7")?;
        browser.click(".tile.regressed")?;
        browser.click("#ranking option[value=qd8_gemm]")?;
        browser.post("/refresh", json!({}))?;
        self.sees("a view survives a reload", view, of("qd8_gemm", "k9"))?;
        browser.post("/back", json!({}))?;
        self.sees("Back undoes one choice", view, of("gemm", "k0"))?;
        browser.open(&self.folder.join("two.html"))
    }

    fn reads_on_paper_and_on_a_phone(&self) -> Result<()> {
        let browser = &self.browser;
        self.filter("k3/M:1")?;
        let note = "addEventListener('beforeprint', () => (window.printed = all('#verdicts tbody tr').length))";
        browser.evaluate(note)?;
        browser.devtools("Page.printToPDF", json!({}))?;
        self.sees("paper gets every row that matches", "window.printed", 222)?;
        let phone = json!({"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": true});
        browser.devtools("Emulation.setDeviceMetricsOverride", phone)?;
        let together = "(([name, verdict]) => name.left >= 0 && verdict.right <= 375 && verdict.top < name.bottom)(\
            ['case', 'verdict'].map((kind) => all('#verdicts td.' + kind)[0].getBoundingClientRect()))";
        self.sees("a phone shows a name with its verdict", together, true)?;
        self.sees(
            "and no more than its width",
            "document.documentElement.scrollWidth",
            375,
        )?;
        browser
            .devtools("Emulation.clearDeviceMetricsOverride", json!({}))
            .map(drop)
    }

    fn reads_one_build(&self) -> Result<()> {
        let order = "all('section').map((section) => section.id).slice(0, 2)";
        self.open("one.html", &["base"])?;
        self.sees(
            "the ranking comes first",
            order,
            json!(["ranking", "charts"]),
        )?;
        let mut run = self.suite.binaries.command("benchforge");
        let failing = "sh -c 'echo error: no $((2 * 21)) >&2; echo bye >&2; exit 1'";
        stdout(
            run.current_dir(self.folder)
                .args(["run", "-o", "broken", failing]),
            1,
        )?;
        self.open("broken.html", &["broken"])?;
        self.sees("failures come first", &format!("{order}[0]"), "failures")?;
        let log = "texts('#failures pre')[0].endsWith('error: no 42\\nbye')";
        self.sees("with the end of the log", log, true)
    }

    fn times_a_costly_case(&self) -> Result<()> {
        let examples = root().join("docs/examples/drivers");
        let mut run = self.suite.binaries.command("boo-commands");
        run.args([
            "run",
            "--driver",
            "./stand_in.py miopen 1",
            "train.log",
            "--rounds",
            "1",
            "-o",
        ]);
        stdout(run.arg(self.folder.join("costs")).current_dir(&examples), 0)?;
        self.open("costs.html", &["costs"])?;
        self.browser.click("#costs td .copy")?;
        let command = self.browser.evaluate("navigator.clipboard.readText()")?;
        let mut shell = tool("sh")?;
        shell.args(["-c", command.as_str().unwrap_or_default()]);
        let printed = stdout(shell.current_dir(examples), 0)?;
        ensure!(
            printed.contains("Elapsed"),
            "{command} printed no time: {printed}"
        );
        Ok(())
    }
}

/// Twelve processes: two families of ten kernels on 500 shapes, with one case scaled by `factor`,
/// a name that is markup, and sixteen skips.
fn write_side(path: &Path, factor: f64) -> Result<()> {
    let mut cases = vec![(MARKUP.to_owned(), 1.0)];
    for (kernel, shape) in (0..5_000).map(|at| (at % 10, at / 10 + 1)) {
        let scale = if (kernel, shape) == (3, 7) {
            factor
        } else {
            1.0
        };
        let time = |slowness: i32| f64::from(slowness * shape) * 1e-5;
        cases.push((
            format!("gemm/k{kernel}/M:{shape}"),
            time(kernel + 1) * scale,
        ));
        cases.push((format!("qd8_gemm/k{kernel}/M:{shape}"), time(11 - kernel)));
    }
    fs::create_dir(path)?;
    for process in 0..12 {
        let drift = 1.0 + f64::from(process) / 1e3;
        let run = |(name, time): &(String, f64)| json!({"name": name, "real_time": time, "cpu_time": time * drift, "time_unit": "s"});
        let skip = |size| json!({"name": format!("wide/avx512/{size}"), "skipped": true, "skip_message": "no AVX512"});
        let runs: Vec<_> = cases.iter().map(run).chain((0..16).map(skip)).collect();
        fs::write(
            path.join(format!("{process}.json")),
            json!({"benchmarks": runs}).to_string(),
        )?;
    }
    Ok(())
}
