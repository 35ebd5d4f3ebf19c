//! The product of option values that `--bench-x` makes `rocsparse-bench` walk.

use std::iter::once;
use std::sync::Arc;

use super::{ErrorKind, MAX_SAMPLES};

const X: &str = "--bench-x";
const OUTPUT: &str = "--bench-o";
const RUNS: &str = "--bench-n";
const TABLES: &str = "--bench-std";
const DEFAULT_OUTPUT: &str = "a.json";

/// The samples of one command, numbered as its result file lists them.
///
/// The option after `--bench-x` varies fastest, then the other options with several values,
/// from the left.
#[derive(Clone, Debug)]
pub struct Sweep {
    args: Arc<[String]>,
    items: Box<[Item]>,
    /// The options that vary, X first.
    axes: Box<[Item]>,
}

/// An argument's position, and how many of those after it are its values.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Item {
    role: Role,
    at: usize,
    values: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// An option of every sample.
    Option,
    /// An option of the sweep itself.
    Control,
    /// A word that follows no option.
    Stray,
}

impl Item {
    fn can_be_x(&self) -> bool {
        self.role == Role::Option && self.values > 0
    }
}

impl Sweep {
    /// Reads arguments as `rocsparse-bench` does. Without `--bench-x` there is no sweep.
    pub fn parse(args: Arc<[String]>) -> Result<Option<Self>, ErrorKind> {
        let Some(marker) = args.iter().position(|arg| arg == X) else {
            return Ok(None);
        };
        let items: Box<[_]> = items(&args).collect();
        for &Item { at, .. } in &items {
            let word = args[at].as_str();
            if matches!(word, OUTPUT | RUNS)
                && (at + 1 == args.len() || args[at + 1].starts_with("--"))
            {
                return Err(ErrorKind::Sweep(format!("{word} lacks its value")));
            }
        }
        let Some(x) = items.iter().find(|it| it.at == marker + 1 && it.can_be_x()) else {
            let cause = format!("{X} must be followed by an option and its values");
            return Err(ErrorKind::Sweep(cause));
        };
        let ys = items.iter().filter(|item| item.values > 1 && *item != x);
        let axes = once(x).chain(ys).copied().collect();
        let sweep = Self { args, items, axes };
        let samples = sweep.sizes().try_fold(1, usize::checked_mul);
        if samples.is_none_or(|samples| samples > MAX_SAMPLES) {
            return Err(ErrorKind::TooManySamples);
        }
        if let Some(runs) = sweep.setting(RUNS)
            && !runs.parse::<u32>().is_ok_and(|runs| runs > 0)
        {
            return Err(ErrorKind::Sweep(format!(
                "{RUNS} takes a number above 0, not `{runs}`"
            )));
        }
        Ok(Some(sweep))
    }

    /// A sweep of the one sample that arguments without `--bench-x` describe, if they allow it.
    pub fn of_one_sample(args: &[String]) -> Option<Self> {
        let x = items(args).find(Item::can_be_x)?.at;
        Self::parse([&args[..x], &[X.into()], &args[x..]].concat().into())
            .ok()?
            .filter(|sweep| sweep.samples() == 1)
    }

    /// How many values X has, then each Y option.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().map(|axis| axis.values)
    }

    /// How many samples there are.
    pub fn samples(&self) -> usize {
        self.sizes().product()
    }

    /// The values of the option after `--bench-x`: a result file's `xargs`.
    pub fn x_values(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.axes[0].values).map(|value| self.value(self.axes[0].at, value))
    }

    /// A title for each combination of Y values: a result file's `yargs`.
    pub fn y_titles(&self) -> Vec<String> {
        let title = |first_sample| {
            let settings = self.axes.iter().zip(self.coordinates(first_sample)).skip(1);
            let settings = settings.map(|(axis, value)| {
                let option = &self.args[axis.at];
                let name = option.strip_prefix("--").unwrap_or(&option[1..]);
                format!("{name}={}", self.value(axis.at, value))
            });
            settings.collect::<Vec<_>>().join(",")
        };
        (0..self.samples())
            .step_by(self.x_values().len())
            .map(title)
            .collect()
    }

    /// The file that the command writes.
    pub fn output(&self) -> &str {
        self.setting(OUTPUT).unwrap_or(DEFAULT_OUTPUT)
    }

    /// Whether the command prints a table for each run, as one without a sweep does.
    pub fn prints_tables(&self) -> bool {
        self.find(TABLES).is_some()
    }

    /// The arguments of one sample, as its `cmdline` in a result file has them.
    pub fn sample_args(&self, sample: usize) -> Vec<&str> {
        let with_role = |role| self.items.iter().filter(move |item| item.role == role);
        let mut args = Vec::from_iter(with_role(Role::Stray).map(|item| &*self.args[item.at]));
        for item in with_role(Role::Option) {
            args.push(&self.args[item.at]);
            if item.values > 0 {
                let axis = self.axis(item);
                let value = axis.and_then(|axis| self.coordinates(sample).nth(axis));
                args.push(self.value(item.at, value.unwrap_or(0)));
            }
        }
        args
    }

    /// The smallest sweep that holds these samples.
    pub fn part(&self, samples: impl IntoIterator<Item = usize>) -> Part<'_> {
        let mut kept = vec![Vec::new(); self.axes.len()];
        for sample in samples {
            kept.iter_mut()
                .zip(self.coordinates(sample))
                .for_each(|(kept, value)| kept.push(value));
        }
        for values in &mut kept {
            values.sort_unstable();
            values.dedup();
        }
        Part { sweep: self, kept }
    }

    /// Makes the command write another file, and returns its new arguments.
    pub(super) fn set_output(&mut self, output: &str) -> Arc<[String]> {
        let mut args = self.args.to_vec();
        match self.find(OUTPUT) {
            Some(old) => args[old.at + 1] = output.into(),
            None => args.extend([OUTPUT.into(), output.into()]),
        }
        self.args = args.into();
        self.items = items(&self.args).collect();
        Arc::clone(&self.args)
    }

    /// Which axis an item is, if it is one.
    fn axis(&self, item: &Item) -> Option<usize> {
        self.axes.iter().position(|axis| axis == item)
    }

    fn find(&self, option: &str) -> Option<&Item> {
        self.items.iter().find(|item| self.args[item.at] == option)
    }

    /// A value of the option at a position.
    fn value(&self, at: usize, index: usize) -> &str {
        &self.args[at + 1 + index]
    }

    /// The value of a control option. Its first occurrence counts.
    fn setting(&self, option: &str) -> Option<&str> {
        Some(self.value(self.find(option)?.at, 0))
    }

    /// Which value of each axis a sample takes.
    fn coordinates(&self, sample: usize) -> impl Iterator<Item = usize> {
        self.sizes().scan(sample, |rest, size| {
            let value = *rest % size;
            *rest /= size;
            Some(value)
        })
    }
}

/// Groups arguments.
fn items(args: &[String]) -> impl Iterator<Item = Item> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let at = Some(next).filter(|&at| at < args.len())?;
        let (role, values) = match args[at].as_str() {
            X | TABLES => (Role::Control, 0),
            OUTPUT | RUNS => (Role::Control, 1),
            word if word.starts_with('-') => {
                let values = (at + 1..args.len()).take_while(|&at| !args[at].starts_with('-'));
                (Role::Option, values.count())
            }
            _ => (Role::Stray, 0),
        };
        next += 1 + values;
        Some(Item { role, at, values })
    })
}

/// A sweep with some of its values left out, for one process to run.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    sweep: &'a Sweep,
    kept: Vec<Vec<usize>>,
}

impl Part<'_> {
    /// The arguments that run this part and write its results to `output`.
    pub fn args<'a>(&'a self, output: &'a str) -> Vec<&'a str> {
        let Self { sweep, kept } = self;
        let mut args = Vec::new();
        let mut output = Some(output);
        for item in &sweep.items {
            let word = sweep.args[item.at].as_str();
            args.push(word);
            if let Some(axis) = sweep.axis(item) {
                args.extend(kept[axis].iter().map(|&value| sweep.value(item.at, value)));
            } else if word == OUTPUT && output.is_some() {
                args.extend(output.take());
            } else if item.values > 0 {
                args.push(sweep.value(item.at, 0));
            }
        }
        args.extend(output.into_iter().flat_map(|output| [OUTPUT, output]));
        args
    }

    /// How many samples this part has.
    pub fn samples(&self) -> usize {
        self.kept.iter().map(Vec::len).product()
    }

    /// How many X values this part has.
    pub fn x_count(&self) -> usize {
        self.kept[0].len()
    }

    /// Where this part's result file has a sample of the whole sweep.
    pub fn position(&self, sample: usize) -> Option<usize> {
        let (mut position, mut stride) = (0, 1);
        for (kept, value) in self.kept.iter().zip(self.sweep.coordinates(sample)) {
            position += stride * kept.binary_search(&value).ok()?;
            stride *= kept.len();
        }
        Some(position)
    }
}
