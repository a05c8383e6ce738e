//! JavaScript, on Node.

use crate::compile::job::{Job, as_argument};
use crate::compile::step::Step;
use crate::exec::BUILT;
use crate::model::Command;
use crate::submission::needs::modules::manifests;
use serde_json::{Map, Value};

pub fn attempts(node: &Command, job: &Job<'_>) -> Vec<Step> {
    let unit = &job.sources.units[0];
    let [near, top] = manifests(unit);
    let name = if job.files.contains_key(&near) { near } else { top };
    let own = job.files.get(&name).and_then(|text| serde_json::from_slice(text).ok());
    let mut manifest: Map<String, Value> = own.unwrap_or_default();
    let attempt = |manifest: &Map<String, Value>| {
        let mut step = job.step(node, &["--check", &as_argument(unit)]);
        // Even an empty one keeps Node from looking further up.
        step.files.insert(name.clone(), Value::from(manifest.clone()).to_string().into());
        step
    };
    let mut attempts = vec![attempt(&manifest)];
    // Node before 22.7 does not look at a file to see which kind of module it is.
    if manifest.insert("type".into(), "module".into()).is_none() {
        attempts.push(attempt(&manifest));
    }
    attempts
}

pub fn command(mut node: Command, job: &Job<'_>) -> Command {
    node.args.push(format!("{BUILT}/{}", job.sources.start).into());
    node
}
