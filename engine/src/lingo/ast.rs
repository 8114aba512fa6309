//! A compiled script. Runs of operators and of `else if` are flat, so that a tree is never deeper
//! than the parser's limit on nesting.

use std::rc::Rc;

use super::{Name, SyntaxError, Value};

/// A script member, or one factory in it.
#[derive(Debug, Default)]
pub struct Script {
    /// What errors and objects call it.
    pub name: String,
    pub source: Rc<str>,
    pub globals: Vec<Name>,
    pub properties: Vec<Name>,
    pub handlers: Vec<Rc<Handler>>,
    /// The statements outside any handler, as Director 3 scripts and primary handlers have.
    pub loose: Option<Rc<Handler>>,
    pub factories: Vec<Rc<Script>>,
    pub is_factory: bool,
    /// What could not be read. A handler with a mistake fails when it is called.
    pub mistakes: Vec<SyntaxError>,
}

impl Script {
    pub fn handler(&self, name: &Name) -> Option<&Rc<Handler>> {
        self.handlers.iter().find(|handler| handler.name == *name)
    }
}

#[derive(Debug)]
pub struct Handler {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub globals: Vec<Name>,
    pub body: Block,
}

impl Handler {
    /// What errors call the statements outside any handler.
    pub const LOOSE: &str = "the lines outside any handler";
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub line: u32,
    pub offset: usize,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Call(Name, Vec<Expr>),
    Print(Vec<Expr>),
    Put(Expr, Placement, Expr),
    Delete(Expr),
    If(Vec<(Expr, Block)>, Block),
    Case(Expr, Vec<(Vec<Expr>, Block)>, Block),
    While(Expr, Block),
    /// The variable, its first and last values, and its step.
    Count(Name, Box<[Expr; 2]>, i32, Block),
    Each(Name, Expr, Block),
    Tell(Expr, Block),
    Return(Option<Expr>),
    ExitRepeat,
    NextRepeat,
    /// Stands for what could not be read.
    Fail(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Into,
    Before,
    After,
}

#[derive(Debug)]
pub enum Expr {
    Constant(Value),
    Variable(Name),
    List(Vec<Expr>),
    Properties(Vec<(Expr, Expr)>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators that apply from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Call(Name, Vec<Expr>),
    /// `the frame`
    The(Name),
    /// `the locH of sprite 1`, or `sprite(1).locH`
    Of(Name, Box<Expr>),
    /// `list[1]`
    Index(Box<[Expr; 2]>),
    /// `field "name"`: its text as a value, and the member when a property is taken of it.
    Field(Box<Expr>),
    Chunk(Box<Chunk>),
    /// `the number of words in text`
    ChunkCount(ChunkKind, Box<Expr>),
}

#[derive(Debug)]
pub struct Chunk {
    pub kind: ChunkKind,
    /// `None` for `the last word of …`.
    pub first: Option<Expr>,
    pub last: Option<Expr>,
    pub of: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChunkKind {
    Char,
    Word,
    Item,
    Line,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Contains,
    Starts,
    Join,
    JoinWithSpace,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Operator {
    /// Each with how it is written, and how tightly it binds. The order is that of the variants.
    const ALL: [(Self, &str, u8); 17] = [
        (Self::Or, "or", 0),
        (Self::And, "and", 0),
        (Self::Equal, "=", 1),
        (Self::NotEqual, "<>", 1),
        (Self::Less, "<", 1),
        (Self::LessOrEqual, "<=", 1),
        (Self::Greater, ">", 1),
        (Self::GreaterOrEqual, ">=", 1),
        (Self::Contains, "contains", 1),
        (Self::Starts, "starts", 1),
        (Self::Join, "&", 2),
        (Self::JoinWithSpace, "&&", 2),
        (Self::Add, "+", 3),
        (Self::Subtract, "-", 3),
        (Self::Multiply, "*", 4),
        (Self::Divide, "/", 4),
        (Self::Modulo, "mod", 4),
    ];

    /// The operator that is written so, and how tightly it binds.
    pub fn named(key: &str) -> Option<(Self, u8)> {
        let (operator, _, strength) = Self::ALL.iter().find(|it| it.1 == key)?;
        Some((*operator, *strength))
    }

    pub fn spelling(self) -> (&'static str, u8) {
        let (_, mark, strength) = Self::ALL[self as usize];
        (mark, strength)
    }
}
