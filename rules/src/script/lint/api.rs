//! The script API as `tessera.luau` declares it: which functions exist, and which text is a key.

use std::{collections::BTreeMap, sync::LazyLock};

use full_moon::ast::{
    Stmt,
    luau::{TypeFieldKey, TypeInfo},
};

use super::{keys::Key, syntax};

pub static API: LazyLock<Api> = LazyLock::new(Api::read);

pub struct Api {
    pub game: Record,
    pub entity: Record,
    /// Every type that the file declares.
    pub types: BTreeMap<String, Type>,
}

/// Only as much of a type as the lint uses. Whether it may be nil is left out.
pub enum Type {
    Other,
    /// Any text.
    Text,
    Key(Key),
    Entity,
    List(Box<Type>),
    Record(Record),
    /// Keys, and values.
    Map(Box<(Type, Type)>),
    Function(Signature),
    Union(Vec<Type>),
}

pub type Record = BTreeMap<String, Type>;

pub struct Signature {
    /// Each with its name.
    pub parameters: Vec<(String, Type)>,
    pub result: Box<Type>,
}

impl Type {
    /// The members of a union, or else itself.
    pub fn options(&self) -> &[Self] {
        if let Self::Union(options) = self { options } else { std::slice::from_ref(self) }
    }
}

impl Api {
    fn read() -> Self {
        let ast = syntax::parse(crate::SCRIPT_TYPES).expect("a test has read it");
        let declarations = ast.nodes().stmts().filter_map(|statement| match statement {
            Stmt::TypeDeclaration(it) => Some(&**it),
            Stmt::ExportedTypeDeclaration(it) => Some(it.type_declaration()),
            _ => None,
        });
        let named = declarations.map(|it| (syntax::name(it.type_name()), it.type_definition()));
        let declared = Declared(named.collect());
        let record = |name| declared.fields(declared.0[name]);
        let types = declared.0.keys().map(|&name| (name.into(), declared.named(name)));
        Self { game: record("Game"), entity: record("Entity"), types: types.collect() }
    }
}

struct Declared<'a>(BTreeMap<&'a str, &'a TypeInfo>);

impl Declared<'_> {
    fn named(&self, name: &str) -> Type {
        match (name, Key::of_type(name)) {
            (_, Some(key)) => Type::Key(key),
            ("string", _) => Type::Text,
            // It is the only type that refers to itself.
            ("Entity", _) => Type::Entity,
            _ => self.0.get(name).map_or(Type::Other, |info| self.read(info)),
        }
    }

    fn fields(&self, info: &TypeInfo) -> Record {
        if let Type::Record(fields) = self.read(info) { fields } else { Record::new() }
    }

    fn read(&self, info: &TypeInfo) -> Type {
        match info {
            TypeInfo::Basic(name) => self.named(syntax::name(name)),
            TypeInfo::Optional { base: inner, .. }
            | TypeInfo::Variadic { type_info: inner, .. } => self.read(inner),
            TypeInfo::Tuple { types, .. } => {
                types.iter().next().map_or(Type::Other, |first| self.read(first))
            }
            TypeInfo::Array { type_info, .. } => Type::List(self.read(type_info).into()),
            TypeInfo::Union(union) => {
                let mut options = Vec::new();
                for option in union.types() {
                    match self.read(option) {
                        Type::Union(inner) => options.extend(inner),
                        option => options.push(option),
                    }
                }
                Type::Union(options)
            }
            TypeInfo::Intersection(parts) => {
                Type::Record(parts.types().iter().flat_map(|part| self.fields(part)).collect())
            }
            TypeInfo::Table { fields, .. } => {
                let mut record = Record::new();
                for field in fields {
                    let value = self.read(field.value());
                    match field.key() {
                        TypeFieldKey::Name(name) => record.insert(syntax::name(name).into(), value),
                        TypeFieldKey::IndexSignature { inner, .. } => {
                            return Type::Map((self.read(inner), value).into());
                        }
                        _ => None,
                    };
                }
                Type::Record(record)
            }
            TypeInfo::Callback { arguments, return_type, .. } => {
                let parameters = arguments.iter().map(|it| {
                    let name = it.name().map_or("", |(name, _)| syntax::name(name));
                    (name.into(), self.read(it.type_info()))
                });
                let result = self.read(return_type).into();
                Type::Function(Signature { parameters: parameters.collect(), result })
            }
            _ => Type::Other,
        }
    }
}
