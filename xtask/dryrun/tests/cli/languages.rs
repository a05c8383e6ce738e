//! One small assignment, with a module of its own, in every language that needs no `[build]`.

use crate::marking::MARK;
use crate::support::*;
use predicates::str::contains;

struct Solution {
    tool: &'static str,
    /// The first is the program, and the last holds the greeting.
    files: &'static [(&'static str, &'static str)],
}

const C: Solution = Solution {
    tool: "cc",
    files: &[
        (
            "greet.c",
            "#include <stdio.h>\n#include \"words.h\"\nint main(void) { char s[99]; while (scanf(\"%98s\", s) == 1) printf(\"%s %s\\n\", hello(), s); }",
        ),
        ("words.h", "const char *hello(void);"),
        ("words.c", "const char *hello(void) { return \"Grüß\"; }"),
    ],
};
const CPP: Solution = Solution {
    tool: "c++",
    files: &[
        (
            "greet.cpp",
            "#include <cstdio>\n#include \"words.hpp\"\nint main() { char s[99]; while (std::scanf(\"%98s\", s) == 1) std::printf(\"%s %s\\n\", words::hello(), s); }",
        ),
        ("words.hpp", "namespace words { const char *hello(); }"),
        ("words.cpp", "namespace words { const char *hello() { return \"Grüß\"; } }"),
    ],
};
const PYTHON: Solution = Solution {
    tool: "python3",
    files: &[
        (
            "greet.py",
            "import sys\nfrom text.words import HELLO\nfor name in sys.stdin.read().split():\n    print(HELLO, name)\n",
        ),
        ("text/__init__.py", ""),
        ("text/words.py", "HELLO = 'Grüß'\n"),
    ],
};
const JAVA: Solution = Solution {
    tool: "javac",
    files: &[
        (
            "src/uni/app/Greet.java",
            "package uni.app;\nimport uni.text.Words;\npublic class Greet { public static void main(String[] a) { var in = new java.util.Scanner(System.in); while (in.hasNext()) System.out.println(Words.HELLO + \" \" + in.next()); } }",
        ),
        ("src/uni/Scratch.java", "this does not compile"),
        (
            "src/uni/text/Words.java",
            "package uni.text;\npublic class Words { public static String HELLO = \"Grüß\"; }",
        ),
    ],
};
const RUST: Solution = Solution {
    tool: "rustc",
    files: &[
        (
            "src/main.rs",
            "mod words;\nfn main() { for name in std::io::stdin().lines() { println!(\"{} {}\", words::HELLO, name.unwrap()); } }",
        ),
        ("src/words/mod.rs", "pub const HELLO: &str = \"Grüß\";"),
    ],
};
const JAVASCRIPT: Solution = Solution {
    tool: "node",
    files: &[
        (
            "greet.js",
            "import fs from 'fs';\nimport { hello } from './lib/words.js';\nfor (const name of fs.readFileSync(0, 'utf8').split('\\n')) if (name) console.log(hello, name);\n",
        ),
        ("lib/words.js", "export const hello = 'Grüß';\n"),
    ],
};

fn put(project: &Project, folder: &str, solution: &Solution, hello: &str) {
    for (name, text) in solution.files {
        project.write(&format!("{folder}/{name}"), text.replace("Grüß", hello));
    }
}

/// The tutorial's three commands, and then the same files as a class.
fn works(solution: &Solution, language: &str) {
    if !has_tool(solution.tool) {
        return;
    }
    let project = Project::empty();
    put(&project, "model", solution, "Grüß");
    project
        .run("init greet --reference model")
        .success()
        .stdout(contains(format!("in {language}.")));
    project.run("record greet").success();
    assert!(project.read("golden/greet/000.transcript").contains("out| Grüß 3\n"));
    put(&project, ".", solution, "Grüß");
    project.run("greet").success();
    put(&project, "class/right", solution, "Grüß");
    put(&project, "class/wrong", solution, "Gräß");
    project.write(&format!("class/broken/{}", solution.files[0].0), "(]");
    project.run("greet --program class/wrong").code(1).stdout(contains("got `Gräß`"));
    project.run("mark greet class --csv marks.csv").success();
    assert_says(
        &project.read("marks.csv"),
        &["right,2,0,100", "wrong,1,1,50", "broken,0,2,0,", "did not compile"],
    );
}

#[test]
fn c() {
    works(&C, "C");
}

#[test]
fn cpp() {
    works(&CPP, "C++");
}

#[test]
fn python() {
    works(&PYTHON, "Python");
}

#[test]
fn java() {
    works(&JAVA, "Java");
}

#[test]
fn rust() {
    works(&RUST, "Rust");
}

#[test]
fn javascript() {
    works(&JAVASCRIPT, "JavaScript");
}

#[test]
fn one_suite_marks_a_mixed_class_only_if_it_says_so() {
    let project = Project::empty();
    project.write(
        "fixtures/s/suite.toml",
        "program = 'greet'\nreference = 'model'\n[build]\nflags = ['-lm']",
    );
    put(
        project.write("fixtures/s/tests.toml", tests([r#"stdin = "Zoë\n""#])),
        "fixtures/s/model",
        &C,
        "Grüß",
    );
    project.run("record s").success();
    let present: Vec<_> = [C, CPP, PYTHON, JAVA, RUST, JAVASCRIPT]
        .into_iter()
        .filter(|one| has_tool(one.tool))
        .collect();
    present.iter().for_each(|one| put(&project, &format!("class/{}", one.tool), one, "Grüß"));
    let passes = || {
        project
            .run(MARK)
            .success()
            .get_output()
            .stdout
            .windows(6)
            .filter(|word| word == b"passed")
            .count()
    };
    assert_eq!(passes(), present.iter().filter(|one| one.tool.starts_with('c')).count());
    project.edit("fixtures/s/suite.toml", |text| {
        text + "\nlanguages = ['c', 'C++', 'python', 'java', 'rust', 'javascript']"
    });
    assert_eq!(passes(), present.len());
}

#[test]
fn a_jvm_keeps_its_garbage_within_the_memory_limit() {
    if !has_tool("javac") {
        return;
    }
    let project = Project::recorded(
        "limits = { memory = '192MiB', time = '30s' }",
        &tests(["args = ['é']"]),
        "echo $1",
    );
    let body = "for (int i = 0; i < 2000; i++) kept[i % 40] = new byte[1 << 20]; System.out.println(a[0]);";
    project.write("Anything.java", format!("class Tool {{ static byte[][] kept = new byte[40][]; public static void main(String[] a) {{ {body} }} }}"));
    project.run("s --program Anything.java").success();
    project.edit("fixtures/s/suite.toml", |text| text.replace("192MiB", "8MiB"));
    project
        .run("s --program Anything.java")
        .code(2)
        .stderr(contains("even an empty Java program fails"));
}

#[test]
fn a_python_in_a_home_folder_needs_no_readable_and_a_broken_one_costs_no_mark() {
    if !machine_can("python3 -m venv --without-pip v", "a virtual environment") {
        return;
    }
    let mut project = Project::recorded("", &tests([""]), "echo installed");
    project.shell("python3 -m venv --without-pip home/v; echo 'print(\"installed\")' > $(echo home/v/lib/python3*/site-packages)/extra.py");
    project.script(
        "home/shims/python3",
        &format!("exec '{}' \"$@\"", project.path("home/v/bin/python3").display()),
    );
    project.script("home/broken/python3", "echo 'no such version' >&2; exit 127");
    project.write("class/ann/p.py", "#!/opt/her-own/bin/python3\r\nimport extra\r\n");
    for (folder, status, row) in
        [("broken", 2, "ann,,,,"), ("shims", 0, "ann,1,0,100"), ("v/bin", 0, "ann,1,0,100")]
    {
        project.env = vec![(
            "PATH",
            format!("{}:/usr/bin:/bin", project.path("home").join(folder).display()),
        )];
        project.run(MARK).code(status);
        assert_says(&project.read("marks.csv"), &[row]);
    }
}

#[test]
fn a_provided_main_tests_the_students_functions() {
    let cases = [
        ("python3", "main.py", "import p\nprint(p.twice(2))", "p.py", "def twice(n): return 2 * n"),
        (
            "node",
            "main.js",
            "console.log(require('./p').twice(2))",
            "p.js",
            "exports.twice = n => 2 * n",
        ),
        (
            "rustc",
            "main.rs",
            "mod p; fn main() { println!(\"{}\", p::twice(2)); }",
            "p.rs",
            "pub fn twice(n: u8) -> u8 { 2 * n }",
        ),
        (
            "javac",
            "Check.java",
            "public class Check { public static void main(String[] a) { System.out.println(P.twice(2)); } }",
            "P.java",
            "public class P { static int twice(int n) { return 2 * n; } public static void main(String[] a) {} }",
        ),
    ];
    for (_, main, main_text, own, own_text) in cases.into_iter().filter(|(tool, ..)| has_tool(tool))
    {
        let project = Project::recorded("", &tests([""]), "echo 4");
        project.edit("fixtures/s/suite.toml", |text| format!("{text}build.provided = ['{main}']"));
        project
            .write(&format!("fixtures/s/{main}"), main_text)
            .write(&format!("class/ann/{own}"), own_text);
        project.write(&format!("class/ann/{main}"), "(]").run(MARK).success();
        assert_says(&project.read("marks.csv"), &["ann,1,0,100"]);
    }
}

#[test]
fn a_lone_main_java_gets_its_mark_and_a_usable_heap_within_a_small_limit() {
    if !has_tool("javac") {
        return;
    }
    let bodies = ["expect.stdout = 'ok'", "expect.stdout = 'other'"];
    let project =
        Project::new("limits.memory = '64MiB'\nbuild.languages = ['java']", &tests(bodies));
    let source = "public class Main { static int[] kept; public static void main(String[] words) {\n\
        for (int i = 0; i < 200; i++) kept = new int[1 << 20];\n\
        try { kept = new int[1 << 28]; } catch (OutOfMemoryError full) { System.out.print(\"ok\"); } } }";
    project.write("class/a/Main.java", source).run("mark s class --csv m.csv").success();
    assert_says(&project.read("m.csv"), &["a,1,1,50,"]);
}
