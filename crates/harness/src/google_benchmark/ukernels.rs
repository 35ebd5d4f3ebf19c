//! The job that a micro-kernel does, from its name.

use benchforge_ukernel::Name;

/// `f32_vtanh` of `xnn_f32_vtanh_ukernel__avx_u8`, and `f32_gemm` of `f32_gemm_4x8__sse`.
pub(super) fn family(kernel: &str) -> Option<String> {
    let (head, _) = kernel.split_once("__")?;
    // XNNPACK's benchmarks often leave out a kernel's prefix, and some leave out `ukernel` too.
    let prefixed = format!("xnn_{kernel}");
    if let Ok(name) = Name::parse(kernel).or_else(|_| Name::parse(&prefixed)) {
        let words = [name.routine].into_iter().chain(name.activation);
        return Some(Vec::from_iter(words).join("_"));
    }
    let (job, tile) = head.rsplit_once('_')?;
    (tile.starts_with(|first: char| first.is_ascii_digit())).then(|| job.into())
}
