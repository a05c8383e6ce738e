//! Console blocks in Markdown, as trycmd reads them.

use crate::model::{Damage, ExpectedLine, ExpectedStatus, Reading, ScriptCommand};

/// Some systems have programs of these names, which cannot do what the shell's own commands do.
const SHELLS_OWN: [&str; 7] = ["cd", "alias", "unalias", "umask", "ulimit", "read", "wait"];
/// Stands for a character that is quoted.
const QUOTED: char = '"';
/// Stands for a `$` or a backtick within double quotes.
const QUOTED_EXPANSION: char = '\'';

pub fn parse(
    lines: &[&[u8]],
    is_program: impl Fn(&str) -> bool,
) -> Result<Vec<ScriptCommand>, Damage> {
    let (mut commands, mut lines) = (Vec::new(), (1..).zip(lines.iter().copied()));
    while let Some((number, line)) = lines.next() {
        let (fence, info) = line.split_at(line.iter().take_while(|&&byte| byte == b'`').count());
        if fence.len() < 3 || info.contains(&b'`') {
            commands.extend(unread_block(number, line));
            continue;
        }
        let block = Vec::from_iter(lines.by_ref().take_while(|(_, line)| !line.starts_with(fence)));
        let info = String::from_utf8_lossy(info);
        let info = Vec::from_iter(info.split([',', ' ', '\t']).filter(|word| !word.is_empty()));
        let is_console = match &info[..] {
            [] => block.first().is_some_and(|(_, first)| first.starts_with(b"$ ")),
            ["console" | "trycmd", marks @ ..] => !marks.contains(&"ignore"),
            _ => false,
        };
        if !is_console {
            continue;
        }
        for lines in block.chunk_by(|_, (_, next)| !next.starts_with(b"$ ")) {
            commands.push(command(lines, &is_program)?);
        }
    }
    Ok(commands)
}

/// trycmd reads no block that is indented, quoted or fenced with tildes. It stands as a command that
/// is not run, so that it is not taken for tested.
fn unread_block(line: usize, text: &[u8]) -> Option<ScriptCommand> {
    let text = String::from_utf8_lossy(text);
    let fence = text.trim_start_matches([' ', '\t', '>']).trim_end();
    let info = fence.strip_prefix("```").or(fence.strip_prefix("~~~"))?;
    let is_console = matches!(info.trim_start_matches(['`', '~', ' ']), "console" | "trycmd");
    is_console
        .then(|| ScriptCommand::new(line, "a block that does not start with ``` at the margin"))
}

fn command(
    lines: &[(usize, &[u8])],
    is_program: impl Fn(&str) -> bool,
) -> Result<ScriptCommand, Damage> {
    let (line, first) = lines[0];
    let Some(text) = first.strip_prefix(b"$ ") else {
        let problem = "a console block starts with `$ ` and a command; to leave it out, open it with ```console,ignore";
        return Err(Damage::new(line, problem));
    };
    let (mut command, mut rest) = (ScriptCommand::new(line, text), &lines[1..]);
    while let [(_, [b'>', b' ', more @ ..]), after @ ..] = rest {
        command.text.push(more.into());
        rest = after;
    }
    let mut is_skipped = false;
    if let [(line, [b'?', b' ', status @ ..]), output @ ..] = rest {
        (rest, command.status_line) = (output, Some(*line));
        match String::from_utf8_lossy(status).trim() {
            "success" => {}
            "failed" => command.status = ExpectedStatus::Failed,
            "interrupted" => command.status = ExpectedStatus::Interrupted,
            "skipped" => is_skipped = true,
            code => {
                let rule = "a status is a number, `success`, `failed`, `interrupted` or `skipped`";
                let code = code.parse().map_err(|_| Damage::new(*line, rule))?;
                command.status = ExpectedStatus::Code(code);
            }
        }
    }
    for &(line, text) in rest {
        command.output.push(ExpectedLine { line, text: text.into(), pattern: None });
    }
    if is_skipped {
        return Ok(command);
    }
    let text = String::from_utf8_lossy(&command.text.join(&b'\n')).into_owned();
    if text.contains('\0') {
        return Err(Damage::new(line, "this command holds a NUL; remove it"));
    }
    let unclosed =
        "this command cannot be split into words; close its quotes, and continue it with `> `";
    command.reading = reading(&text, is_program).ok_or_else(|| Damage::new(line, unclosed))?;
    Ok(command)
}

/// Whether a command is a list of words, as trycmd has it, or a line for the shell. `None` if a
/// quote is left open.
fn reading(text: &str, is_program: impl Fn(&str) -> bool) -> Option<Reading> {
    let bare = unquoted(text);
    let for_shell = Reading::Shell { text: text.into(), first_names: first_names(&bare) };
    if bare.contains(['|', '&', ';', '<', '>', '`']) || bare.contains("$(") || text.contains("\\\n")
    {
        return Some(for_shell);
    }
    let mut words = shlex::split(text)?;
    if words.is_empty() {
        return Some(Reading::NotRun);
    }
    let leading = words.iter().take_while(|word| word.contains('=')).count();
    let env = words.drain(..leading).collect();
    if !words.first().is_some_and(|name| is_program(name) && !SHELLS_OWN.contains(&&**name)) {
        return Some(for_shell);
    }
    let is_ambiguous = bare.contains(['$', '*', '?', '[', QUOTED_EXPANSION]) || bare.contains(" ~");
    Some(Reading::Words { env, words, is_ambiguous })
}

/// The text without its comments, and with all that is quoted blotted out.
fn unquoted(text: &str) -> String {
    let (mut bare, mut quote, mut characters) = (String::new(), None, text.chars());
    while let Some(character) = characters.next() {
        let starts_a_word = bare.is_empty() || bare.ends_with([' ', '\t', '\n']);
        bare.push(match (quote, character) {
            (None | Some('"'), '\\') => characters.next().map_or(QUOTED, |_| QUOTED),
            (None, '\'' | '"') => {
                quote = Some(character);
                QUOTED
            }
            (None, '#') if starts_a_word => characters.find(|&next| next == '\n').unwrap_or('\n'),
            (None, _) => character,
            (Some('"'), '$' | '`') => QUOTED_EXPANSION,
            (Some(open), _) => {
                if character == open {
                    quote = None;
                }
                QUOTED
            }
        });
    }
    bare
}

/// The commands of the first pipeline, which are sure to be started.
fn first_names(bare: &str) -> Vec<String> {
    let list = bare.replace("&&", ";").replace("||", ";");
    let pipeline = list.split([';', '\n']).next().unwrap_or_default();
    if pipeline.contains(['(', ')', '`']) {
        return Vec::new();
    }
    let is_plain = |name: &&str| {
        name.chars().all(|letter| letter.is_alphanumeric() || "_-./".contains(letter))
    };
    let pipeline = pipeline.replace(">|", ">");
    let names = pipeline.split('|').filter_map(|command| command.split_whitespace().next());
    names.filter(is_plain).map(String::from).collect()
}
