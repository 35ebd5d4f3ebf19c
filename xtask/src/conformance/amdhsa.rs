//! `amdhsa-kernels` against the corpus, shipped libraries, and what LLVM makes of our kernels.

mod assembly;
mod compiler;
mod libraries;
mod occupancy;
mod packages;
mod support;
mod triton;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check_corpus("amdhsa: edge cases", assembly::edge_cases);
    suite.check("amdhsa: syntax against llvm-mc", assembly::syntax);
    suite.check_corpus("amdhsa: occupancy against clang 22", occupancy::table);
    suite.check(
        "amdhsa: occupancy against clang 23",
        occupancy::random_kernels,
    );
    suite.check(
        "amdhsa: every processor against clang",
        compiler::every_processor,
    );
    suite.check("amdhsa: every form of built code", compiler::every_form);
    suite.check("amdhsa: OpenMP", compiler::openmp);
    suite.check_corpus("amdhsa: shipped libraries", libraries::check);
    suite.check("amdhsa: a wheel and a .deb", packages::shipped);
    suite.check("amdhsa: IREE modules", packages::iree);
    suite.check("amdhsa: Triton caches", triton::caches);
    assembly::check_upstream(suite);
}
