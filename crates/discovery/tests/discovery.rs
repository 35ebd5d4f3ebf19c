//! The crate through its public interface.

use std::fs;

use benchforge_discovery::{Certainty, Config, ErrorKind, HintKind, Prefixes, discover, scan};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The names with the prefix `b`, with `?` after a possible one and `*` for an open file.
fn listed(source: impl AsRef<[u8]>) -> String {
    let module = scan("x.py", source.as_ref(), "b").unwrap();
    let mark = |certainty| {
        if certainty == Certainty::Certain {
            ""
        } else {
            "?"
        }
    };
    let names = module
        .functions
        .iter()
        .map(|f| format!("{}{}", f.name, mark(f.certainty)));
    names
        .chain(module.open.map(|_| "*".into()))
        .collect::<Vec<_>>()
        .join(" ")
}

fn refusal(source: impl AsRef<[u8]>) -> String {
    scan("x.py", source.as_ref(), "b").unwrap_err().to_string()
}

#[test]
fn the_text_decides() {
    for (source, expected) in [
        (
            "def bz(): 0\nasync def ba(): 0\ndef other(): 0\nbB = lambda: 0",
            "bB ba bz",
        ),
        (
            "def f(): 0\nb1 = b2 = f\nb3: int\nb4: object = b1",
            "b1 b2 b4",
        ),
        ("def f(): 0\nb1, b2 = f, 1\nb1, b2 = b2, b1", "b2"),
        (
            "def b1(): 0\ndef b2(): 0\ndef b3(): 0\ndel (b1, [b2])",
            "b3",
        ),
        (
            "def b1(): 0\nb1 = None\nb2 = 3 * -4\nb2 += 1\nclass b3: 0\nimport os as b4",
            "",
        ),
        ("class C:\n def b1(self): 0\ndef f():\n def b2(): 0", ""),
        (
            "if 0:\n def b1(): 0\nelif not '':\n def b2(): 0\nelse:\n def b3(): 0",
            "b2",
        ),
        (
            "if x:\n def b1(): 0\nelif y:\n b1 = lambda: 0\nelse:\n def b1(): 0",
            "b1",
        ),
        ("if x and False:\n b1 = 1", ""),
        (
            "from typing import TYPE_CHECKING as T\nif T:\n def b1(): 0",
            "",
        ),
        (
            "import typing\nif not typing.TYPE_CHECKING:\n def b1(): 0",
            "b1",
        ),
        (
            "def b1(): 0\nif '__main__' == __name__:\n del b1\n globals()[x] = y",
            "b1",
        ),
        ("while False:\n def b1(): 0\nelse:\n def b2(): 0", "b2"),
        ("try:\n import x\nfinally:\n def b1(): 0", "b1"),
        (
            "log = logging.getLogger(__name__)\ndef b1():\n setattr(o, 'n', locals())",
            "b1",
        ),
        ("def b\u{fb01}(): 0", "bfi"),
    ] {
        assert_eq!(listed(source), expected, "{source}");
    }
}

#[test]
fn the_text_gives_only_the_names() {
    for (source, expected) in [
        (
            "@d\ndef b1(): 0\nb2 = make()\nfrom m import b3, x as b4\n@d\nclass b5: 0",
            "b1? b2? b3? b4? b5?",
        ),
        ("if x:\n def b1(): 0\nelif y:\n def b1(): 0", "b1?"),
        ("def b1(): 0\nif x:\n del b1", "b1?"),
        ("if TYPE_CHECKING:\n def b1(): 0", "b1?"),
        (
            "on = False\ndef f():\n global on, b2\nif on:\n def b1(): 0",
            "b1? b2?",
        ),
        ("def f(): 0\nb1 = f\nfor _ in x:\n b1 = f\n f = 3", "b1?"),
        (
            "for b1 in x: 0\nwith x as (b2, y): 0\n(b3 := f)\nb4, *b5 = x",
            "b1? b2? b3? b4?",
        ),
        ("def b1(): 0\ntry: x\nexcept E as b1: 0", "b1?"),
        (
            "match x:\n case [b1, *b2]: 0\n case 1:\n  def b3(): 0",
            "b1? b3?",
        ),
    ] {
        assert_eq!(listed(source), expected, "{source}");
    }
}

#[test]
fn some_files_may_add_names() {
    assert_eq!(
        listed("def b1(): 0\nfrom m import *\ndef b2(): 0"),
        "b1? b2 *"
    );
    for (source, kind) in [
        ("\nfrom m import *", HintKind::StarImport),
        ("def f():\n globals()[x] = y", HintKind::Namespace),
        ("\nvars().update(x)", HintKind::Namespace),
        ("\nregister(module=__name__)", HintKind::Namespace),
        ("import x as me\nme.b1 = f", HintKind::SetAttribute),
        ("\nsetattr(me, name, f)", HintKind::SetAttribute),
        ("\nexec(text)", HintKind::Exec),
        ("\nfrom m import __dir__", HintKind::Dir),
    ] {
        let hint = scan("x.py", source.as_bytes(), "b")
            .unwrap()
            .open
            .expect(source);
        assert_eq!((hint.kind, hint.line), (kind, 2), "{source}");
    }
}

#[test]
fn bytes_are_read_as_python_reads_them() {
    assert_eq!(
        listed(b"\xef\xbb\xbfdef b1(): 0\r\ndef b2(): 0\rdef b3(): 0"),
        "b1 b2 b3"
    );
    assert_eq!(listed(b"# -*- coding: Latin_1 -*-\ndef b\xe9(): 0"), "bé");
    assert_eq!(
        listed(b"\n# coding=shift_jis\ns = '\x95\\'\ndef b1(): 0"),
        "b1"
    );
    assert_eq!(listed(b"def b1(): 0 # caf\xe9"), "b1");
    assert_eq!(listed(b"# coding: cp437\ndef b1(): 0"), "*");
    assert!(
        refusal(b"x = 1\n# coding: latin-1\ns = '\xe9'")
            .starts_with("x.py:3: not valid Python: a byte")
    );
    assert!(refusal(b"\xff\xfex\0").contains("UTF-16"));
    assert_eq!(
        refusal(b"x\r\ny\r\0"),
        "x.py:3: not valid Python: a NUL byte"
    );
}

#[test]
fn the_compilers_errors_are_found() {
    for line in [
        "def (:",
        "return",
        "break",
        "await x",
        "def f(a, a): 0",
        "class C: yield",
        "nonlocal x",
    ] {
        assert!(
            refusal(format!("x = 1\n{line}")).starts_with("x.py:2: not valid Python"),
            "{line}"
        );
    }
    let valid = "async def b1():\n x = [await y async for y in z]\n for _ in x:\n  if x: break\n def g():\n  nonlocal x";
    assert_eq!(listed(valid), "b1");
}

#[test]
fn deep_source_is_refused_and_wide_source_is_not() {
    for piece in [
        "(",
        "(]",
        "-",
        "not ",
        "a+",
        "a.",
        "f()",
        "a if b else ",
        "lambda a, b: ",
        "yield a, ",
        "f'{",
    ] {
        let source = format!("'''\n'''\nx = {}1\ny = 2", piece.repeat(100_000));
        assert!(
            refusal(source).starts_with("x.py:3: nested too deeply"),
            "{piece}"
        );
    }
    // Short enough to be parsed before it is measured.
    for piece in ["[", "-"] {
        assert!(
            refusal(format!("\n{}a = 1", piece.repeat(5990)))
                .starts_with("x.py:2: nested too deeply")
        );
    }
    let late = format!("#{}\nx = {}", "é".repeat(1 << 20), "(".repeat(201));
    assert!(refusal(late).starts_with("x.py: nested too deeply"));
    let blocks: String = (0..102)
        .map(|depth| format!("{}if x:\n", " ".repeat(depth)))
        .collect();
    let error = scan("x.py", blocks.as_bytes(), "b").unwrap_err();
    assert!(
        matches!(error.kind, ErrorKind::TooDeep { limit: 100, .. }),
        "{error}"
    );
    let chains = format!(
        "x = {}1{}",
        "(".repeat(150),
        format!("{})", "+1".repeat(100)).repeat(150)
    );
    assert!(refusal(chains).contains("5000 operators"));

    assert_eq!(listed(format!("b1 = {}1", "1+".repeat(4990))), "");
    assert_eq!(listed(format!("b1 = {}1", "-".repeat(4990))), "");
    assert_eq!(
        listed(format!("b1 = [{}]", "lambda a, b: -f(a),".repeat(6000))),
        ""
    );
    assert_eq!(
        listed(format!("def b1():\n{}", " yield a.b\n".repeat(6000))),
        "b1"
    );
}

#[test]
fn a_folder_is_searched_in_order_and_a_broken_file_hides_no_other() {
    let root = tempfile::tempdir().unwrap();
    let wanted = [
        "a/benchmark_.py",
        "a-b/benchmark_x.py",
        "benchmark_d.py/benchmark_x.py",
    ];
    let unwanted = [
        ".git/benchmark_x.py",
        "env/benchmark_x.py",
        "env/pyvenv.cfg",
        "benchmark_x.pyi",
        "x.py",
    ];
    for path in wanted
        .iter()
        .chain(&unwanted)
        .map(|name| root.path().join(name))
    {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "def benchmark_a(): 0").unwrap();
    }
    fs::write(root.path().join(wanted[0]), "def (").unwrap();

    let found = discover(root.path(), &Prefixes::default()).unwrap();
    let files: Vec<_> = found
        .files
        .iter()
        .map(|file| (file.path.clone(), file.module.is_ok()))
        .collect();
    assert_eq!(
        files,
        wanted.map(|name| (root.path().join(name), name != wanted[0]))
    );
    assert_eq!(
        found.skipped,
        [".git", "env"].map(|name| root.path().join(name))
    );
    assert_eq!(
        discover(root.path().join("x.py"), &Prefixes::default())
            .unwrap()
            .files
            .len(),
        1
    );
    assert!(discover(root.path().join("missing"), &Prefixes::default()).is_err());
}

#[test]
fn config_is_read_as_people_type_it() {
    let text = "; ours\r\n[DEFAULT]\r\nfunction_prefix = t_\r\nfilename_prefix = no\r\n[other]\r\nanything\r\n\
        [Discovery]\r\n  Filename_Prefix : \"bench_\"  # short\r\n[stats]\r\nmax_number_of_measurements=2.5e1\r\nmax_time = 1";
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [text.as_bytes(), &utf16] {
        let config = Config::parse("c.ini", bytes).unwrap();
        assert_eq!(
            config.prefixes,
            Prefixes {
                filename: "bench_".into(),
                function: "t_".into()
            }
        );
        assert_eq!(
            (config.stats.max_measurements, config.stats.max_time_ns),
            (25, 1_000_000_000)
        );
        assert!(
            config.warnings[0]
                .to_string()
                .starts_with("c.ini:11: the key `max_time`")
        );
    }
}

#[test]
fn config_errors_name_the_line() {
    for (text, cause) in [
        (
            "[stats]\nmax_number_of_measurements = ten",
            "must be a number",
        ),
        (
            "[stats]\nmax_time_for_a_benchmark_ns = nan",
            "must be a number",
        ),
        (
            "[stats]\nmax_number_of_measurements 5",
            "expected `key = value`",
        ),
        (
            "[discover]\nfunction_prefix = x",
            "belongs in the section [discovery]",
        ),
        ("[discovery]\nfilename_prefix = bench_*", "plain beginning"),
    ] {
        let error = Config::parse("c.ini", text.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("c.ini:2: ") && error.contains(cause),
            "{error}"
        );
    }
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_source_gives_sorted_names_or_a_line(source in soup(&[
        "def b1(): 0\n", "b2 = b1\n", "del b1\n", "if x:\n ", "else:\n ", "(", ")", "f'{", "'", "\\", "\r", "é", "lambda ", ":", "# coding: gbk\n",
    ])) {
        match scan("x.py", source.as_bytes(), "b") {
            Ok(module) => prop_assert!(module.functions.is_sorted_by(|a, b| a.name < b.name)),
            Err(error) => prop_assert!(error.line.is_some_and(|line| line <= source.len() + 1)),
        }
    }

    #[test]
    fn line_ends_and_a_mark_change_nothing(source in soup(&[
        "def b1(): 0\n", "b2 = b1\n", "del b1\n", "if x:\n b1 = 0\n", "@d\ndef b3():\n 0\n", "\n", "exec(x)\n",
    ])) {
        let clean = scan("x.py", source.as_bytes(), "b").unwrap();
        for saved in [source.replace('\n', "\r"), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
            prop_assert_eq!(&scan("x.py", saved.as_bytes(), "b").unwrap(), &clean);
        }
    }

    #[test]
    fn any_config_gives_usable_limits_or_a_line(text in soup(&[
        "[stats]\n", "[", "]", "max_number_of_measurements", "=", ":", " ", "1e3", "0", "-", "#", "\n", "\r", "é", "\"",
    ])) {
        match Config::parse("c.ini", text.as_bytes()) {
            Ok(config) => prop_assert!(config.stats.max_measurements >= 1),
            Err(error) => prop_assert!(error.line.is_some()),
        }
    }
}
