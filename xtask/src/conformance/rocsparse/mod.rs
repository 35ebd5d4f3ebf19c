//! `rocsparse-bench-execute`: the corpus, upstream's readers, kills at random, and a real Slurm.

mod cluster;
mod corpus;
mod kills;
mod slurm;
mod support;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check("rocsparse arguments", corpus::arguments);
    suite.check("rocsparse result files", corpus::separate_files);
    suite.check("rocsparse merged layout", corpus::layout);
    if let Some(checkout) = suite.material.upstream("rocsparse") {
        suite.check("rocsparse upstream's readers", |suite| {
            corpus::readers(suite, checkout)
        });
    }
    suite.check("kills at random moments", kills::check);
    slurm::check(suite);
}
