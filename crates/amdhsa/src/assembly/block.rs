//! Reads `.amdhsa_kernel` blocks.

use super::cursor::Cursor;
use super::descriptor::{Block, Field};
use super::expression;
use super::state::Reader;
use super::symbols::Symbols;
use crate::cause::Result;

/// Every field, after `.amdhsa_`, in sorted order.
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "accum_offset", "dx10_clamp", "enable_private_segment", "exception_fp_denorm_src",
    "exception_fp_ieee_div_zero", "exception_fp_ieee_inexact", "exception_fp_ieee_invalid_op",
    "exception_fp_ieee_overflow", "exception_fp_ieee_underflow", "exception_int_div_zero",
    "float_denorm_mode_16_64", "float_denorm_mode_32", "float_round_mode_16_64",
    "float_round_mode_32", "forward_progress", "fp16_overflow", "group_segment_fixed_size",
    "ieee_mode", "inst_pref_size", "kernarg_size", "memory_ordered", "named_barrier_count",
    "next_free_sgpr", "next_free_vgpr", "private_segment_fixed_size", "reserve_flat_scratch",
    "reserve_vcc", "reserve_xnack_mask", "round_robin_scheduling", "shared_vgpr_count",
    "system_sgpr_private_segment_wavefront_offset", "system_sgpr_workgroup_id_x",
    "system_sgpr_workgroup_id_y", "system_sgpr_workgroup_id_z", "system_sgpr_workgroup_info",
    "system_vgpr_workitem_id", "tg_split", "user_sgpr_count", "user_sgpr_dispatch_id",
    "user_sgpr_dispatch_ptr", "user_sgpr_flat_scratch_init", "user_sgpr_kernarg_preload_length",
    "user_sgpr_kernarg_preload_offset", "user_sgpr_kernarg_segment_ptr",
    "user_sgpr_private_segment_buffer", "user_sgpr_private_segment_size", "user_sgpr_queue_ptr",
    "uses_cu_stores", "uses_dynamic_stack", "wavefront_size32", "workgroup_processor_mode",
];

const END: &str = ".end_amdhsa_kernel";
/// What a kernel counts against the limit on expansion, since it takes far more memory than a line.
const LINES_PER_KERNEL: u64 = 40;

impl Reader<'_> {
    /// Reads a block, of which `.amdhsa_kernel` has been read.
    pub(super) fn kernel(&mut self, mut cursor: Cursor) -> Result<()> {
        let name = cursor.name("the kernel's name")?.to_owned();
        self.sources.spend(LINES_PER_KERNEL, 0)?;
        if !self.names.insert(name.clone()) {
            return Err(format!("the kernel {name} is already defined"));
        }
        self.symbols.define(&format!("{name}.kd"), Symbols::ADDRESS);
        let mut block = Block {
            name,
            place: self.sources.place(),
            fields: Vec::new(),
            is_stub: true,
        };
        let text = self.sources.text();
        let mut is_closed = self.fields(&mut block, cursor)?;
        while !is_closed {
            let offset = self.sources.offset();
            let Some(statement) = self.sources.next_statement(&text)? else {
                break;
            };
            let mut cursor = Cursor::new(&statement);
            if cursor.at_end() || cursor.eat(b'#') {
                continue;
            }
            let word = { cursor }.word().unwrap_or_default();
            if word != END && field_named(word).is_none() && !is_closed_later(&text[offset..]) {
                self.sources.put_back(offset);
                break;
            }
            is_closed = self.fields(&mut block, cursor)?;
        }
        block.is_stub = !is_closed || block.fields.is_empty();
        if block.is_stub {
            self.sources.point_at(&block.place);
            self.warn(format!(
                "the block of {} is unfinished, so it would not assemble",
                block.name
            ));
        }
        self.blocks.push(block);
        Ok(())
    }

    /// Reads the fields of one line, and says whether it closes the block. A macro of the C
    /// preprocessor puts them all on one.
    fn fields(&mut self, block: &mut Block, mut cursor: Cursor) -> Result<bool> {
        while !cursor.at_end() {
            let start = cursor;
            let word = cursor.word().unwrap_or_default();
            if word == END {
                return cursor.end().map(|()| true);
            }
            let name = field_named(word)
                .ok_or_else(|| start.expected("a known .amdhsa_ field or .end_amdhsa_kernel"))?;
            if block.field(name).is_some() {
                return Err(format!("{word} is repeated"));
            }
            block.fields.push(Field {
                name,
                value: expression::parse(&mut cursor, &mut self.symbols)?,
                place: self.sources.place(),
            });
        }
        Ok(false)
    }
}

fn field_named(word: &str) -> Option<&'static str> {
    let index = FIELDS.binary_search(&word.strip_prefix(".amdhsa_")?);
    index.ok().map(|index| FIELDS[index])
}

/// Whether a block ends in `text` before another starts.
fn is_closed_later(text: &str) -> bool {
    text.split_once("amdhsa_kernel")
        .is_some_and(|(before, _)| before.ends_with(".end_"))
}

#[test]
fn fields_are_sorted() {
    assert!(FIELDS.is_sorted());
}
