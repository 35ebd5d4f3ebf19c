use super::Suite;

pub fn check(_suite: &Suite) {}
