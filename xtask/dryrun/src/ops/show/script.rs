//! The run.sh that repeats a test outside dryrun.

use crate::exec::BUILT;
use crate::model::{Command, Entry, Feed, IN_HOME, Invocation, PROGRAM_PATH};
use crate::text::quote;

/// It is for bash, because sh cannot give a program another name.
pub fn text(command: &Command, invocation: &Invocation) -> String {
    let ours = |word: &str| {
        if word.is_empty() {
            return quote(word);
        }
        let pieces = word
            .split(BUILT)
            .map(|piece| if piece.is_empty() { String::new() } else { quote(piece) });
        Vec::from_iter(pieces).join("\"$here\"/build")
    };
    let sized = command.sized_by.iter().flat_map(|flags| flags(&invocation.limits));
    let leading = sized.chain(command.args.iter().map(|arg| arg.to_string_lossy().into()));
    let args = Vec::from_iter(
        leading.map(|word| ours(&word)).chain(invocation.args.iter().map(|word| quote(word))),
    )
    .join(" ");

    let mut env = vec![format!("PATH={PROGRAM_PATH}")];
    if invocation.is_usual {
        env.push("HOME=\"$PWD\" TMPDIR=/tmp USER=\"$USER\" TERM=xterm LANG=C.UTF-8".into());
    }
    if !invocation.is_usual && invocation.files.keys().any(|name| name.starts_with(IN_HOME)) {
        env.push("HOME=\"$PWD\"".into());
    }
    env.extend(command.env.iter().map(|(name, value)| ours(&format!("{name}={value}"))));
    let is_plain =
        |name: &&String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let passed = invocation.pass_env.iter().filter(is_plain);
    env.extend(passed.map(|name| format!("${{{name}+\"{name}=${name}\"}}")));
    env.extend(invocation.env.iter().map(|(name, value)| quote(&format!("{name}={value}"))));
    let env = env.join(" ");

    let program = ours(&command.path.to_string_lossy());
    let name = if command.is_interpreter { program.clone() } else { quote(&invocation.argv0) };
    let (input, remark) = match invocation.feed() {
        Feed::Pipe => ("< ../input", ""),
        Feed::Screen { .. } => ("", "# This is a screen test: type the keys that `input` names.\n"),
        Feed::Interactor => {
            ("", "# Play the interactor's part yourself. What it is given is in `input`.\n")
        }
        Feed::Paste { .. } => {
            ("", "# This test is typed in a terminal: type what `expected` shows.\n")
        }
        _ => (
            "< ../input",
            "# This test is typed in a terminal, so `expected` also shows the input.\n",
        ),
    };
    if let Entry::Shell { text, program: called } = &invocation.entry {
        let (text, called) = (quote(&String::from_utf8_lossy(text)), quote(called));
        return format!(
            r#"#!/usr/bin/env bash
# Written by `dryrun show`. It has no sandbox and no limits.
#   ./run.sh | diff expected -    repeat the test
#   ./run.sh valgrind             or any other command that starts a program
{remark}here=$(cd "$(dirname "$0")" && pwd) || exit
rm -rf "$here/work" && cp -R "$here/files" "$here/work" && cd "$here/work" || exit
start=("$@" {program} {args})
if [ ${{#start[@]}} = 1 ]; then
    ln -s "$start" ./{called}
else
    {{ echo '#!/usr/bin/env bash'; printf 'PATH=%q exec' "$PATH"; printf ' %q' "${{start[@]}}"; echo ' "$@"'; }} > ./{called}
    chmod +x ./{called}
fi
exec env -i {env} SOURCES="$here/src" PATH="$PWD:{PROGRAM_PATH}" /bin/sh -c {text} sh {input}
"#
        );
    }
    format!(
        r#"#!/usr/bin/env bash
# Written by `dryrun show`. It has no sandbox and no limits.
#   ./run.sh | diff expected -    repeat the test
#   ./run.sh gdb                  set any breakpoints, then type `run`
#   ./run.sh valgrind             or any other command that starts a program
{remark}here=$(cd "$(dirname "$0")" && pwd) || exit
rm -rf "$here/work" && cp -R "$here/files" "$here/work" && cd "$here/work" || exit
program={program}
args=({args})
variables=({env})
if [ "$1" = gdb ]; then
    shift
    words=; for word in "${{args[@]}}"; do words+=" $(printf %q "$word")"; done
    exec env "${{variables[@]}}" "$(command -v gdb || echo gdb)" -q -d "$here/src" \
        -ex "set args$words {input}" "$@" "$program"
elif [ $# -gt 0 ]; then
    exec env "${{variables[@]}}" PATH="$PATH" "$@" "$program" "${{args[@]}}" {input}
fi
exec env -i "${{variables[@]}}" "$BASH" -c 'exec -a "$0" "$@"' {name} "$program" "${{args[@]}}" {input}
"#
    )
}
