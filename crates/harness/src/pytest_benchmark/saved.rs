//! The JSON of `--benchmark-json`, `--benchmark-save` and `--benchmark-autosave`.

use benchforge_results::{Description, Error, Machine, Number, Shape};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::framework::load::{Load, Sample};
use crate::framework::suite::Timed;
use crate::saved::Parsed;
use crate::saved::json::{Document, Format};

pub(super) const FORMAT: Format = Format {
    list: "benchmarks",
    item_key: "fullname",
    read,
};

/// One item of `benchmarks`.
#[derive(Deserialize)]
pub(super) struct Benchmark {
    /// The test's node ID, such as `test_sum.py::test_numpy[64]`.
    fullname: String,
    group: Option<String>,
    params: Option<Map<String, Value>>,
    #[serde(default)]
    extra_info: Map<String, Value>,
    #[serde(default)]
    options: Options,
    stats: Stats,
}

#[derive(Default, Deserialize)]
struct Options {
    timer: Option<String>,
}

/// Times are those of one iteration, in seconds.
#[derive(Deserialize)]
struct Stats {
    median: Number,
    /// Those of one round.
    iterations: Option<f64>,
    /// The rounds, which `--benchmark-save` leaves out.
    #[serde(default)]
    data: Vec<Number>,
}

impl Benchmark {
    /// Whether its timer is a wall clock, which goes on while other programs run.
    pub(super) fn is_on_the_wall_clock(&self) -> bool {
        let timer = self.options.timer.as_deref();
        timer.is_none_or(|timer| ["perf_counter", "monotonic", "time"].contains(&timer))
    }

    pub(super) fn timed(self) -> Timed {
        let Stats {
            median,
            iterations,
            data,
        } = &self.stats;
        let iterations = iterations.unwrap_or(1.0);
        let rounds = if data.is_empty() {
            std::slice::from_ref(median)
        } else {
            data
        };
        let samples = rounds.iter().map(|time| Sample {
            iterations,
            seconds: time.0 * iterations,
        });
        let counters = self
            .extra_info
            .iter()
            .filter_map(|(name, it)| Some((name.clone(), it.as_f64()?)));
        Timed {
            clock: match self.options.timer.as_deref() {
                Some("process_time" | "thread_time") => "cpu_time",
                _ => "real_time",
            },
            samples: samples.collect(),
            load: Load::default(),
            description: self.description(),
            work: Vec::new(),
            counters: counters.collect(),
        }
    }

    /// The tests of a group are rivals.
    fn description(&self) -> Description {
        let mut description = describe(&self.fullname);
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        let parameters = self
            .params
            .iter()
            .flatten()
            .map(|(name, value)| (name, text(value)));
        description.shape = Shape::labelled(&description.shape.label, parameters).into();
        if let Some(group) = &self.group {
            description.family = group.as_str().into();
        }
        description
    }
}

/// What a test's ID says. The tests of one class or file are rivals.
pub(super) fn describe(id: &str) -> Description {
    let file = id.find("::").unwrap_or(0);
    let (test, label) = id.split_at(id[file..].find('[').map_or(id.len(), |at| file + at));
    let label = label.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let (place, function) = test.rsplit_once("::").unwrap_or(("", test));
    Description {
        family: place.into(),
        kernel: function.into(),
        shape: Shape {
            label: label.unwrap_or_default().into(),
            parameters: Vec::new(),
        }
        .into(),
        ..Description::default()
    }
}

fn read(document: &mut Document) -> Result<Parsed, Error> {
    let mut parsed = Parsed::default();
    document.items(|benchmark: Benchmark| {
        let (name, timed) = (benchmark.fullname.clone(), benchmark.timed());
        parsed.cases.push((name.clone(), timed.saved()));
        parsed.descriptions.push((name, timed.description));
        Ok(())
    })?;
    let machine: Value = document.field("machine_info")?;
    let text = |value: &Value| value.as_str().map(String::from);
    parsed.machine = Machine {
        host: text(&machine["node"]),
        cpu: text(&machine["cpu"]["brand_raw"]),
        cpus: machine["cpu"]["count"].as_u64().map(|count| count as usize),
        ..Machine::default()
    };
    Ok(parsed)
}
