//! `rocsparse-bench-execute`: the corpus, upstream's readers, kills at random, and a real Slurm.

mod cluster;
mod corpus;
mod kills;
mod slurm;
mod support;

use super::Suite;

pub fn check(suite: &Suite) {
    suite.check_corpus("rocsparse arguments", corpus::arguments);
    suite.check_corpus("rocsparse result files", corpus::separate_files);
    suite.check_corpus("rocsparse merged layout", corpus::layout);
    suite.check_upstream("rocsparse upstream's readers", "rocsparse", corpus::readers);
    suite.check("kills at random moments", kills::check);
    slurm::check(suite);
}
