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
    /// What a corpus collects, a line each.
    Lines(Vec<u8>),
}

impl Value {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(items) => items.join(" "),
            Self::Bytes(bytes) | Self::Lines(bytes) => String::from_utf8_lossy(bytes).into(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Bytes(bytes) | Self::Lines(bytes) => bytes.clone(),
            Self::Text(_) | Self::List(_) => self.text().into(),
        }
    }
}

pub type Variables = BTreeMap<String, Value>;

/// Which braces in a table's text are variables. By default, those around a plain name.
#[derive(Debug, Clone, Copy, Default)]
pub struct Braces {
    /// None at all.
    pub are_text: bool,
    /// `{1}` and so on, up to this.
    pub wildcards: usize,
    /// `{input.year}` and `{data:json}`.
    pub has_fields: bool,
    /// `${name}` is left to the shell.
    pub in_a_shell: bool,
}

impl Braces {
    pub const TEXT: Self =
        Self { are_text: true, wildcards: 0, has_fields: false, in_a_shell: false };

    /// `{{name}}` is the literal `{name}`. All other braces are text, so JSON needs no escapes.
    pub fn template(self, mut text: &str) -> Template {
        if self.are_text {
            return Template::literal(text);
        }
        let (mut parts, mut literal) = (Vec::new(), String::new());
        while let Some((before, after)) = text.split_once('{') {
            literal += before;
            let escaped = after.strip_prefix('{').and_then(|inner| self.leading_name(inner, "}}"));
            let is_the_shells = self.in_a_shell && literal.ends_with('$');
            text = if let Some((name, rest)) = escaped {
                literal += &format!("{{{name}}}");
                rest
            } else if !is_the_shells && let Some((name, rest)) = self.leading_name(after, "}") {
                parts.push(Part::Literal(std::mem::take(&mut literal)));
                parts.push(Part::Variable(name.into()));
                rest
            } else {
                literal.push('{');
                after
            };
        }
        parts.push(Part::Literal(literal + text));
        parts.retain(|part| !matches!(part, Part::Literal(text) if text.is_empty()));
        Template(parts.into())
    }

    /// The variable with which the text starts, if `closing` follows it, and what comes after that.
    fn leading_name<'a>(self, text: &'a str, closing: &str) -> Option<(&'a str, &'a str)> {
        let is_in_field = |sign: char| self.has_fields && (sign.is_alphanumeric() || sign == '.');
        let is_in_name = |sign: char| sign.is_ascii_alphanumeric() || "_-".contains(sign);
        let mut end = text.find(|sign| !(is_in_name(sign) || is_in_field(sign)))?;
        if self.has_fields && text[end..].starts_with(AS_JSON) {
            end += AS_JSON.len();
        }
        let (name, rest) = (&text[..end], text[end..].strip_prefix(closing)?);
        let is_wildcard = (1..=self.wildcards).any(|number| number.to_string() == name);
        let is_word = name.starts_with(|sign: char| sign.is_alphabetic() || sign == '_');
        (is_word || is_wildcard).then_some((name, rest))
    }
}

/// Ends the name of a record's field that is wanted as JSON.
pub const AS_JSON: &str = ":json";

#[derive(Debug, Clone)]
enum Part {
    Literal(String),
    Variable(String),
}

/// Shared, since every test that overrides one setting holds a copy of all the others.
#[derive(Debug, Clone, Default)]
pub struct Template(Arc<[Part]>);

impl Template {
    pub fn parse(text: &str) -> Self {
        Braces::default().template(text)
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

    pub fn has_variables(&self) -> bool {
        self.names().next().is_some()
    }

    /// Loading a suite checks that every name has a value.
    pub fn fill(&self, variables: &Variables) -> String {
        String::from_utf8_lossy(&self.fill_bytes(variables)).into()
    }

    pub fn fill_bytes(&self, variables: &Variables) -> Vec<u8> {
        self.fill_with(variables, |_, value| value.bytes())
    }

    pub fn fill_arguments(&self, variables: &Variables) -> Vec<String> {
        match self.lone_value(variables) {
            Some(Value::List(items)) => items.clone(),
            _ => vec![self.fill(variables)],
        }
    }

    /// The value of the variable that is all of it.
    pub fn lone_value<'a>(&self, variables: &'a Variables) -> Option<&'a Value> {
        if let [Part::Variable(name)] = &self.0[..] { variables.get(name) } else { None }
    }

    /// `spell` gets what is filled so far and the next value, and gives the text for that.
    pub fn fill_with(
        &self,
        variables: &Variables,
        spell: impl Fn(&[u8], &Value) -> Vec<u8>,
    ) -> Vec<u8> {
        let mut filled = Vec::new();
        for part in self.0.iter() {
            match part {
                Part::Literal(text) => filled.extend_from_slice(text.as_bytes()),
                Part::Variable(name) => {
                    let spelled = variables.get(name).map(|value| spell(&filled, value));
                    filled.extend(spelled.unwrap_or_default());
                }
            }
        }
        filled
    }

    /// Where the variable's text starts in the filled template.
    pub fn offset_of(&self, wanted: &str, variables: &Variables) -> Option<usize> {
        let mut offset = 0;
        for part in self.0.iter() {
            offset += match part {
                Part::Literal(text) => text.len(),
                Part::Variable(name) if name == wanted => return Some(offset),
                Part::Variable(name) => variables.get(name).map_or(0, |value| value.bytes().len()),
            };
        }
        None
    }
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
