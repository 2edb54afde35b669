//! A first look at a script, for the names that it assigns and the methods that it may define.

use std::collections::BTreeSet;

use full_moon::{
    ast::{
        Assignment, Ast, CompoundAssignment, Expression, Field, FunctionName, Index, Suffix, Var,
    },
    visitors::Visitor,
};

use super::syntax::{literal, name};

#[derive(Default)]
pub struct Survey {
    /// Variables that get a value after their declaration, and the script's own globals. The lint
    /// assumes nothing about a variable with one of these names.
    pub assigned: BTreeSet<String>,
    pub methods: Methods,
}

/// The names of the fields, in any of the scripts' own tables, that could be called as methods.
#[derive(Default)]
pub struct Methods {
    /// These are given a function.
    certain: BTreeSet<String>,
    /// These are given a value that could be one.
    possible: BTreeSet<String>,
}

impl Methods {
    pub fn add(&mut self, other: Self) {
        self.certain.extend(other.certain);
        self.possible.extend(other.possible);
    }

    pub fn has(&self, method: &str) -> bool {
        // Such a function can answer to any name.
        self.certain.contains(method) || self.certain.contains("__index")
    }

    pub fn may_have(&self, method: &str) -> bool {
        self.has(method) || self.possible.contains(method)
    }

    fn note(&mut self, field: &str, value: Option<&Expression>) {
        match value {
            Some(Expression::Function(_)) => self.certain.insert(field.into()),
            Some(Expression::Number(_) | Expression::String(_)) => false,
            _ => self.possible.insert(field.into()),
        };
    }
}

impl Survey {
    pub fn of(ast: &Ast) -> Self {
        let mut survey = Self::default();
        survey.visit_ast(ast);
        survey
    }

    fn assign(&mut self, target: &Var, value: Option<&Expression>) {
        match target {
            Var::Name(variable) => drop(self.assigned.insert(name(variable).into())),
            Var::Expression(target) => match target.suffixes().last() {
                Some(Suffix::Index(Index::Dot { name: field, .. })) => {
                    self.methods.note(name(field), value);
                }
                Some(Suffix::Index(Index::Brackets { expression, .. })) => {
                    literal(expression).into_iter().for_each(|it| self.methods.note(it, value));
                }
                _ => {}
            },
            _ => {}
        }
    }
}

impl Visitor for Survey {
    fn visit_assignment(&mut self, assignment: &Assignment) {
        let mut values = assignment.expressions().iter();
        assignment.variables().iter().for_each(|target| self.assign(target, values.next()));
    }

    fn visit_compound_assignment(&mut self, assignment: &CompoundAssignment) {
        self.assign(assignment.lhs(), Some(assignment.rhs()));
    }

    fn visit_function_name(&mut self, function: &FunctionName) {
        let names = Vec::from_iter(function.names().iter().chain(function.method_name()));
        match names[..] {
            [variable] => self.assigned.insert(name(variable).into()),
            [.., field] => self.methods.certain.insert(name(field).into()),
            [] => false,
        };
    }

    fn visit_field(&mut self, field: &Field) {
        let (field, value) = match field {
            Field::NameKey { key, value, .. } => (Some(name(key)), Some(&**value)),
            Field::ExpressionKey { key, value, .. } => (literal(key), Some(&**value)),
            // A loop may define a method for each name in a list.
            Field::NoKey(entry) => (literal(entry), None),
            _ => return,
        };
        field.into_iter().for_each(|field| self.methods.note(field, value));
    }
}
