//! All that the reader of one file knows so far. The files beside this one give it its methods.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::conditions::Conditions;
use super::descriptor::Block;
use super::macros::Macros;
use super::sources::{Place, Sources};
use super::symbols::Symbols;
use crate::text::Texts;
use crate::{Options, Target};

pub struct Reader<'a> {
    pub options: &'a Options,
    pub texts: &'a Texts,
    pub reads_operands: bool,
    pub sources: Sources,
    pub conditions: Conditions,
    pub symbols: Symbols,
    pub macros: Macros,
    /// The target, unless `.amdgcn_target` declares one.
    pub assumed_target: Option<Target>,
    pub declared_target: Option<Target>,
    pub blocks: Vec<Block>,
    pub names: FxHashSet<String>,
    pub mergeable: FxHashSet<String>,
    /// Each metadata block's YAML, and the line before it.
    pub metadata: Vec<(Place, String)>,
    pub warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(
        path: &Path,
        text: &Rc<String>,
        options: &'a Options,
        texts: &'a Texts,
        assumed_target: Option<Target>,
        reads_operands: bool,
    ) -> Self {
        Self {
            options,
            texts,
            reads_operands,
            sources: Sources::new(path, text.clone()),
            conditions: Conditions::default(),
            symbols: Symbols::new(options, assumed_target.as_ref()),
            assumed_target,
            macros: Macros::default(),
            declared_target: None,
            blocks: Vec::new(),
            names: FxHashSet::default(),
            mergeable: FxHashSet::default(),
            metadata: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
