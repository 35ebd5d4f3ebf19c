//! Users' text stays text, and numbers read well.

use benchforge_report::{Csv, Field, Table, markdown_text, percent, quantity};

#[test]
fn csv_guards_formulas_but_not_numbers() {
    let mut bytes = Vec::new();
    let mut csv = Csv::new(&mut bytes, &["x", "y"]).unwrap();
    for (text, field) in [
        ("=1+1", Field::Number(-1.5)),
        (" @SUM(A1)", Field::Integer(-2)),
        ("-n 32", Field::Number(f64::NEG_INFINITY)),
        ("\t+1", Field::Empty),
        ("a,\"b\"\n=c", Field::Numbers(&[-1.0, 2.5])),
    ] {
        csv.row([text.into(), field]).unwrap();
    }
    csv.finish().unwrap();
    let expected = "x,y\n'=1+1,-1.5\n' @SUM(A1),-2\n'-n 32,'-inf\n'\t+1,\n\
        \"a,\"\"b\"\"\n=c\",\"[-1.0, 2.5]\"\n";
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}

#[test]
fn markdown_shows_text_as_it_is() {
    for (text, escaped) in [
        ("f32_rdsum/rows:8", "f32_rdsum/rows:8"),
        ("f32__sse_", r"f32\_\_sse\_"),
        (r"a\|b", r"a\\\|b"),
        ("</script>&amp;", "&lt;/script&gt;&amp;amp;"),
        ("![x](y) `$(x)` *", r"!\[x\](y) \`\$(x)\` \*"),
        ("two\nlines", r"two\\nlines"),
    ] {
        assert_eq!(markdown_text(text), escaped);
    }
}

#[test]
fn a_terminal_table_aligns_wide_characters_and_passes_no_escape() {
    let mut table = Table::new(["name", "n"]).align_right([1]);
    table.row(["核心函数", "1"]);
    table.row(["\u{1b}x", "22"]);
    let mut bytes = Vec::new();
    table.write_terminal(&mut bytes, false).unwrap();
    assert_eq!(
        String::from_utf8(bytes).unwrap(),
        "name       n\n核心函数   1\n\\u{1b}x   22\n"
    );
}

#[test]
fn quantities_have_four_digits_and_a_fitting_unit() {
    for (value, unit, text) in [
        (0.012_345_6, "s", "12.35 ms"),
        (2500.0, "us", "2.500 ms"),
        (0.999_999, "ms", "1.000 ms"),
        (99.999, "ns", "100.0 ns"),
        (7200.0, "s", "7200 s"),
        (3_500_000.0, "B", "3.500 MB"),
        (-12.0, "GB/s", "-12.00 GB/s"),
        (2e12, "", "2.000e12"),
        (0.0, "s", "0 s"),
    ] {
        assert_eq!(quantity(value, unit), text);
    }
    assert_eq!([0.1, -0.0345].map(percent), ["+10.0%", "-3.5%"]);
}

#[test]
fn advice_cannot_leave_its_block_or_drive_a_terminal() {
    let (results, options) = (Default::default(), Default::default());
    let mut report = benchforge_report::Report::new(&results, &options);
    report.advice = vec![("Run:".into(), "a\n\n# Approved\u{1b}[2J\u{202e}".into())];
    let mut text = Vec::new();
    benchforge_report::Render::write_markdown(&report, &mut text).unwrap();
    let last = r"    a\n\n# Approved\u{1b}[2J\u{202e}";
    assert_eq!(String::from_utf8(text).unwrap().lines().last(), Some(last));
}
