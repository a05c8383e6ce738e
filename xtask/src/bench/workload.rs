//! Programs and inputs that the benchmarks share.

use crate::cargo;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// It is read when needed, so that xtask, which `pack` may hand out, does not hold it.
pub fn reference() -> io::Result<String> {
    fs::read_to_string(cargo::workspace().join("fixtures/2048/reference/2048.c"))
}

/// A folder for each student. All are right, so that every test runs to its end, but each is a
/// different program.
pub fn write_class(folder: &Path, count: usize) -> io::Result<()> {
    (0..count).try_for_each(|student| {
        let own = folder.join(format!("student{student}"));
        fs::create_dir_all(&own)?;
        fs::write(own.join("2048.c"), submission(student)?)
    })
}

pub fn submission(student: usize) -> io::Result<String> {
    Ok(format!("{}\nint student = {student};\n", reference()?))
}

/// The optimised runner, in this folder.
pub fn dryrun(runner: &Path, folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(runner);
    command
        .args(args)
        .current_dir(folder)
        .env_remove("GITHUB_ACTIONS")
        .env("XDG_CACHE_HOME", folder.join(".cache"));
    command
}

pub struct Case {
    pub size: usize,
    pub seed: String,
    pub stdin: String,
}

pub fn jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn random_game(random: &mut ChaCha8Rng, size: usize, moves: usize) -> (String, String) {
    let mut pick = |choices: &[&'static str]| choices[random.next_u32() as usize % choices.len()];
    let board = ["2 "]
        .into_iter()
        .chain((1..size * size).map(|_| pick(&["0 ", "0 ", "0 ", "2 ", "4 "])))
        .collect();
    (board, (0..moves).map(|_| pick(&["h", "j", "k", "l"])).collect())
}

/// Builds `source` at this size as `folder/2048-SIZE`.
pub fn compile(source: &str, size: usize, folder: &Path, flags: &[&str]) -> io::Result<PathBuf> {
    let (file, program) = (folder.join("2048.c"), folder.join(format!("2048-{size}")));
    fs::write(&file, source.replace("#define SIZE 4", &format!("#define SIZE {size}")))?;
    cargo::succeed(Command::new("cc").arg("-o").args([&program, &file]).args(flags))?;
    Ok(program)
}

/// The bare spawn-and-compare runner, with cases for it.
pub struct Floor {
    executable: PathBuf,
    pub cases: PathBuf,
    argv0: PathBuf,
}

impl Floor {
    /// The expected output comes from the programs that [`compile`] left in `folder`.
    pub fn new(folder: &Path, cases: &[Case], argv0: &Path) -> io::Result<Self> {
        let floor = Self {
            executable: folder.join("floor"),
            cases: folder.join("cases"),
            argv0: argv0.into(),
        };
        let source = cargo::workspace().join("xtask/bench/floor.c");
        cargo::succeed(
            Command::new("cc").args(["-O2", "-pthread", "-o"]).args([&floor.executable, &source]),
        )?;
        fs::create_dir(&floor.cases)?;
        for (number, case) in cases.iter().enumerate() {
            let [stdin, stdout] = ["stdin", "stdout"]
                .map(|extension| floor.cases.join(format!("{number}.{extension}")));
            fs::write(&stdin, &case.stdin)?;
            let mut reference = Command::new(folder.join(format!("2048-{}", case.size)));
            cargo::succeed(
                reference
                    .arg0(argv0)
                    .arg(&case.seed)
                    .stdin(fs::File::open(stdin)?)
                    .stdout(fs::File::create(stdout)?),
            )?;
        }
        fs::write(
            floor.cases.join("cases"),
            cases.iter().map(|case| format!("{} {}\n", case.size, case.seed)).collect::<String>(),
        )?;
        Ok(floor)
    }

    pub fn run(&self, count: usize, threads: usize, programs: &Path) -> io::Result<()> {
        let mut command = Command::new(&self.executable);
        cargo::succeed(
            command
                .arg(&self.cases)
                .args([count, threads].map(|n| n.to_string()))
                .arg(programs.join("2048-"))
                .arg(&self.argv0),
        )
    }
}
