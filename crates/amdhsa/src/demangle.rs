//! C++ names as people read them.

use std::borrow::Cow;
use std::fmt;

/// A short name can refer to its own parts so as to grow exponentially.
const MAX_LENGTH: usize = 1 << 16;

/// The C++ declaration that a symbol stands for, or else the symbol as it is.
///
/// ```
/// assert_eq!(benchforge_amdhsa::demangle("_Z4tileILi64EEvPf"), "void tile<64>(float*)");
/// assert_eq!(benchforge_amdhsa::demangle("saxpy"), "saxpy");
/// ```
pub fn demangle(name: &str) -> Cow<'_, str> {
    let mut text = Bounded(String::new());
    if name.starts_with("_Z")
        && let Ok(symbol) = cpp_demangle::Symbol::new(name)
        && symbol
            .structured_demangle(&mut text, &Default::default())
            .is_ok()
    {
        return text.0.into();
    }
    name.into()
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_LENGTH {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}
