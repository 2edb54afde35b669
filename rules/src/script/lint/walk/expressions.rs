//! Walks through expressions, and notes each literal that stands where the server takes a key.

use full_moon::{
    ast::{BinOp, Expression, Field, TableConstructor, Var},
    tokenizer::TokenReference,
};

use super::{ANY, Name, Value, Walker, Wanted};
use crate::script::lint::{
    api::{Signature, Type},
    keys::Key,
    notes::Among,
    syntax::{self, line, name},
};

impl<'a, 'o> Walker<'a, 'o> {
    pub(super) fn values(
        &mut self,
        values: impl Iterator<Item = &'a Expression>,
    ) -> Vec<Value<'a, 'o>> {
        values.map(|value| self.expression(value, ANY)).collect()
    }

    pub(super) fn expression(&mut self, it: &'a Expression, wanted: Wanted) -> Value<'a, 'o> {
        match it {
            Expression::String(token) => self.string(token, wanted),
            Expression::TableConstructor(table) => self.table(table, wanted),
            Expression::Function(it) => Value::Function(self.function(it.body(), hook(wanted))),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes()),
            Expression::Var(Var::Name(variable)) => {
                let value = self.variable(name(variable));
                self.pass(value, line(variable), wanted)
            }
            Expression::Var(Var::Expression(it)) => {
                let value = self.chain(it.prefix(), it.suffixes());
                self.pass(value, 0, ANY)
            }
            Expression::Parentheses { expression, .. } => self.expression(expression, wanted),
            Expression::TypeAssertion { expression, type_assertion } => {
                self.expression(expression, ANY);
                self.annotated(type_assertion.cast_to())
            }
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let (left, right) = match binop {
                    BinOp::Or(_) => (wanted, wanted),
                    BinOp::And(_) => (ANY, wanted),
                    _ => (ANY, ANY),
                };
                self.expression(lhs, left);
                self.expression(rhs, right);
                Value::Unknown
            }
            Expression::UnaryOperator { expression, .. } => {
                self.expression(expression, ANY);
                Value::Present
            }
            Expression::IfExpression(it) => {
                let others = it.else_if_expressions().into_iter().flatten();
                let others = others.map(|it| (it.binding(), it.condition(), it.expression()));
                let first = (it.binding(), it.condition(), it.if_expression());
                for (binding, condition, value) in [first].into_iter().chain(others) {
                    self.branch(binding, condition, |walker| _ = walker.expression(value, wanted));
                }
                self.expression(it.else_expression(), wanted);
                Value::Unknown
            }
            Expression::InterpolatedString(it) => {
                self.values(it.expressions());
                Value::Present
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn variable(&self, variable: &'a str) -> Value<'a, 'o> {
        let global = || match self.outline.globals.get_key_value(variable) {
            _ if self.assigned.contains(variable) => Value::Unknown,
            Some((library, Some(members))) => Value::Members(library, members),
            None if variable != "require" => Value::Missing(variable, Among::Globals),
            _ => Value::Builtin(variable),
        };
        self.look_up(Name::Variable(variable)).unwrap_or_else(global)
    }

    pub(super) fn target(&mut self, target: &'a Var) {
        if let Var::Expression(it) = target {
            let value = self.chain(it.prefix(), it.suffixes());
            self.pass(value, 0, ANY);
        }
    }

    pub(super) fn string(&mut self, token: &'a TokenReference, wanted: Wanted) -> Value<'a, 'o> {
        self.pass(syntax::text(token).map_or(Value::Present, Value::Text), line(token), wanted)
    }

    /// The value is used as it is: neither called nor indexed.
    fn pass(&mut self, value: Value<'a, 'o>, line: usize, wanted: Wanted) -> Value<'a, 'o> {
        match value {
            Value::Missing(name, _) => {
                self.notes.excuses.tested.insert(name.into());
                return Value::Unknown;
            }
            Value::Text(text) => {
                for option in wanted.shape.options() {
                    // A library may give `done` a meaning of its own, as `panel.transact` does.
                    if let Type::Key(key) = option
                        && (wanted.is_exact || *key != Key::Done)
                    {
                        self.suspect(line, text, Among::Keys(*key), wanted.guess);
                    }
                }
            }
            Value::Function(id) => {
                let parameters = hook(wanted).into_iter().flat_map(|it| &it.parameters).enumerate();
                let entities = parameters.filter(|(_, it)| matches!(it.1, Type::Entity));
                self.notes.entity_parameters.extend(entities.map(|(place, _)| (id, place)));
            }
            _ => {}
        }
        value
    }

    pub(super) fn table(&mut self, table: &'a TableConstructor, wanted: Wanted) -> Value<'a, 'o> {
        let is_table = |it: &&Type| matches!(it, Type::List(_) | Type::Record(_) | Type::Map(_));
        let shape = wanted.shape.options().iter().find(is_table);
        for field in table.fields() {
            let (key, line, value) = match field {
                Field::NameKey { key, value, .. } => (Value::Text(name(key)), line(key), &**value),
                Field::ExpressionKey { brackets, key, value, .. } => {
                    (self.expression(key, ANY), line(brackets.tokens().0), &**value)
                }
                Field::NoKey(value) => (Value::Unknown, 0, value),
                _ => continue,
            };
            let of_value = match (shape, key) {
                _ if is_nil(value) => None,
                (Some(Type::List(entry)), Value::Unknown) => Some(&**entry),
                (Some(Type::Map(map)), _) => {
                    self.pass(key, line, Wanted { shape: &map.0, ..wanted });
                    Some(&map.1)
                }
                (Some(Type::Record(fields)), Value::Text(key)) => {
                    if wanted.is_exact && !fields.contains_key(key) {
                        self.suspect(line, key, Among::Fields(fields), wanted.guess);
                    }
                    fields.get(key)
                }
                _ => None,
            };
            self.expression(value, of_value.map_or(ANY, |shape| Wanted { shape, ..wanted }));
        }
        Value::Present
    }
}

fn hook(wanted: Wanted) -> Option<&'static Signature> {
    let signature = |it: &'static Type| if let Type::Function(it) = it { Some(it) } else { None };
    wanted.shape.options().iter().find_map(signature)
}

fn is_nil(value: &Expression) -> bool {
    matches!(value, Expression::Symbol(symbol) if symbol.token().to_string() == "nil")
}
