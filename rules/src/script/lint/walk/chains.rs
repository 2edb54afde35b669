//! Walks through a chain of indexes and calls, such as `me:near(5)[1].target:tell("Hello")`.

use full_moon::{
    ast::{Call, Expression, FunctionArgs, Index, MethodCall, Prefix, Suffix, Var},
    tokenizer::TokenReference,
};

use super::{ANY, Value, Walker, Wanted};
use crate::script::{
    lint::{
        api::{API, Signature, Type},
        notes::{Among, Guess, Hazard, Usage},
        syntax::{self, line, name},
    },
    loading::required_path,
};

/// Of an expression in a message. Its start is left out.
const SHOWN_BYTES_MAX: usize = 80;

/// A chain, as far as it has been walked.
struct Link<'a, 'o> {
    value: Value<'a, 'o>,
    shown: String,
    first_line: usize,
    last_line: usize,
}

impl Link<'_, '_> {
    fn show(&mut self, more: &str, last: &TokenReference) {
        self.shown += more;
        if self.shown.len() > SHOWN_BYTES_MAX {
            let cut = self.shown.ceil_char_boundary(self.shown.len() - SHOWN_BYTES_MAX);
            self.shown.replace_range(..cut, "…");
        }
        self.last_line = line(last);
    }
}

impl<'a, 'o> Walker<'a, 'o> {
    pub(super) fn chain(
        &mut self,
        prefix: &'a Prefix,
        suffixes: impl Iterator<Item = &'a Suffix>,
    ) -> Value<'a, 'o> {
        let (value, shown, first, last) = match prefix {
            Prefix::Name(it) => (self.variable(name(it)), name(it), it, it),
            Prefix::Expression(it) if let Expression::Parentheses { contained, .. } = &**it => {
                (self.expression(it, ANY), "(…)", contained.tokens().0, contained.tokens().1)
            }
            _ => return Value::Unknown,
        };
        let mut link = Link { value, shown: String::new(), first_line: line(first), last_line: 0 };
        link.show(shown, last);
        for suffix in suffixes {
            match suffix {
                Suffix::Index(Index::Dot { name: field, .. }) => {
                    self.index(&mut link, Some(name(field)), line(field));
                    link.show(&format!(".{}", name(field)), field);
                }
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    self.expression(expression, ANY);
                    self.index(&mut link, syntax::literal(expression), line(brackets.tokens().0));
                    let key = match &**expression {
                        Expression::Var(Var::Name(it))
                        | Expression::Number(it)
                        | Expression::String(it) => it.token().to_string(),
                        _ => "…".into(),
                    };
                    link.show(&format!("[{key}]"), brackets.tokens().1);
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => self.call(&mut link, arguments),
                Suffix::Call(Call::MethodCall(call)) => self.method_call(&mut link, call),
                _ => {}
            }
        }
        link.value
    }

    /// The link is called or indexed on that line, so it must not be nil.
    fn rely_on(&mut self, link: &Link<'a, 'o>, usage: Usage, line: usize) {
        let missing = match link.value {
            Value::Missing(name, among) => {
                self.suspect(link.last_line, name, among, None);
                Some((name.into(), among))
            }
            Value::Typed(Type::Function(_)) => return,
            Value::Unknown | Value::Parameter(..) | Value::Typed(_) => None,
            _ => return,
        };
        let hazard = Hazard { usage, shown: link.shown.clone(), missing };
        // Luau blames a failed assignment on the line where it starts.
        if link.first_line != line && hazard.usage != Usage::Call {
            self.notes.hazards.entry(link.first_line).or_default().push(hazard.clone());
        }
        self.notes.hazards.entry(line).or_default().push(hazard);
    }

    fn index(&mut self, link: &mut Link<'a, 'o>, key: Option<&'a str>, line: usize) {
        self.rely_on(link, Usage::Index(key.map(Into::into)), line);
        link.value = match (link.value, key) {
            (Value::Game, Some(key)) => match API.game.get_key_value(key) {
                Some((name, Type::Function(signature))) => Value::GameFunction(name, signature),
                Some(_) => Value::Unknown,
                None => Value::Missing(key, Among::Game),
            },
            (Value::Members(owner, members), Some(key)) if !members.contains(key) => {
                Value::Missing(key, Among::Members(owner, members))
            }
            (Value::Members(..), Some(_)) => Value::Present,
            (Value::Typed(Type::Entity), Some(key)) => {
                // Even to read it is an error.
                if !API.entity.contains_key(key) {
                    self.suspect(line, key, Among::Entity, None);
                }
                API.entity.get(key).map_or(Value::Unknown, Value::Typed)
            }
            (Value::Typed(Type::Record(fields)), Some(key)) => {
                fields.get(key).map_or(Value::Unknown, Value::Typed)
            }
            (Value::Typed(Type::List(entry)), None) => Value::Typed(entry),
            _ => Value::Unknown,
        };
    }

    fn call(&mut self, link: &mut Link<'a, 'o>, arguments: &'a FunctionArgs) {
        self.rely_on(link, Usage::Call, link.last_line);
        let signature = match link.value {
            Value::GameFunction(_, it) | Value::Typed(Type::Function(it)) => Some(it),
            _ => None,
        };
        let first =
            self.arguments(link, arguments, signature.map_or(&[], |it| &it.parameters), None);
        link.value = match (link.value, first) {
            (Value::Builtin("require"), Value::Text("@tessera")) => Value::Game,
            (Value::Builtin("require"), Value::Text(it)) => {
                self.module(&required_path(self.path, it))
            }
            (Value::Builtin("assert" | "ipairs" | "pairs"), Value::Typed(_)) => first,
            (Value::Builtin("pcall" | "xpcall"), Value::Function(id)) => {
                self.notes.functions[id].is_protected = true;
                Value::Unknown
            }
            (Value::GameFunction(function, _), Value::Text(text)) => {
                self.notes.excuses.mentioned.insert((function, text.into()));
                result(signature)
            }
            _ => result(signature),
        };
    }

    fn method_call(&mut self, link: &mut Link<'a, 'o>, call: &'a MethodCall) {
        let (receiver, method, line) = (link.value, name(call.name()), line(call.name()));
        let guess = |parameter| Guess {
            method: method.into(),
            parameter,
            is_named_as_entity: matches!(&*link.shown, "player" | "me"),
        };
        let guess = match receiver {
            Value::Unknown | Value::Typed(Type::Other) => Some(guess(None)),
            Value::Parameter(function, place) => Some(guess(Some((function, place)))),
            _ => None,
        };
        self.index(link, Some(method), line);
        link.show(&format!(":{method}"), call.name());
        if let Value::Missing(name, among) = link.value {
            self.suspect(line, name, among, None);
        }
        let is_entity = matches!(receiver, Value::Typed(Type::Entity));
        let signature = match API.entity.get(method) {
            Some(Type::Function(signature)) if is_entity || guess.is_some() => Some(signature),
            None if guess.is_some() => {
                self.suspect(line, method, Among::Entity, guess.as_ref());
                None
            }
            _ => None,
        };
        let parameters = signature.map_or(&[][..], |it| &it.parameters[1..]);
        self.arguments(link, call.args(), parameters, guess.as_ref());
        link.value = result(signature.filter(|_| is_entity));
    }

    /// Gives the first.
    fn arguments(
        &mut self,
        link: &mut Link<'a, 'o>,
        arguments: &'a FunctionArgs,
        parameters: &'static [(String, Type)],
        guess: Option<&Guess>,
    ) -> Value<'a, 'o> {
        let wanted = |place: usize| {
            parameters.get(place).map_or(ANY, |it| Wanted { shape: &it.1, guess, ..ANY })
        };
        let (first, last) = match arguments {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                let values = arguments.iter().enumerate();
                let values = values.map(|(place, it)| self.expression(it, wanted(place)));
                (values.reduce(|first, _| first), parentheses.tokens().1)
            }
            FunctionArgs::String(token) => (Some(self.string(token, wanted(0))), token),
            FunctionArgs::TableConstructor(table) => {
                (Some(self.table(table, wanted(0))), table.braces().tokens().1)
            }
            _ => return Value::Unknown,
        };
        match first {
            None => link.show("()", last),
            Some(Value::Text(text)) => link.show(&format!("({text:?})"), last),
            Some(_) => link.show("(…)", last),
        }
        first.unwrap_or(Value::Unknown)
    }
}

fn result<'a, 'o>(signature: Option<&'static Signature>) -> Value<'a, 'o> {
    signature.map_or(Value::Unknown, |it| Value::Typed(&it.result))
}
