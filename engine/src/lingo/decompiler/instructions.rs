//! Bytes to instructions. An opcode from 0x40 has an operand, of one byte, or two if 0x40 is added
//! again, or four if twice.

use super::Read;

pub const RETURN: u8 = 0x01;
pub const RETURN_FROM_METHOD: u8 = 0x02;
pub const ZERO: u8 = 0x03;
pub const ADD: u8 = 0x05;
pub const NEGATE: u8 = 0x09;
pub const LESS_OR_EQUAL: u8 = 0x0D;
pub const NOT_EQUAL: u8 = 0x0E;
pub const EQUAL: u8 = 0x0F;
pub const GREATER_OR_EQUAL: u8 = 0x11;
pub const NOT: u8 = 0x14;
pub const GET_CHUNK: u8 = 0x17;
pub const HILITE: u8 = 0x18;
pub const INTERSECTS: u8 = 0x19;
pub const WITHIN: u8 = 0x1A;
pub const GET_FIELD: u8 = 0x1B;
pub const TELL: u8 = 0x1C;
pub const END_TELL: u8 = 0x1D;
pub const LIST: u8 = 0x1E;
pub const PROPERTY_LIST: u8 = 0x1F;
pub const INTEGER: u8 = 0x41;
pub const COMMAND_ARGUMENTS: u8 = 0x42;
pub const ARGUMENTS: u8 = 0x43;
pub const CONSTANT: u8 = 0x44;
pub const SYMBOL: u8 = 0x45;
pub const VARIABLE_NAME: u8 = 0x46;
/// The five that get a variable: by name, a global, a property, a parameter and a local.
pub const GET_NAMED: u8 = 0x48;
pub const GET_GLOBAL: u8 = 0x49;
pub const GET_PARAMETER: u8 = 0x4B;
pub const GET_LOCAL: u8 = 0x4C;
/// The five that set one, in the same order.
pub const SET_NAMED: u8 = 0x4E;
pub const SET_LOCAL: u8 = 0x52;
pub const JUMP: u8 = 0x53;
pub const JUMP_BACK: u8 = 0x54;
pub const JUMP_UNLESS: u8 = 0x55;
pub const CALL_OWN: u8 = 0x56;
pub const CALL: u8 = 0x57;
pub const CALL_VARIABLE: u8 = 0x58;
pub const PUT: u8 = 0x59;
pub const PUT_CHUNK: u8 = 0x5A;
pub const DELETE_CHUNK: u8 = 0x5B;
pub const GET_NUMBERED: u8 = 0x5C;
pub const SET_NUMBERED: u8 = 0x5D;
pub const GET_THE: u8 = 0x5F;
pub const SET_THE: u8 = 0x60;
pub const GET_OF: u8 = 0x61;
pub const SET_OF: u8 = 0x62;
pub const CALL_IN_TELL: u8 = 0x63;
pub const PEEK: u8 = 0x64;
pub const POP: u8 = 0x65;
pub const THE_FUNCTION: u8 = 0x66;
pub const CALL_METHOD: u8 = 0x67;
pub const SHORT_INTEGER: u8 = 0x6E;
pub const LONG_INTEGER: u8 = 0x6F;
pub const FLOAT: u8 = 0x71;

#[derive(Debug, Clone, Copy, Default)]
pub struct Instruction {
    pub op: u8,
    /// A jump's is the position of an instruction, or one past the last.
    pub operand: usize,
    /// The operand, taken to have a sign.
    pub signed: i32,
    /// The last instruction that jumps back to this one.
    pub loop_end: Option<usize>,
    /// Whether a jump forward lands on it.
    pub is_target: bool,
}

impl Instruction {
    pub fn is_return(&self) -> bool {
        matches!(self.op, RETURN | RETURN_FROM_METHOD)
    }

    pub fn is_set(&self) -> bool {
        (SET_NAMED..=SET_LOCAL).contains(&self.op)
    }

    /// Whether it is the instruction that gets the variable which `set` sets.
    pub fn gets(&self, set: &Self) -> bool {
        set.is_set() && self.op + (SET_NAMED - GET_NAMED) == set.op && self.operand == set.operand
    }

    /// Whether it can be part of an expression.
    pub fn gives_a_value(&self) -> bool {
        !self.is_return()
            && !matches!(
                self.op,
                HILITE | TELL | END_TELL | COMMAND_ARGUMENTS | SET_NAMED..=JUMP_UNLESS | PUT..=DELETE_CHUNK
                    | SET_NUMBERED | SET_THE | SET_OF | PEEK | POP
            )
    }
}

pub fn decode(code: &[u8]) -> Read<Vec<Instruction>> {
    let (mut all, mut offsets, mut rest) = (Vec::new(), Vec::new(), code);
    while let [byte, after @ ..] = rest {
        offsets.push(code.len() - rest.len());
        let width = [0, 1, 2, 4][usize::from(byte >> 6)];
        let (bytes, next) = after
            .split_at_checked(width)
            .ok_or("its last instruction is cut short")?;
        let operand = bytes
            .iter()
            .fold(0u32, |number, byte| number << 8 | u32::from(*byte));
        let unused = 32 - 8 * width.max(1);
        all.push(Instruction {
            op: if width == 0 {
                *byte
            } else {
                0x40 | byte & 0x3F
            },
            operand: operand as usize,
            signed: (operand << unused) as i32 >> unused,
            ..Instruction::default()
        });
        rest = next;
    }
    offsets.push(code.len());
    for place in 0..all.len() {
        let Instruction { op, operand, .. } = all[place];
        let offset = match op {
            JUMP | JUMP_UNLESS => offsets[place].checked_add(operand),
            JUMP_BACK => offsets[place].checked_sub(operand),
            _ => continue,
        };
        let target = offset.and_then(|offset| offsets.binary_search(&offset).ok());
        let target = target
            .filter(|it| *it != place)
            .ok_or("a jump lands on no other instruction")?;
        all[place].operand = target;
        match all.get_mut(target) {
            Some(landing) if op == JUMP_BACK => landing.loop_end = Some(place),
            Some(landing) => landing.is_target = true,
            None => {}
        }
    }
    Ok(all)
}
