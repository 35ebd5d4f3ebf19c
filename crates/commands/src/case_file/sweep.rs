//! The product of option values that `--bench-x` makes `rocsparse-bench` walk.

use super::{ErrorKind, MAX_SAMPLES};

const X: &str = "--bench-x";
const OUTPUT: &str = "--bench-o";
const RUNS: &str = "--bench-n";
const DEFAULT_OUTPUT: &str = "a.json";

/// The samples of one command, numbered as its result file lists them.
///
/// The option after `--bench-x` varies fastest, then the other options with several values,
/// from the left.
#[derive(Clone, Debug)]
pub struct Sweep {
    items: Vec<Item>,
    /// The items that vary: X, then each Y.
    axes: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Item {
    role: Role,
    word: String,
    values: Vec<String>,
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

impl Sweep {
    /// Reads arguments as `rocsparse-bench` does. Without `--bench-x` there is no sweep.
    pub fn parse(args: &[String]) -> Result<Option<Self>, ErrorKind> {
        if !args.iter().any(|arg| arg == X) {
            return Ok(None);
        }
        let items = items(args)?;
        let x = items
            .iter()
            .position(|item| item.word == X)
            .map(|marker| marker + 1)
            .filter(|&x| {
                items
                    .get(x)
                    .is_some_and(|x| x.role == Role::Option && !x.values.is_empty())
            })
            .ok_or_else(|| {
                ErrorKind::Sweep(format!("{X} must be followed by an option and its values"))
            })?;
        if let Some(runs) = items
            .iter()
            .find(|item| item.word == RUNS)
            .map(|item| &item.values[0])
            && !runs.parse::<u32>().is_ok_and(|runs| runs > 0)
        {
            return Err(ErrorKind::Sweep(format!(
                "{RUNS} takes a number above 0, not `{runs}`"
            )));
        }
        let ys = (0..items.len()).filter(|&at| at != x && items[at].values.len() > 1);
        let axes = [x].into_iter().chain(ys).collect();
        let sweep = Self { items, axes };
        let samples = sweep.sizes().try_fold(1, usize::checked_mul);
        samples
            .filter(|&samples| samples <= MAX_SAMPLES)
            .ok_or(ErrorKind::TooManySamples)?;
        Ok(Some(sweep))
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.items.windows(2).filter_map(|pair| {
            let (option, next) = (&pair[0], &pair[1]);
            let is_lost = !option.values.is_empty() && next.word.parse::<f64>().is_ok();
            (is_lost && next.role == Role::Option).then(|| {
                format!(
                    "{} is no value of {}: in a sweep it counts as an option",
                    next.word, option.word
                )
            })
        })
    }

    /// How many values X has, then each Y option.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().map(|&axis| self.items[axis].values.len())
    }

    /// How many samples there are.
    pub fn samples(&self) -> usize {
        self.sizes().product()
    }

    /// The values of the option after `--bench-x`: a result file's `xargs`.
    pub fn x_values(&self) -> &[String] {
        &self.items[self.axes[0]].values
    }

    /// A title for each combination of Y values: a result file's `yargs`.
    pub fn y_titles(&self) -> Vec<String> {
        let title = |first_sample| {
            let settings = self.axes.iter().zip(self.coordinates(first_sample)).skip(1);
            let settings = settings.map(|(&axis, value)| {
                let Item { word, values, .. } = &self.items[axis];
                format!(
                    "{}={}",
                    word.strip_prefix("--").unwrap_or(&word[1..]),
                    values[value]
                )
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
        let item = self.items.iter().find(|item| item.word == OUTPUT);
        item.map_or(DEFAULT_OUTPUT, |item| &item.values[0])
    }

    /// The arguments of one sample, as its `cmdline` in a result file has them.
    pub fn sample_args(&self, sample: usize) -> Vec<&str> {
        let mut args = Vec::with_capacity(2 * self.items.len());
        let with_role = |role| {
            self.items
                .iter()
                .enumerate()
                .filter(move |(_, item)| item.role == role)
        };
        for (at, item) in with_role(Role::Stray).chain(with_role(Role::Option)) {
            let mut coordinates = self.axes.iter().zip(self.coordinates(sample));
            let value = coordinates
                .find(|&(&axis, _)| axis == at)
                .map_or(0, |(_, value)| value);
            args.push(item.word.as_str());
            args.extend(item.values.get(value).map(String::as_str));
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

    /// The arguments of the whole sweep, with `output` as its result file.
    pub fn args(&self, output: &str) -> Vec<String> {
        Part {
            sweep: self,
            kept: self.sizes().map(|size| (0..size).collect()).collect(),
        }
        .args(output)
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

fn items(mut args: &[String]) -> Result<Vec<Item>, ErrorKind> {
    let mut items = Vec::new();
    while let [word, rest @ ..] = args {
        let before_next_option = || rest.iter().take_while(|arg| !arg.starts_with('-')).count();
        let (role, count) = match word.as_str() {
            X | "--bench-std" => (Role::Control, 0),
            OUTPUT | RUNS if rest.first().is_none_or(|value| value.starts_with("--")) => {
                return Err(ErrorKind::Sweep(format!("{word} lacks its value")));
            }
            OUTPUT | RUNS => (Role::Control, 1),
            _ if word.starts_with('-') => (Role::Option, before_next_option()),
            _ => (Role::Stray, 0),
        };
        items.push(Item {
            role,
            word: word.clone(),
            values: rest[..count].to_vec(),
        });
        args = &rest[count..];
    }
    Ok(items)
}

/// A sweep with some of its values left out, for one process to run.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    sweep: &'a Sweep,
    kept: Vec<Vec<usize>>,
}

impl Part<'_> {
    /// The arguments that run this part and write its results to `output`.
    pub fn args(&self, output: &str) -> Vec<String> {
        let mut args = Vec::new();
        let mut output = Some(output.to_owned());
        for (at, item) in self.sweep.items.iter().enumerate() {
            args.push(item.word.clone());
            if let Some(axis) = self.sweep.axes.iter().position(|&axis| axis == at) {
                args.extend(
                    self.kept[axis]
                        .iter()
                        .map(|&value| item.values[value].clone()),
                );
            } else if item.word == OUTPUT && output.is_some() {
                args.extend(output.take());
            } else {
                args.extend_from_slice(&item.values);
            }
        }
        args.extend(
            output
                .into_iter()
                .flat_map(|output| [OUTPUT.to_owned(), output]),
        );
        args
    }

    /// How many samples this part has.
    pub fn samples(&self) -> usize {
        self.kept.iter().map(Vec::len).product()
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
