//! The cases that the variants' programs list, matched by name.

use benchforge_results::Variant;
use indexmap::IndexMap;

use super::settings::Error;

/// Enough to hide a program's start-up, while a crash or a kill costs little.
pub(crate) const CASES_PER_JOB: usize = 64;

/// The cases of all variants, in the order in which they were first listed.
#[derive(Debug)]
pub(crate) struct Listed {
    pub variants: Vec<Variant>,
    /// By name, what each variant that has the case calls it.
    keys: IndexMap<String, Vec<Option<String>>>,
}

impl Listed {
    /// Takes the name and the key of each case of each variant.
    pub(crate) fn new(
        variants: Vec<Variant>,
        lists: impl IntoIterator<Item = impl IntoIterator<Item = (String, String)>>,
    ) -> Result<Self, Error> {
        let mut keys = IndexMap::new();
        for (variant, list) in lists.into_iter().enumerate() {
            for (name, key) in list {
                let case = keys.entry(name).or_insert(vec![None; variants.len()]);
                if let Some(key) = case[variant].replace(key) {
                    let cause =
                        format!("two are called `{key}`, and their results cannot be told apart");
                    return Err(Error::list(&variants[variant], cause));
                }
            }
        }
        match keys.is_empty() {
            true => Err(Error::Empty),
            false => Ok(Self { variants, keys }),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn name(&self, case: usize) -> &str {
        self.keys.get_index(case).expect("a listed case").0
    }

    pub(crate) fn key(&self, case: usize, variant: usize) -> Option<&str> {
        self.keys[case][variant].as_deref()
    }

    /// The key of a case in the first variant that has it.
    pub(crate) fn any_key(&self, case: usize) -> &str {
        let mut keys = self.keys[case].iter().flatten();
        keys.next().expect("some variant listed it")
    }
}
