//! The addresses among instructions, which change whenever anything moves within a file.
//!
//! Code has only one way to reach another function or its data: it reads the program counter, and
//! the next instructions add a distance that the linker fills in.

use crate::Processor;

type Word = [u8; 4];

/// `s_getpc_b64`, without its opcode and its register.
const GET_PC: u32 = 0xbe80_0000;
const REGISTER: u32 = 0x007f_0000;
/// The operands that say that a literal of one or two words follows.
const LITERAL: u8 = 0xff;
const WIDE_LITERAL: u8 = 0xfe;
/// The last bytes of `s_add_u32`, `s_addc_u32` and `s_add_nc_u64`.
const ADD: u8 = 0x80;
const ADD_CARRY: u8 = 0x82;
const WIDE_ADD: u8 = 0xa9;
/// The additions and what compilers put between them are no longer than this.
const SEQUENCE_WORDS: usize = 12;

/// Sets each distance that leads out of `code` to zero, and gives where it led, from the start of `code`.
pub fn blank(code: &mut [u8], processor: Option<&Processor>) -> Vec<i64> {
    let opcode: u32 = match processor.map(Processor::generation) {
        Some(8 | 9) => 0x1c,
        Some(11 | 12) => 0x47,
        _ => 0x1f,
    };
    let is_get_pc = |word: &Word| u32::from_le_bytes(*word) & !REGISTER == GET_PC | opcode << 8;
    let length = code.len() as i64;
    let words = code.as_chunks_mut().0;
    let mut targets = Vec::new();
    // Most kernels have none, and a search that never stops early is vectorised.
    if !words
        .iter()
        .fold(false, |found, word| found | is_get_pc(word))
    {
        return targets;
    }
    for next in 1..words.len() {
        if is_get_pc(&words[next - 1]) {
            let rest = &mut words[next..];
            let Some((low, high)) = literals(rest) else {
                continue;
            };
            let target = 4 * next as i64 + i64::from(i32::from_le_bytes(rest[low]));
            // Within the function it is a long branch, which is part of what the code does.
            if !(0..length).contains(&target) {
                rest[low] = [0; 4];
                rest[high] = [0; 4];
                targets.push(target);
            }
        }
    }
    targets
}

/// Where the halves of the distance are. If it has only one, both indices are the same.
fn literals(words: &[Word]) -> Option<(usize, usize)> {
    let mut low = None;
    for (at, pair) in words.windows(2).enumerate().take(SEQUENCE_WORDS) {
        match (pair[0], low) {
            _ if low == Some(at) => {}
            ([_, WIDE_LITERAL, _, WIDE_ADD], None) if at + 2 < words.len() => {
                return Some((at + 1, at + 2));
            }
            ([_, LITERAL, _, WIDE_ADD], None) => return Some((at + 1, at + 1)),
            ([_, LITERAL, _, ADD], None) => low = Some(at + 1),
            ([_, LITERAL, _, ADD_CARRY], Some(low)) => return Some((low, at + 1)),
            // A sign extension, or a wait.
            ([_, _, 0x80..=0xff, 0xbe | 0xbf], _) => {}
            _ => break,
        }
    }
    low.map(|low| (low, low))
}
