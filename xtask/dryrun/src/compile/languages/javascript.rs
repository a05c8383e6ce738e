//! JavaScript, on Node.

use super::language::{BuildJob, LanguageRecipe, as_argument};
use super::mentioned;
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Recipe};
use crate::submission::names;
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay, kinds};
use crate::text;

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
    env: &[],
};

pub struct JavaScript;

impl Needs for JavaScript {
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources =
            mentioned::modules(overlay, entry, recipe, Language::JavaScript, "index", &[".json"])?;
        sources.units = vec![entry.into()];
        let manifest = [format!("{}package.json", names::folder(entry)), "package.json".into()];
        if let Some(own) = manifest.iter().find(|name| overlay.tree.path(name).is_some()) {
            overlay.bring(own, &mut sources)?;
        } else {
            // Older releases of Node do not look at a file to see which kind of module it is.
            let start = sources.files.get(&sources.start).map_or(&[][..], Vec::as_slice);
            let is_module = text::lines(start)
                .any(|line| line.starts_with(b"import ") || line.starts_with(b"export "));
            let kind = if is_module { "module" } else { "commonjs" };
            sources.add("package.json", format!("{{\"type\": \"{kind}\"}}").into(), true)?;
        }
        Ok(sources)
    }
}

impl LanguageRecipe for JavaScript {
    fn tool(&self, sources: &Sources, _: &Recipe, tools: &Tools) -> Result<Command> {
        let words = sources.shebang.as_deref().map_or(vec!["node"], kinds::shebang_words);
        let mut command = tools.find(words[0]).or_else(|_| tools.find("node"))?;
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        Ok(vec![Step::new(
            job.tool(self)?,
            vec!["--check".into(), as_argument(&job.sources.units[0])],
        )])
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
