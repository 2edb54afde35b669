//! Walks through a script's statements, and keeps track of what each variable is known to hold.

mod chains;
mod expressions;

use std::collections::{BTreeMap, BTreeSet};

use full_moon::{
    ast::{
        Block, Expression, FunctionBody, LastStmt, Parameter, Stmt, Var,
        luau::{IfConditionBinding, IndexedTypeInfo, TypeInfo, TypeSpecifier},
    },
    tokenizer::TokenReference,
};
use tessera_world::Script;

use super::{
    api::{API, Signature, Type},
    notes::{Among, Function, FunctionId, Guess, Notes, Suspect},
    outline::{Members, Outline},
    survey::Survey,
    syntax::{self, name},
};

/// What is known of an expression's value.
#[derive(Clone, Copy)]
enum Value<'a, 'o> {
    Unknown,
    /// It is neither nil nor an entity.
    Present,
    Text(&'a str),
    Game,
    /// From the server.
    Typed(&'static Type),
    /// A function of `game`, with its name.
    GameFunction(&'static str, &'static Signature),
    /// One of Luau's own, by name.
    Builtin(&'a str),
    Members(&'o str, &'o Members),
    Function(FunctionId),
    Parameter(FunctionId, usize),
    /// It was looked up, and does not exist.
    Missing(&'a str, Among<'o>),
}

/// The type that an expression must have.
#[derive(Clone, Copy)]
struct Wanted<'g> {
    shape: &'static Type,
    guess: Option<&'g Guess>,
    /// The server reads it, and refuses an unknown field. A table that is only annotated may have more.
    is_exact: bool,
}

const ANY: Wanted = Wanted { shape: &Type::Other, guess: None, is_exact: true };

struct Walker<'a, 'o> {
    path: &'a str,
    outline: &'o Outline,
    assigned: BTreeSet<String>,
    /// The declaration of the variable that the script returns.
    returned: Option<&'a TokenReference>,
    /// By name, the innermost last.
    variables: BTreeMap<Name<'a>, Vec<Value<'a, 'o>>>,
    /// Those in scope, in the order of their declarations.
    declared: Vec<Name<'a>>,
    function: FunctionId,
    /// What the current function must return.
    result: Wanted<'static>,
    notes: Notes<'o>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name<'a> {
    Variable(&'a str),
    Type(&'a str),
}

/// Luau must have compiled the script. None if the parser cannot read it.
pub fn walk<'o>(script: &Script, outline: &'o Outline) -> Option<Notes<'o>> {
    let ast = syntax::parse(&script.text)?;
    let Survey { assigned, methods } = Survey::of(&ast);
    let mut walker = Walker {
        path: &script.path,
        outline,
        assigned,
        returned: returned_variable(ast.nodes()),
        variables: BTreeMap::new(),
        declared: Vec::new(),
        function: 0,
        result: ANY,
        notes: Notes { functions: vec![Function::default()], ..Notes::default() },
    };
    walker.notes.excuses.methods = methods;
    walker.statements(ast.nodes());
    Some(walker.notes)
}

/// The declaration of `M`, in a script that ends with `return M`.
fn returned_variable(script: &Block) -> Option<&TokenReference> {
    let LastStmt::Return(last) = script.last_stmt()? else { return None };
    let Expression::Var(Var::Name(returned)) = last.returns().iter().next()? else { return None };
    let locals = script.stmts().filter_map(|statement| match statement {
        Stmt::LocalAssignment(it) => Some(it.names()),
        _ => None,
    });
    locals.flatten().filter(|it| name(it) == name(returned)).last()
}

impl<'a, 'o> Walker<'a, 'o> {
    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.declared.len();
        let result = walk(self);
        for name in self.declared.drain(outer..) {
            self.variables.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    fn bind(&mut self, name: Name<'a>, value: Value<'a, 'o>) {
        self.variables.entry(name).or_default().push(value);
        self.declared.push(name);
    }

    fn look_up(&self, name: Name<'a>) -> Option<Value<'a, 'o>> {
        self.variables.get(&name)?.last().copied()
    }

    fn declare(
        &mut self,
        variable: &'a TokenReference,
        annotation: Option<&'a TypeSpecifier>,
        value: Value<'a, 'o>,
    ) {
        let is_returned = self.returned.is_some_and(|it| std::ptr::eq(it, variable));
        let value = match (value, annotation.map(|it| self.annotated(it.type_info()))) {
            _ if self.assigned.contains(name(variable)) => Value::Unknown,
            _ if is_returned => self.module(self.path),
            (Value::Unknown | Value::Parameter(..), Some(typed @ Value::Typed(_))) => typed,
            _ => value,
        };
        self.bind(Name::Variable(name(variable)), value);
    }

    fn module(&self, path: &str) -> Value<'a, 'o> {
        let module = self.outline.modules.get_key_value(path);
        module.map_or(Value::Unknown, |(path, members)| Value::Members(path, members))
    }

    /// A value of that type.
    fn annotated(&self, annotation: &'a TypeInfo) -> Value<'a, 'o> {
        let known = match annotation {
            TypeInfo::Optional { base, .. } => Some(self.annotated(base)),
            TypeInfo::Basic(alias) => self.look_up(Name::Type(name(alias))),
            TypeInfo::Module { module, type_info, .. } => {
                match (self.look_up(Name::Variable(name(module))), &**type_info) {
                    (Some(Value::Game), IndexedTypeInfo::Basic(it)) => {
                        API.types.get(name(it)).map(Value::Typed)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        known.unwrap_or(Value::Unknown)
    }

    fn wanted_by(&self, annotation: Option<&'a TypeSpecifier>) -> Wanted<'static> {
        match annotation.map(|it| self.annotated(it.type_info())) {
            Some(Value::Typed(shape)) => Wanted { shape, guess: None, is_exact: false },
            _ => ANY,
        }
    }

    fn suspect(&mut self, line: usize, name: &str, among: Among<'o>, guess: Option<&Guess>) {
        let (name, function, guess) = (name.into(), self.function, guess.cloned());
        self.notes.suspects.push(Suspect { line, name, among, function, guess });
    }

    fn block(&mut self, block: &'a Block) {
        self.scoped(|walker| walker.statements(block));
    }

    fn statements(&mut self, block: &'a Block) {
        block.stmts().for_each(|statement| self.statement(statement));
        if let Some(LastStmt::Return(last)) = block.last_stmt() {
            let mut wanted = Some(self.result);
            for value in last.returns() {
                self.expression(value, wanted.take().unwrap_or(ANY));
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::LocalAssignment(it) => {
                self.locals(it.names().iter(), it.type_specifiers(), it.expressions().iter());
            }
            Stmt::ConstAssignment(it) => {
                self.locals(it.names().iter(), it.type_specifiers(), it.expressions().iter());
            }
            Stmt::LocalFunction(it) => self.local_function(it.name(), it.body()),
            Stmt::ConstFunction(it) => self.local_function(it.name(), it.body()),
            Stmt::FunctionDeclaration(it) => self.scoped(|walker| {
                if it.name().method_name().is_some() {
                    walker.bind(Name::Variable("self"), Value::Present);
                }
                walker.function(it.body(), None);
            }),
            Stmt::Assignment(it) => {
                it.variables().iter().for_each(|target| self.target(target));
                self.values(it.expressions().iter());
            }
            Stmt::CompoundAssignment(it) => {
                self.target(it.lhs());
                self.expression(it.rhs(), ANY);
            }
            Stmt::FunctionCall(call) => drop(self.chain(call.prefix(), call.suffixes())),
            Stmt::Do(it) => self.block(it.block()),
            Stmt::If(it) => {
                self.branch(it.binding(), it.condition(), |walker| walker.block(it.block()));
                for it in it.else_if().into_iter().flatten() {
                    self.branch(it.binding(), it.condition(), |walker| walker.block(it.block()));
                }
                it.else_block().into_iter().for_each(|block| self.block(block));
            }
            Stmt::While(it) => self.branch(None, it.condition(), |walker| walker.block(it.block())),
            Stmt::Repeat(it) => self.scoped(|walker| {
                walker.statements(it.block());
                walker.expression(it.until(), ANY);
            }),
            Stmt::NumericFor(it) => self.scoped(|walker| {
                walker.values([it.start(), it.end()].into_iter().chain(it.step()));
                walker.declare(it.index_variable(), None, Value::Present);
                walker.statements(it.block());
            }),
            Stmt::GenericFor(it) => self.scoped(|walker| {
                let entry = match walker.values(it.expressions().iter())[..] {
                    [Value::Typed(Type::List(entry))] => Value::Typed(entry),
                    _ => Value::Unknown,
                };
                let mut annotations = it.type_specifiers();
                for (place, variable) in it.names().iter().enumerate() {
                    let value = if place == 1 { entry } else { Value::Unknown };
                    walker.declare(variable, annotations.next().flatten(), value);
                }
                walker.statements(it.block());
            }),
            Stmt::TypeDeclaration(it) => self.alias(it.type_name(), it.type_definition()),
            Stmt::ExportedTypeDeclaration(it) => {
                let it = it.type_declaration();
                self.alias(it.type_name(), it.type_definition());
            }
            _ => {}
        }
    }

    fn alias(&mut self, alias: &'a TokenReference, definition: &'a TypeInfo) {
        self.bind(Name::Type(name(alias)), self.annotated(definition));
    }

    fn locals(
        &mut self,
        variables: impl Iterator<Item = &'a TokenReference>,
        annotations: impl Iterator<Item = Option<&'a TypeSpecifier>>,
        values: impl Iterator<Item = &'a Expression>,
    ) {
        let annotations = Vec::from_iter(annotations);
        let annotation = |place: usize| annotations.get(place).copied().flatten();
        let walk = |(place, value)| self.expression(value, self.wanted_by(annotation(place)));
        let values = Vec::from_iter(values.enumerate().map(walk));
        for (place, variable) in variables.enumerate() {
            let value = values.get(place).copied().unwrap_or(Value::Unknown);
            self.declare(variable, annotation(place), value);
        }
    }

    fn branch(
        &mut self,
        binding: Option<&'a IfConditionBinding>,
        condition: &'a Expression,
        then: impl FnOnce(&mut Self),
    ) {
        let value = self.expression(condition, ANY);
        self.scoped(|walker| {
            binding
                .into_iter()
                .for_each(|it| walker.declare(it.name(), it.type_specifier(), value));
            then(walker);
        });
    }

    fn local_function(&mut self, variable: &'a TokenReference, body: &'a FunctionBody) {
        self.declare(variable, None, Value::Function(self.notes.functions.len()));
        self.function(body, None);
    }

    /// `hook` is how the server will call it.
    fn function(&mut self, body: &'a FunctionBody, hook: Option<&'static Signature>) -> FunctionId {
        let (id, outer) = (self.notes.functions.len(), (self.function, self.result));
        self.notes.functions.push(Function { parent: self.function, is_protected: false });
        let result = hook.map(|hook| Wanted { shape: &hook.result, ..ANY });
        (self.function, self.result) = (id, result.unwrap_or(self.wanted_by(body.return_type())));
        self.scoped(|walker| {
            let mut annotations = body.type_specifiers();
            for (place, parameter) in body.parameters().iter().enumerate() {
                let passed = hook.and_then(|hook| hook.parameters.get(place));
                let value = passed.map_or(Value::Parameter(id, place), |it| Value::Typed(&it.1));
                if let Parameter::Name(variable) = parameter {
                    walker.declare(variable, annotations.next().flatten(), value);
                }
            }
            walker.statements(body.block());
        });
        (self.function, self.result) = outer;
        id
    }
}
