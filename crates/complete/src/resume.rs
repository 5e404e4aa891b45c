//! Checks that a file's earlier samples fit this run, and notes which they are.

use std::collections::{HashMap, HashSet};

use bugsmith_files::content_key;
use bugsmith_records::{Method, Mode};
use bugsmith_replies::InstanceToComplete;
use serde_json::Value;

use crate::methods::Methods;
use crate::sample::EarlierSample;
use crate::summary::Summary;

/// Reading a number back can change its last digit, so settings this close count as equal.
const TOLERANCE: f64 = 1e-12;

/// What tells the samples of a file apart.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct SampleKey {
    /// The instance's place among the instances.
    pub(crate) place: usize,
    pub(crate) mode: Mode,
    pub(crate) method: Method,
    pub(crate) index: u32,
}

/// The samples that the file holds already.
pub(crate) struct EarlierSamples<'a> {
    instances: &'a [InstanceToComplete],
    place_by_id: HashMap<&'a str, usize>,
    methods: &'a Methods<'a>,
    pub(crate) keys: HashSet<SampleKey>,
    pub(crate) summary: Summary,
}

impl<'a> EarlierSamples<'a> {
    pub(crate) fn new(instances: &'a [InstanceToComplete], methods: &'a Methods<'a>) -> Self {
        let mut place_by_id = HashMap::new();
        for (place, instance) in instances.iter().enumerate() {
            place_by_id.insert(instance.instance_id.as_str(), place);
        }
        Self {
            instances,
            place_by_id,
            methods,
            keys: HashSet::new(),
            summary: Summary {
                instances: instances.len(),
                ..Summary::default()
            },
        }
    }

    /// Notes a sample, or says why this run must not add to its file.
    pub(crate) fn admit(&mut self, sample: &EarlierSample) -> Result<(), String> {
        let id = &sample.instance_id;
        let Some(&place) = self.place_by_id.get(id.as_str()) else {
            return Err(format!(
                "{id} is not among this run's instances; check --dataset, --limit and --seed"
            ));
        };
        self.check_same_run(&self.instances[place], sample)
            .map_err(|cause| format!("{cause}; use the same settings, or another --out"))?;

        let key = SampleKey {
            place,
            mode: sample.mode,
            method: sample.method,
            index: sample.index,
        };
        if !self.keys.insert(key) {
            return Err(format!("sample {} of {id} is there twice", sample.index));
        }

        if self.methods.settings.asks_for(sample.mode, sample.method) {
            self.summary.found += 1;
            self.summary.count_ending(&sample.ending);
        }
        Ok(())
    }

    /// Checks that this run could have made the sample.
    fn check_same_run(
        &self,
        instance: &InstanceToComplete,
        sample: &EarlierSample,
    ) -> Result<(), String> {
        let model = self.methods.client.model();
        if sample.model != model {
            return Err(format!(
                "the sample is from the model {}, not {model}",
                sample.model
            ));
        }

        if sample.prefix_hash != content_key(&[instance.prefix(sample.mode)]) {
            return Err(format!(
                "{} had another prefix when the sample was made",
                sample.instance_id
            ));
        }

        let settings = self.methods.settings;
        if sample.index >= settings.n && settings.asks_for(sample.mode, sample.method) {
            return Err(format!(
                "the sample has index {}, which is too high for -n {}",
                sample.index, settings.n
            ));
        }

        for (name, current) in self.methods.recorded_settings(instance, sample.method) {
            let earlier = sample.settings.get(&name).unwrap_or(&Value::Null);
            if !is_same_setting(earlier, &current) {
                return Err(format!(
                    "the sample was made with {name} {earlier}, not {current}"
                ));
            }
        }
        Ok(())
    }
}

fn is_same_setting(earlier: &Value, current: &Value) -> bool {
    if current.is_f64()
        && let Some(earlier) = earlier.as_f64()
        && let Some(current) = current.as_f64()
    {
        return (earlier - current).abs() < TOLERANCE;
    }
    earlier == current
}
