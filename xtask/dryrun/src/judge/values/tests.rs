use crate::judge::{fault, past_a_limit};
use crate::model::{Ending, Expectation, Fault, Mismatch, Rules, Tolerance, Transcript};
use std::process::Command;

/// The path of the difference, and its two sides.
fn difference(expected: &str, actual: &str, tolerance: Option<f64>) -> Option<String> {
    let tolerance = tolerance.map(|absolute| Tolerance { absolute, relative: 0.0 });
    let mut rules = Rules { tolerance, ..Rules::default() };
    rules.take_as_a_call();
    let [golden, transcript] = [expected, actual]
        .map(|stdout| Transcript { stdout: stdout.into(), ..Transcript::empty(Ending::Exit(0)) });
    let Fault::Differs(found) = fault(&Expectation::recorded(golden, &rules), &transcript, &rules)?
    else {
        panic!("only the output can differ");
    };
    let place = if let Mismatch::Value { path, .. } = &found.mismatch { path } else { "text" };
    Some(format!("{place}: {} | {}", &expected[found.expected], &actual[found.actual]))
}

#[test]
fn equal_values_pass_however_they_are_written() {
    for (expected, actual) in [
        ("said\n{1, 2, (3, 'a')}", "said\n{(3, \"a\"), 2, 1}\n"),
        ("{'a': {1: 2, 3: 4}, (0, 1): None}", "{(0, 1): None, 'a': {3: 4, 1: 2}}"),
        ("no newline{1, 2}", "no newline{2, 1}"),
        ("Counter({'a': 1, 'b': 1})", "Counter({'b': 1, 'a': 1})"),
        ("[\n  1.50,\n  '\\xe9\\U0001F600',\n]\n", "[1.5, \"é\\ud83d\\ude00\"]"),
        ("[True, 1.5, 2, 'a']", "[np.True_, np.float64(1.5), np.int8(2), np.str_('a')]"),
        ("x\n[[1.0], [2.0]]", "x\narray([[1.],\n       [2.]], dtype=float32)"),
        ("{\"a\": NaN, \"b\": Set(2) { 1, 2 }}", "{ b: Set(2) { 2, 1 }, a: NaN }"),
        ("Map(2) { 'a' => 1, 'b' => 2 }", "Map(2) { 'b' => 2, 'a' => 1 }"),
    ] {
        assert_eq!(difference(expected, actual, None), None);
    }
}

#[test]
fn a_difference_has_its_place_and_both_its_sides() {
    for (expected, actual, found) in [
        ("(1, 2)", "[1, 2]", "$: (1, 2) | [1, 2]"),
        ("[1]", "[1.0]", "$[0]: 1 | 1.0"),
        ("0", "False", "$: 0 | False"),
        ("{1}", "frozenset({1})", "$: {1} | frozenset({1})"),
        ("'a'", "b'a'", "$: 'a' | b'a'"),
        ("{'a': [1, 2]}", "{'a': [1]}", "$.a[1]: 2 | "),
        ("{(0, 1): 2}", "{(0, 1): 3}", "$[(0, 1)]: 2 | 3"),
        ("{True: 1}", "{'True': 1}", "$[True]: 1 | "),
        ("Set(2) { 1, 2 }", "Set(3) { 2, 3, 1 }", "$:  | 3"),
        ("Point(x=1, y=2)", "Point(x=1, y=3)", "$.y: 2 | 3"),
        ("[4]\n", "[4]\nNone\n", "$: [4] | None"),
        ("{1, 2}\n0\n", "{2, 1}\n0\n", "text: 1, 2} | 2, 1}"),
        ("Dog(O'Neil)", "Dog(O'Neal)", "$[0]: O'Neil | O'Neal"),
        (
            "OrderedDict({1: 1, 2: 2})",
            "OrderedDict({2: 2, 1: 1})",
            "$: OrderedDict({1: 1, 2: 2}) | OrderedDict({2: 2, 1: 1})",
        ),
    ] {
        assert_eq!(difference(expected, actual, None).as_deref(), Some(found));
    }
}

#[test]
fn a_tolerance_reaches_numbers_at_any_depth_and_none_in_a_string() {
    let passes = |expected, actual| difference(expected, actual, Some(0.1)).is_none();
    assert!(passes("sum 2.0\n{'a': [(1.0, P(x=2))]}", "sum 2.01\n{'a': [(1.05, P(x=2.1))]}"));
    assert!(passes("{1.0, 1.1, (1.01, 5), (1.0, 7)}", "{1.2, 1.1, (1.0, 5), (1.01, 7)}"));
    assert!(!passes("[1.0]", "[1.11]") && !passes("'a 1.0 b'", "'a 1.01 b'"));
}

#[test]
fn a_literal_past_a_limit_is_refused_and_no_text_can_overflow_the_stack() {
    let nested = |opening: &str, closing: &str, core: &str| {
        opening.repeat(20_000) + core + &closing.repeat(20_000)
    };
    assert_eq!(past_a_limit(nested("[", "]", "1").as_bytes()).unwrap(), "nested over 128 deep");
    assert_eq!(past_a_limit(&vec![b'1'; 9 << 20]).unwrap(), "longer than 8 MiB");
    assert_eq!(past_a_limit(format!("'{}'", "[".repeat(200)).as_bytes()), None);
    for (opening, closing) in
        [("[", "]"), ("{", "}"), ("{", ": 1}"), ("array(", ")"), ("f(", "=1)")]
    {
        assert!(difference("{1, 2}", &nested(opening, closing, "1"), None).is_some());
    }
}

/// The script prints lines of JSON: two literals, and whether its own language finds their values equal.
fn assert_agrees_with(interpreter: &str, flag: &str, script: &str) {
    let Ok(output) = Command::new(interpreter).args([flag, script]).output() else { return };
    let pairs =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<(String, String, bool)>();
    let pairs = Vec::from_iter(pairs.map(Result::unwrap));
    let reordered =
        pairs.iter().filter(|(one, other, are_equal)| *are_equal && one != other).count();
    assert!(pairs.len() == 3000 && (200..2500).contains(&reordered), "{reordered} {output:?}");
    for (one, other, are_equal) in pairs {
        assert_eq!(difference(&one, &other, None).is_none(), are_equal, "{one} against {other}");
    }
}

#[test]
fn the_reader_agrees_with_pythons_equality() {
    let script = r#"
import json, random
random.seed(1)
# No two of these are equal across types, which Python would forgive.
ATOMS = [None, True, 0, 8, 16, -2**70, 0.5, 1e22, float('inf'), '', 'a', "'", '\'"\\', ',]: =', 'é\n😀\x00', b'a']
def draw(depth, is_key=False):
    if not depth or random.random() < 0.2: return random.choice(ATOMS)
    kind = random.choice([tuple, frozenset] if is_key else [list, tuple, set, dict])
    items = range(random.randrange(4))
    if kind is dict: return {draw(depth - 1, True): draw(depth - 1) for _ in items}
    return kind(draw(depth - 1, is_key or kind is set) for _ in items)
def vary(value):
    if not isinstance(value, (list, tuple, set, frozenset, dict)):
        return random.choice(ATOMS) if random.random() < 0.05 else value
    items = [(vary(k), vary(v)) for k, v in value.items()] if type(value) is dict else [*map(vary, value)]
    if not isinstance(value, (list, tuple)) or random.random() < 0.1: random.shuffle(items)
    return type(value)(items)
for _ in range(3000):
    one = draw(3); other = vary(one)
    print(json.dumps([repr(one), repr(other), one == other]))
"#;
    assert_agrees_with("python3", "-c", script);
}

#[test]
fn the_reader_agrees_with_nodes_equality() {
    let script = r#"
let seed = 1;
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
const ATOMS = [null, undefined, true, 0, 1, 1n, 0.5, 1e22, NaN, '', 'a', '1', "'", '\'"\\', '\'"`', ',]: =>', 'é\n😀\0', /^a+$/];
const KEYS = ['a', 'b', '1', 'a b', ':', 'null'];
const pick = (all) => all[below(all.length)];
function draw(depth) {
  if (!depth || !below(5)) return pick(ATOMS);
  const items = Array.from({ length: below(4) }, () => draw(depth - 1));
  const keyed = (keys) => items.map((item) => [pick(keys), item]);
  return [items, new Set(items), new Map(keyed(ATOMS)), Object.fromEntries(keyed(KEYS))][below(4)];
}
function vary(value) {
  if (ATOMS.includes(value)) return below(20) ? value : pick(ATOMS);
  if (Array.isArray(value)) return below(10) ? value.map(vary) : value.map(vary).reverse();
  if (value instanceof Set) return new Set([...value].map(vary).reverse());
  const entries = (value instanceof Map ? [...value] : Object.entries(value)).map(([key, part]) => [key, vary(part)]).reverse();
  return value instanceof Map ? new Map(entries) : Object.fromEntries(entries);
}
for (let round = 0; round < 3000; round++) {
  const one = draw(3), other = vary(one);
  const shown = [one, other].map((value) => util.inspect(value, { depth: null, breakLength: Infinity }));
  console.log(JSON.stringify([...shown, util.isDeepStrictEqual(one, other)]));
}
"#;
    assert_agrees_with("node", "-e", script);
}
