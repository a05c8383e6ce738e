//! Correct work in the shapes that people give it, with whichever toolchains are on PATH.

use crate::blanks::{assert_blank, assert_full_marks, expecting_ok, row};
use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use predicates::str::contains;

type Work<'a> = (&'a str, &'a [(&'a str, &'a str)]);

#[track_caller]
fn all_get_full_marks(class: &[Work<'_>]) -> Project {
    let project = expecting_ok("build.data = ['w.txt']\n");
    for (student, files) in class {
        for (name, text) in *files {
            project.write(&format!("class/{student}/{name}"), text);
        }
    }
    project.run(MARK).success();
    assert_full_marks(&project, &Vec::from_iter(class.iter().map(|(student, _)| *student)));
    project
}

#[test]
fn c_in_folders() {
    let main = "#include \"say.h\"\nint main(void) { say(); }";
    let (header, say) = ("void say(void);", "#include <stdio.h>\nvoid say(void) { puts(\"ok\"); }");
    let project = all_get_full_marks(&[
        ("lib", &[("src/main.c", main), ("src/lib/say.c", say), ("src/lib/say.h", header)]),
        (
            "include",
            &[
                ("src/main.c", main),
                ("src/lib/say.c", say),
                ("include/say.h", header),
                ("tests/check.c", "int main(void) { ? }"),
            ],
        ),
        ("declared", &[("p.c", "void say(void); int main(void) { say(); }"), ("util/talk.c", say)]),
        (
            "backup",
            &[("p.c", main), ("say.h", header), ("say.c", say), ("old/say.c", "void say(void) {}")],
        ),
    ]);
    project.write("class/declared/old/talk.c", "void say(void) {}").run(MARK).success();
    assert_blank(&project, "declared", "old/talk.c, util/talk.c");
}

#[test]
fn cpp_with_its_compilers_own_libraries() {
    if has_tool("c++") {
        all_get_full_marks(&[(
            "a",
            &[("p.cpp", "#include <iostream>\nint main() { std::cout << \"ok\\n\"; }")],
        )]);
    }
}

#[test]
fn a_program_can_load_the_libraries_of_a_compiler_outside_the_system() {
    let project = expecting_ok("");
    let (tools, real) = (tempfile::tempdir().unwrap(), which::which("cc").unwrap());
    let top = tools.path().display();
    project.write("say.c", "#include <stdio.h>\nvoid say(void) { puts(\"ok\"); }");
    project.script(
        "cc",
        &format!("exec {} \"$@\" -L{top}/lib -Wl,-rpath,{top}/lib -lsay", real.display()),
    );
    if real.starts_with("/usr") {
        project.shell(&format!("mkdir {top}/bin {top}/lib; cc -shared -fPIC -o {top}/lib/libsay.so say.c; mv cc {top}/bin"));
        project.write("p.c", "void say(void); int main(void) { say(); }");
        project.in_shell(&[], &format!("CC={top}/bin/cc dryrun s")).success();
    }
}

#[test]
fn a_command_that_the_machine_lacks_leaves_a_blank() {
    let mut project = expecting_ok("build.command = ['make']");
    for (student, line) in [
        ("direct", "no-such-flex p.l"),
        ("shell", "no-such-flex p.l > p.c"),
        ("own", "cc -o p gone.c"),
    ] {
        project.write(&format!("class/{student}/Makefile"), format!("p:\n\t{line}\n"));
    }
    in_every_sandbox(&mut project, |project| {
        project.run(MARK).code(2);
        assert_blank(project, "direct", "calls no-such-flex, which is not installed");
        assert_blank(project, "shell", "calls no-such-flex, which is not installed");
        assert_eq!(row(project, "own").0, "0");
    });
}

#[test]
fn the_2048_suites_take_c_from_before_bool_was_a_keyword() {
    let project = Project::empty();
    let check = "#if __STDC_VERSION__ != 201710L\n#error\n#endif\n";
    project.write("2048.c", format!("{check}{REFERENCE}")).run("2048 1").success();
}

#[test]
fn python() {
    if !has_tool("python3") {
        return;
    }
    let beside =
        "import os\nprint(open(os.path.join(os.path.dirname(__file__), 'data', 'w.dat')).read())";
    let pool = "import multiprocessing as m\nif __name__ == '__main__':\n    with m.Pool(2) as p: print(*p.map(str, ['ok']))";
    let project = all_get_full_marks(&[
        ("top", &[("__main__.py", "import core"), ("core.py", "print('ok')")]),
        (
            "relative",
            &[
                ("calc/__main__.py", "from . import WORD\nprint(WORD)"),
                ("calc/__init__.py", "from .core import WORD"),
                ("calc/core.py", "WORD = 'ok'"),
            ],
        ),
        ("absolute", &[("calc/__main__.py", "import calc.core"), ("calc/core.py", "print('ok')")]),
        (
            "warns",
            &[("p.py", "import more\nif len('a') is 1: print('ok')"), ("more.py", "digit = '\\d'")],
        ),
        ("data", &[("p.py", "print(open('w.txt').read())"), ("w.txt", "ok")]),
        ("beside", &[("p.py", beside), ("data/w.dat", "ok")]),
        ("pool", &[("p.py", pool)]),
    ]);
    let said = project.output("s --program class/warns", 0);
    assert_says(
        &said,
        &[
            "2 warnings",
            "p.py:2: warning: \"is\" with",
            "more.py:1: warning:",
            "2 | if len('a') is 1",
        ],
    );
    project.run("s --program class/relative/calc/__main__.py").success();
}

#[test]
fn a_shell_script_that_starts_python_gets_the_same_order_each_time() {
    if machine_can("/usr/bin/python3 -V", "the system's Python") {
        let script = "/usr/bin/python3 -c 'print(set(\"abcdefghijklmnop\"))'";
        Project::recorded("", &tests([""]), script).run("s").success();
    }
}

#[test]
fn java() {
    if !has_tool("javac") {
        return;
    }
    let class = |name: &str, body: &str| {
        format!("class {name} {{ public static void main(String[] a) {{ {body} }} }}")
    };
    let ok = "System.out.println(\"ok\");";
    let filling =
        |cells: u32| class("Main", &format!("java.util.Arrays.fill(new int[{cells}], 1); {ok}"));
    let resource = "System.out.println(new java.util.Scanner(Main.class.getResourceAsStream(\"w.txt\")).next());";
    let project = all_get_full_marks(&[
        ("helper", &[("Main.java", &format!("{} public {}", class("Box", ""), class("Main", ok)))]),
        ("array", &[("Main.java", &filling(90_000_000))]),
        ("resource", &[("Main.java", &class("Main", resource)), ("w.txt", "ok")]),
    ]);
    project.write("past/Main.java", filling(150_000_000));
    project.run("s --program past").code(1).stdout(contains("memory limit exceeded"));
}

#[test]
fn a_compact_file_of_java_25() {
    if machine_can("echo 'void main() { IO.println(1); }' > A.java; java A.java", "Java 25") {
        let text =
            "record Word(String text) {}\nvoid main() { IO.println(new Word(\"ok\").text()); }";
        let project = all_get_full_marks(&[("a", &[("P.java", text)])]);
        project.edit("fixtures/s/suite.toml", |text| text.replace("\"p\"", "\"2048\""));
        project.run("s --program class/a").success();
    }
}

#[test]
fn javascript() {
    if !has_tool("node") {
        return;
    }
    let awaits = "console.log(await Promise.resolve('ok'))";
    let project = all_get_full_marks(&[
        ("awaits", &[("p.js", awaits)]),
        ("typeless", &[("p.js", awaits), ("package.json", "{\"name\": \"p\"}")]),
        (
            "imports",
            &[
                ("p.js", "import {word} from './core.js'; console.log(word)"),
                ("core.js", "export const word = 'ok'"),
            ],
        ),
        (
            "requires",
            &[
                ("p.js", "console.log(require('fs').readFileSync('w.txt', 'utf8'))"),
                ("w.txt", "ok"),
            ],
        ),
    ]);
    project.write("p.js", "const all = []; for (;;) all.push(new Array(1e5).fill(1.5));");
    project.edit("fixtures/s/suite.toml", |text| text + "limits.memory = '200MiB'");
    project.run("s").code(1).stdout(contains("memory limit exceeded"));
    project.write("p.js", "console.log(").run("s").code(1).stdout(contains("SyntaxError"));
}

#[test]
fn rust_that_needs_edition_2024() {
    if has_tool("rustc") {
        // Before 2024 the borrow outlives the cell, and the error does not speak of editions.
        let text = "fn length() -> usize { let cell = std::cell::RefCell::new(\"ok\"); cell.borrow().len() }\n\
                    fn main() { println!(\"{}\", &\"okay\"[..length()]); }";
        all_get_full_marks(&[("a", &[("p.rs", text)])]);
    }
}
