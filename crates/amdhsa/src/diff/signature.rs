//! The parts of a demangled name.

/// `void ns::tile<64, float>(float*, int)` has the name `ns::tile`, two template arguments and two parameters.
#[derive(Debug, PartialEq)]
pub struct Signature<'a> {
    pub name: &'a str,
    pub arguments: Vec<&'a str>,
    pub parameters: Vec<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(demangled: &'a str) -> Self {
        let text = demangled
            .split_once(" [clone ")
            .map_or(demangled, |(text, _)| text);
        let (text, parameters) = split_off_list(text, b')');
        let (text, arguments) = split_off_list(text, b'>');
        // Only templates have their return type, which is `void` however it is spelled.
        let space = outer_bytes(text).find(|&(_, byte)| byte == b' ');
        let name = space.map_or(text, |(at, _)| &text[at + 1..]);
        Self {
            name,
            arguments,
            parameters,
        }
    }
}

/// What comes before the list that ends `text`, and the items of that list.
fn split_off_list(text: &str, closing: u8) -> (&str, Vec<&str>) {
    let opening = outer_bytes(text)
        .next()
        .filter(|_| text.as_bytes().last() == Some(&closing));
    let Some((opening, b'(' | b'<')) = opening else {
        return (text, Vec::new());
    };
    let list = &text[opening + 1..text.len() - 1];
    let mut items = Vec::new();
    let mut end = list.len();
    for (at, _) in outer_bytes(list).filter(|&(_, byte)| byte == b',') {
        items.push(list[at + 1..end].trim());
        end = at;
    }
    items.extend(Some(list[..end].trim()).filter(|item| !item.is_empty()));
    items.reverse();
    (&text[..opening], items)
}

/// From the end backwards, the bytes outside all brackets, and the opening ones of the outermost.
fn outer_bytes(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut round, mut angle) = (0, 0);
    text.bytes().enumerate().rev().filter(move |&(_, byte)| {
        match byte {
            b')' | b']' | b'}' => round += 1,
            b'(' | b'[' | b'{' => round -= 1,
            // Within other brackets these may be operators.
            b'>' if round == 0 => angle += 1,
            b'<' if round == 0 => angle -= 1,
            _ => {}
        }
        (round, angle) == (0, 0)
    })
}

#[test]
fn a_name_is_taken_apart_at_its_outer_brackets() {
    for (text, name, arguments, parameters) in [
        ("saxpy", "saxpy", &[][..], &[][..]),
        ("f()", "f", &[], &[]),
        (
            "(anonymous namespace)::f(int) [clone .intern.1]",
            "(anonymous namespace)::f",
            &[],
            &["int"],
        ),
        (
            "std::enable_if<(1)>(0), void>::type a<b, c>::f<(int)2, d<e, g> >(h<i, j>*, void (*)(int, int))",
            "a<b, c>::f",
            &["(int)2", "d<e, g>"],
            &["h<i, j>*", "void (*)(int, int)"],
        ),
        ("é)", "é)", &[], &[]),
    ] {
        let signature = Signature::parse(text);
        assert_eq!(
            (
                signature.name,
                &*signature.arguments,
                &*signature.parameters
            ),
            (name, arguments, parameters)
        );
    }
}
