//! The types of a BLAS call's elements.

use std::fmt;
use std::str::FromStr;

/// A type as the BLAS clients name it, such as `bf16_r` or `f64_c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlasType {
    name: Box<str>,
    bits: u16,
}

impl BlasType {
    /// The size of one element, which may be less than a byte.
    pub fn bits(&self) -> u64 {
        u64::from(self.bits) * if self.is_complex() { 2 } else { 1 }
    }

    /// Whether an element has an imaginary part.
    pub fn is_complex(&self) -> bool {
        self.name.ends_with("_c")
    }
}

impl FromStr for BlasType {
    type Err = &'static str;

    /// The size is read from the name, so that a newer library's types need no entry here.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let name = match text.as_str() {
            "h" => "f16_r",
            "s" => "f32_r",
            "d" => "f64_r",
            "c" => "f32_c",
            "z" => "f64_c",
            "x" => "xf32_r",
            "i" => "i32_r",
            "i8" => "i8_r",
            name => name,
        };
        let mut numbers = name.split(|letter: char| !letter.is_ascii_digit());
        let bits = numbers.find_map(|digits| digits.parse().ok());
        let bits = bits.filter(|_| name.ends_with("_r") || name.ends_with("_c"));
        let (name, bits) = (name.into(), bits.ok_or("no type such as f16_r")?);
        Ok(Self { name, bits })
    }
}

impl fmt::Display for BlasType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
