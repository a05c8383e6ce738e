//! Filling in `{board}`.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Text(String),
    /// Several arguments where it stands alone in `args`; elsewhere, joined by spaces.
    List(Vec<String>),
    /// Taken from a corpus file, which need not be UTF-8.
    Bytes(Vec<u8>),
}

impl Value {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(items) => items.join(" "),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        if let Self::Bytes(bytes) = self { bytes.clone() } else { self.text().into() }
    }
}

pub type Variables = BTreeMap<String, Value>;

#[derive(Debug, Clone)]
enum Part {
    Literal(String),
    Variable(String),
}

/// Shared, since every test that overrides one setting holds a copy of all the others.
#[derive(Debug, Clone, Default)]
pub struct Template(Arc<[Part]>);

impl Template {
    /// `{{name}}` is the literal `{name}`. All other braces are text, so JSON needs no escapes.
    pub fn parse(mut text: &str) -> Self {
        let mut parts = Vec::new();
        let mut literal = String::new();
        while let Some((before, after)) = text.split_once('{') {
            literal += before;
            let escaped = after.strip_prefix('{').and_then(|inner| leading_name(inner, "}}"));
            text = if let Some((name, rest)) = escaped {
                literal += &format!("{{{name}}}");
                rest
            } else if let Some((name, rest)) = leading_name(after, "}") {
                parts.extend(
                    (!literal.is_empty()).then(|| Part::Literal(std::mem::take(&mut literal))),
                );
                parts.push(Part::Variable(name.into()));
                rest
            } else {
                literal.push('{');
                after
            };
        }
        literal += text;
        parts.extend((!literal.is_empty()).then_some(Part::Literal(literal)));
        Self(parts.into())
    }

    pub fn literal(text: &str) -> Self {
        Self([Part::Literal(text.into())].into())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Variable(name) => Some(name.as_str()),
            Part::Literal(_) => None,
        })
    }

    /// Loading a suite checks that every name has a value.
    pub fn fill(&self, variables: &Variables) -> String {
        String::from_utf8_lossy(&self.fill_bytes(variables)).into()
    }

    pub fn fill_bytes(&self, variables: &Variables) -> Vec<u8> {
        fill_parts(&self.0, variables)
    }

    pub fn fill_arguments(&self, variables: &Variables) -> Vec<String> {
        if let [Part::Variable(name)] = &self.0[..]
            && let Some(Value::List(items)) = variables.get(name)
        {
            return items.clone();
        }
        vec![self.fill(variables)]
    }

    /// Where the variable's text starts in the filled template.
    pub fn offset_of(&self, wanted: &str, variables: &Variables) -> Option<usize> {
        let index = self
            .0
            .iter()
            .position(|part| matches!(part, Part::Variable(name) if name == wanted))?;
        Some(fill_parts(&self.0[..index], variables).len())
    }
}

fn fill_parts(parts: &[Part], variables: &Variables) -> Vec<u8> {
    let mut filled = Vec::new();
    for part in parts {
        match part {
            Part::Literal(text) => filled.extend_from_slice(text.as_bytes()),
            Part::Variable(name) => {
                filled.extend(variables.get(name).map(Value::bytes).unwrap_or_default())
            }
        }
    }
    filled
}

fn leading_name<'a>(text: &'a str, closing: &str) -> Option<(&'a str, &'a str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')?;
    let (name, rest) = (&text[..end], text[end..].strip_prefix(closing)?);
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some((name, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_braces_is_a_variable_and_values_are_not_filled_again() {
        let variables = Variables::from([("a".into(), Value::Text("{a}!".into()))]);
        let filled = Template::parse(r#"{{a}} {"k": {"n": {a}}} {1} {"#).fill(&variables);
        assert_eq!(filled, r#"{a} {"k": {"n": {a}!}} {1} {"#);
    }

    #[test]
    fn a_list_standing_alone_is_several_arguments() {
        let variables = Variables::from([("a".into(), Value::List(vec!["x".into(), "y".into()]))]);
        assert_eq!(Template::parse("{a}").fill_arguments(&variables), ["x", "y"]);
        assert_eq!(Template::parse("-{a}").fill_arguments(&variables), ["-x y"]);
    }
}
