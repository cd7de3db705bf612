//! Writes NBT, the game's binary format. Unlike a serialiser, it can copy fields that
//! [`nbt`](crate::nbt) has read byte for byte, whatever they hold.

use glam::IVec3;

use crate::nbt::{BYTE_ARRAY, COMPOUND, INT_ARRAY, LIST, LONG_ARRAY, STRING};

const END: u8 = 0;
const SHORT: u8 = 2;
const INT: u8 = 3;
const LONG: u8 = 4;

/// The encoded fields of a compound, without its end. Each method appends a field.
#[derive(Clone, Default)]
pub(crate) struct Compound(pub Vec<u8>);

impl Compound {
    /// The bytes of a file whose root compound has this name and these fields.
    pub fn into_file(self, name: &str) -> Vec<u8> {
        let mut file = Self::default();
        file.compound(name, &self);
        file.0
    }

    /// Appends a string's length and bytes, as Java writes them. It is cut to the 65,535 bytes that fit.
    fn string(&mut self, text: &str) {
        let mut bytes = cesu8::to_java_cesu8(text);
        if bytes.len() > u16::MAX.into() {
            // A character takes at most twice as many bytes as in UTF-8.
            bytes = cesu8::to_java_cesu8(&text[..text.floor_char_boundary(i16::MAX as usize)]);
        }
        self.0.extend((bytes.len() as u16).to_be_bytes());
        self.0.extend_from_slice(&bytes);
    }

    fn field(&mut self, kind: u8, name: &str, value: impl IntoIterator<Item = u8>) -> &mut Self {
        self.0.push(kind);
        self.string(name);
        self.0.extend(value);
        self
    }

    pub fn short(&mut self, name: &str, value: u16) -> &mut Self {
        self.field(SHORT, name, value.to_be_bytes())
    }

    pub fn int(&mut self, name: &str, value: i32) -> &mut Self {
        self.field(INT, name, value.to_be_bytes())
    }

    pub fn long(&mut self, name: &str, value: i64) -> &mut Self {
        self.field(LONG, name, value.to_be_bytes())
    }

    pub fn text(&mut self, name: &str, text: &str) -> &mut Self {
        self.field(STRING, name, []).string(text);
        self
    }

    /// Appends the three fields `x`, `y` and `z`.
    pub fn xyz(&mut self, point: IVec3) -> &mut Self {
        self.int("x", point.x).int("y", point.y).int("z", point.z)
    }

    pub fn bytes(&mut self, name: &str, bytes: &[u8]) -> &mut Self {
        self.field(BYTE_ARRAY, name, (bytes.len() as i32).to_be_bytes()).raw(bytes)
    }

    pub fn ints(&mut self, name: &str, ints: &[i32]) -> &mut Self {
        self.field(INT_ARRAY, name, (ints.len() as i32).to_be_bytes());
        self.0.extend(ints.iter().flat_map(|int| int.to_be_bytes()));
        self
    }

    pub fn longs(&mut self, name: &str, longs: &[u64]) -> &mut Self {
        self.field(LONG_ARRAY, name, (longs.len() as i32).to_be_bytes());
        self.0.extend(longs.iter().flat_map(|long| long.to_be_bytes()));
        self
    }

    pub fn compound(&mut self, name: &str, fields: &Self) -> &mut Self {
        self.field(COMPOUND, name, []).raw(&fields.0).raw(&[END])
    }

    pub fn list(&mut self, name: &str, items: &[Self]) -> &mut Self {
        self.field(LIST, name, [COMPOUND]).raw(&(items.len() as i32).to_be_bytes());
        for item in items {
            self.raw(&item.0).raw(&[END]);
        }
        self
    }

    /// Appends bytes that are encoded already.
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// Makes a compound by filling in an empty one.
    pub fn with(fill: impl FnOnce(&mut Self) -> &mut Self) -> Self {
        let mut compound = Self::default();
        fill(&mut compound);
        compound
    }
}
