//! The plain data in a Python pickle, where pandas keeps names and texts. Nothing in it is ever run.
//!
//! Values refer to each other by number, so one that is used many times, or holds itself, costs nothing more.

use std::collections::HashMap;

/// The most bytes of memory for one byte of a pickle.
pub(super) const EXPANSION: u64 = 48;

enum Node {
    None,
    Number(f64),
    Text(String),
    /// A list or a tuple; a dictionary's keys and values in turn; or a call's function, arguments and state.
    Items(Vec<usize>),
}

pub(super) struct Pickle {
    nodes: Vec<Node>,
    root: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pickle: &'a Pickle,
    node: &'a Node,
}

impl<'a> Value<'a> {
    pub(super) fn is_none(self) -> bool {
        matches!(self.node, Node::None)
    }

    pub(super) fn items(self) -> impl DoubleEndedIterator<Item = Self> {
        let items = if let Node::Items(items) = self.node { &items[..] } else { &[] };
        items.iter().map(move |&item| Self { node: &self.pickle.nodes[item], ..self })
    }

    /// The value of a dictionary at the key that reads as `key`.
    pub(super) fn get(self, key: &str) -> Option<Self> {
        let mut pairs = self.items().step_by(2).zip(self.items().skip(1).step_by(2));
        pairs.find(|(own, _)| own.text().is_some_and(|own| own == key)).map(|(_, value)| value)
    }

    /// A text or a number. `None` and NaN are empty.
    pub(super) fn text(self) -> Option<String> {
        match self.node {
            Node::Text(text) => Some(text.clone()),
            Node::Number(number) if !number.is_nan() => Some(number.to_string()),
            Node::Number(_) | Node::None => Some(String::new()),
            Node::Items(_) => None,
        }
    }
}

impl Pickle {
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut machine = Machine { bytes, ..Machine::default() };
        loop {
            match machine.take(1)?[0] {
                b'.' => return Some(Self { root: machine.stack.pop()?, nodes: machine.nodes }),
                opcode => machine.step(opcode)?,
            }
        }
    }

    pub(super) fn root(&self) -> Value<'_> {
        Value { pickle: self, node: &self.nodes[self.root] }
    }
}

/// The opcodes are those of Python's `pickletools`.
#[derive(Default)]
struct Machine<'a> {
    bytes: &'a [u8],
    nodes: Vec<Node>,
    stack: Vec<usize>,
    marks: Vec<usize>,
    memo: HashMap<usize, usize>,
}

impl<'a> Machine<'a> {
    fn step(&mut self, opcode: u8) -> Option<()> {
        // The bytes of a length, a number or a place in the memo that follow the opcode.
        let size = match opcode {
            b'K' | b'q' | b'h' | b'U' | b'C' | 0x80 | 0x8a | 0x8c => 1,
            b'M' => 2,
            b'J' | b'r' | b'j' | b'T' | b'X' | b'B' => 4,
            b'G' | 0x8d | 0x8e | 0x95 | 0x96 => 8,
            _ => 0,
        };
        let argument = self.take(size)?.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let node = match opcode {
            0x80 | 0x95 => return Some(()),
            b'(' => {
                self.marks.push(self.stack.len());
                return Some(());
            }
            b'p' | b'q' | b'r' | 0x94 => {
                let key = if opcode == 0x94 { self.memo.len() } else { self.key(size, argument)? };
                self.memo.insert(key, *self.stack.last()?);
                return Some(());
            }
            b'g' | b'h' | b'j' => {
                let key = self.key(size, argument)?;
                self.stack.push(*self.memo.get(&key)?);
                return Some(());
            }
            b'a' | b'b' => return self.extend(self.stack.len().checked_sub(1)?),
            b's' => return self.extend(self.stack.len().checked_sub(2)?),
            b'e' | b'u' => return self.marks.pop().and_then(|mark| self.extend(mark)),

            b'N' => Node::None,
            0x88 | 0x89 => Node::Number((opcode == 0x88).into()),
            b'I' | b'L' | b'F' => {
                Node::Number(str::from_utf8(self.line()?).ok()?.trim_end_matches('L').parse().ok()?)
            }
            b'K' | b'M' | b'J' => Node::Number((argument as i32).into()),
            b'G' => Node::Number(f64::from_bits(argument.swap_bytes())),
            0x8a => {
                let (top, rest) = self.take(argument as usize)?.split_last()?;
                Node::Number(
                    rest.iter().rfold((*top as i8).into(), |sum, &byte| sum * 256.0 + f64::from(byte)),
                )
            }
            b'V' => Node::Text(unescaped(self.line()?)?),
            b'S' => Node::Text(String::from_utf8_lossy(self.line()?).trim_matches(['\'', '"']).to_owned()),
            b'U' | b'T' | b'C' | b'B' | b'X' | 0x8c | 0x8d | 0x8e | 0x96 => {
                Node::Text(String::from_utf8_lossy(self.take(argument.try_into().ok()?)?).into_owned())
            }
            // A global is a class, or a mark for a missing value such as `pandas.NA`.
            b'c' => self.line().and(self.line()).map(|_| Node::None)?,
            0x93 => self.pop(2).map(|_| Node::None)?,

            b']' | b')' | b'}' => Node::Items(Vec::new()),
            b'l' | b't' | b'd' => {
                let count = self.stack.len().checked_sub(self.marks.pop()?)?;
                Node::Items(self.pop(count)?)
            }
            0x85..=0x87 => Node::Items(self.pop(usize::from(opcode - 0x84))?),
            b'R' | 0x81 => Node::Items(self.pop(2)?),
            _ => return None,
        };
        self.stack.push(self.nodes.len());
        self.nodes.push(node);
        Some(())
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..count)
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        self.take(memchr::memchr(b'\n', self.bytes)? + 1)?.strip_suffix(b"\n")
    }

    fn key(&mut self, size: usize, argument: u64) -> Option<usize> {
        if size > 0 { Some(argument as usize) } else { str::from_utf8(self.line()?).ok()?.parse().ok() }
    }

    fn pop(&mut self, count: usize) -> Option<Vec<usize>> {
        Some(self.stack.drain(self.stack.len().checked_sub(count)?..).collect())
    }

    /// Moves the stack from `start` on into the value below.
    fn extend(&mut self, start: usize) -> Option<()> {
        let Node::Items(items) = &mut self.nodes[*self.stack.get(start.checked_sub(1)?)?] else {
            return None;
        };
        items.extend(self.stack.drain(start..));
        Some(())
    }
}

/// Python's `raw-unicode-escape`: Latin-1, with `\uXXXX` and `\UXXXXXXXX` for the rest.
fn unescaped(mut bytes: &[u8]) -> Option<String> {
    let mut text = String::new();
    while let Some(&byte) = bytes.split_off_first() {
        let digits = match (byte, bytes.first()) {
            (b'\\', Some(b'u')) => 4,
            (b'\\', Some(b'U')) => 8,
            _ => {
                text.push(byte.into());
                continue;
            }
        };
        let code = str::from_utf8(&bytes.split_off(..=digits)?[1..]).ok()?;
        text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
    }
    Some(text)
}
