//! How each language is built and started, when the suite has no words of its own for that.

pub mod c;
mod java;
mod javascript;
mod python;
mod rust;

use super::job::Job;
use super::step::{OUTPUT, Step};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language};
use crate::submission::{Form, Program, Sources};

/// Ways to build it, the likeliest first.
pub fn attempts(language: Language, job: &Job<'_>) -> Result<Vec<Step>> {
    let tool = &job.toolchain.tool(language, job.sources)?;
    Ok(match language {
        Language::C | Language::Cpp => c::attempts(tool, job)?,
        Language::Python => vec![python::check(tool, job)],
        Language::Java => vec![java::compile(tool, job)],
        Language::Rust => rust::attempts(tool, job),
        Language::JavaScript => javascript::attempts(tool, job),
    })
}

/// If every attempt fails, this chooses whose messages are shown. It changes no verdict.
pub fn points_to_the_next_attempt(language: Language, messages: &str) -> bool {
    match language {
        Language::C | Language::Cpp => messages.to_lowercase().contains("undefined "),
        Language::Rust => messages.contains("2024 or later"),
        Language::JavaScript => {
            ["import ", "export ", "await "].iter().any(|word| messages.contains(word))
        }
        Language::Python | Language::Java => false,
    }
}

/// What starts the program once it is built.
pub fn command(language: Language, job: &Job<'_>) -> Result<Command> {
    let tool = job.toolchain.tool(language, job.sources)?;
    match language {
        Language::C | Language::Cpp | Language::Rust => {
            Ok(Command { path: format!("{BUILT}/{OUTPUT}").into(), ..Command::default() })
        }
        Language::Python => Ok(python::command(tool, job)),
        Language::Java => java::command(tool, job),
        Language::JavaScript => Ok(javascript::command(tool, job)),
    }
}

/// One in the same language and for the same interpreter, which any working installation builds and runs.
pub fn empty_program_like(program: &Program) -> Option<Program> {
    let language = program.language().filter(|_| !program.is_for_another_compiler())?;
    let (name, text) = match language {
        Language::C => ("control.c", "int main(void) { return 0; }\n"),
        Language::Cpp => ("control.cpp", "int main(void) { return 0; }\n"),
        Language::Python => ("control.py", "import os\n"),
        Language::Java => {
            ("Control.java", "class Control { public static void main(String[] args) {} }\n")
        }
        Language::Rust => ("control.rs", "fn main() {}\n"),
        Language::JavaScript => ("control.js", "require('fs');\n"),
    };
    let mut sources = Sources::lone(name, text.as_bytes());
    sources.shebang = program.sources()?.shebang.clone();
    Some(Program::new(name.into(), Form::Sources(language, sources)))
}
