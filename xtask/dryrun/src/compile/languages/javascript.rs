//! JavaScript, on Node.

use super::language::{BuildJob, LanguageRecipe, as_argument};
use super::mentioned::Modules;
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Recipe};
use crate::submission::names;
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay, kinds};
use serde_json::{Map, Value};

pub const QUIRKS: Quirks = Quirks {
    ask: &["-p", "process.execPath"],
    locate: |answer, _| Some(answer.into()),
    // Node sizes its heap by the machine, and collects garbage only as that fills.
    sized_by: Some(|limits| {
        vec![
            format!("--max-old-space-size={}", (limits.memory >> 20) * 3 / 4),
            format!("--stack-size={}", (limits.stack >> 10) * 3 / 4),
        ]
    }),
    on_full_heap: Some(|path| {
        vec!["--report-on-fatalerror".into(), format!("--report-filename={path}")]
    }),
    // They are Node's own, and change from one release to the next.
    env: &[("NODE_NO_WARNINGS", "1")],
};

const MODULES: Modules = Modules {
    language: Language::JavaScript,
    index: "index",
    data: &[".json"],
    import: r#"\b(from|import|require)\s*\(?\s*["'`]\.[^"'`]*"#,
};

pub struct JavaScript;

impl Needs for JavaScript {
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources = MODULES.gather(overlay, entry, recipe)?;
        sources.units = vec![entry.into()];
        if let Some(own) = manifests(entry).iter().find(|name| overlay.tree.path(name).is_some()) {
            overlay.bring(own, &mut sources)?;
        }
        Ok(sources)
    }
}

/// Where a program's package.json may be, the nearest first.
fn manifests(entry: &str) -> [String; 2] {
    [format!("{}package.json", names::folder(entry)), "package.json".into()]
}

impl LanguageRecipe for JavaScript {
    fn tool(&self, sources: &Sources, _: &Recipe, tools: &Tools) -> Result<Command> {
        let words = sources.shebang.as_deref().map_or(vec!["node"], kinds::shebang_words);
        let mut command = tools.find(words[0]).or_else(|_| tools.find("node"))?;
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        let (tool, unit) = (job.tool(self)?, &job.sources.units[0]);
        let [near, top] = manifests(unit);
        let name = if job.files.contains_key(&near) { near } else { top };
        let own = job.files.get(&name).and_then(|text| serde_json::from_slice(text).ok());
        let mut manifest: Map<String, Value> = own.unwrap_or_default();
        let attempt = |manifest: &Map<String, Value>| {
            let mut step = Step::new(tool.clone(), vec!["--check".into(), as_argument(unit)]);
            // Even an empty one keeps Node from looking further up.
            step.more_files.insert(name.clone(), Value::from(manifest.clone()).to_string().into());
            step
        };
        let mut attempts = vec![attempt(&manifest)];
        // Node before 22.7 does not look at a file to see which kind of module it is.
        if manifest.insert("type".into(), "module".into()).is_none() {
            attempts.push(attempt(&manifest));
        }
        Ok(attempts)
    }

    fn points_to_the_next_attempt(&self, messages: &str) -> bool {
        ["import ", "export ", "await "].iter().any(|word| messages.contains(word))
    }

    fn command(&self, job: &BuildJob<'_>) -> Result<Command> {
        let mut command = job.tool(self)?;
        command.args.push(format!("{BUILT}/{}", job.sources.start).into());
        Ok(command)
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("control.js", "require('fs');\n")
    }
}
