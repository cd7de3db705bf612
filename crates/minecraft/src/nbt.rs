//! A zero-copy reader of NBT (Named Binary Tag), the game's binary format.
//!
//! Most of a stored chunk consists of arrays that are either unused or can be read in place. A
//! [`Tag`] therefore borrows its bytes, and skipping an array takes constant time. The `fastnbt`
//! crate is not used here because it skips values by unlimited recursion, so a damaged file can
//! overflow the stack.
//!
//! Lists and compounds do not state their size, so making a `Tag` of one means walking through it,
//! and looking inside means walking through it again. A [`Reader`] does both in one pass.

/// The deepest nesting of lists and compounds, which is the game's own limit.
const MAX_DEPTH: usize = 512;
// Type bytes of the format. 0 ends a compound, 1 to 4 are integers, and 5 and 6 are floats.
pub(crate) const BYTE_ARRAY: u8 = 7;
pub(crate) const STRING: u8 = 8;
pub(crate) const LIST: u8 = 9;
pub(crate) const COMPOUND: u8 = 10;
pub(crate) const INT_ARRAY: u8 = 11;
pub(crate) const LONG_ARRAY: u8 = 12;

/// One NBT value, borrowed from the file's bytes. Arrays are big-endian.
#[derive(Clone, Copy, Default)]
pub(crate) enum Tag<'a> {
    /// A field that is missing. Floats are read as `Absent` too, since no caller needs them.
    #[default]
    Absent,
    Integer(i64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Ints(&'a [[u8; 4]]),
    Longs(&'a [[u8; 8]]),
    /// The type byte of the items, their number, and the bytes from the first item on.
    List(u8, usize, &'a [u8]),
    Compound(&'a [u8]),
}

/// The size in bytes of a type of number, or `None` for a type whose size varies.
fn width(kind: u8) -> Option<usize> {
    [0, 1, 2, 4, 8, 4, 8].get(usize::from(kind)).copied()
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    rest.split_off(..count)
}

fn text<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::from_be_bytes(*take(rest, 2)?.first_chunk()?);
    take(rest, length.into())
}

/// Reads the length of a list or an array. A negative length counts as 0, as it does for lists in
/// the game.
fn length(rest: &mut &[u8]) -> Option<usize> {
    Some(i32::from_be_bytes(*take(rest, 4)?.first_chunk()?).max(0) as usize)
}

fn array<'a>(rest: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let count = length(rest)?;
    take(rest, count.checked_mul(width)?)
}

/// Skips the items of a list or the fields of a compound, and checks that they are well formed.
fn skip(kind: u8, mut rest: &[u8], depth: usize) -> Option<&[u8]> {
    if depth >= MAX_DEPTH {
        return None;
    }
    if kind == LIST {
        let (kind, count) = (*rest.split_off_first()?, length(&mut rest)?);
        if let Some(width) = width(kind) {
            take(&mut rest, count.checked_mul(width)?)?;
        } else {
            for _ in 0..count {
                value(kind, &mut rest, depth + 1)?;
            }
        }
    } else {
        while let kind @ 1.. = *rest.split_off_first()? {
            text(&mut rest)?;
            value(kind, &mut rest, depth + 1)?;
        }
    }
    Some(rest)
}

/// Reads one value of type `kind` from the front of `rest`. Gives `None` if any part of it is damaged.
#[inline(always)]
fn value<'a>(kind: u8, rest: &mut &'a [u8], depth: usize) -> Option<Tag<'a>> {
    // Nearly every value in a palette is a string, so that is tested first.
    if kind == STRING {
        return text(rest).map(Tag::Text);
    }
    Some(match kind {
        1..=4 => {
            let bytes = take(rest, width(kind)?)?;
            let sign = i64::from(bytes[0] as i8) >> 8;
            Tag::Integer(bytes.iter().fold(sign, |sum, &byte| sum << 8 | i64::from(byte)))
        }
        5 | 6 => take(rest, width(kind)?).map(|_| Tag::Absent)?,
        BYTE_ARRAY => Tag::Bytes(array(rest, 1)?),
        LIST => {
            let mut items = std::mem::replace(rest, skip(kind, rest, depth)?);
            let (kind, count) = (*items.split_off_first()?, length(&mut items)?);
            Tag::List(kind, if kind == 0 { 0 } else { count }, items)
        }
        COMPOUND => Tag::Compound(std::mem::replace(rest, skip(kind, rest, depth)?)),
        INT_ARRAY => Tag::Ints(array(rest, 4)?.as_chunks().0),
        LONG_ARRAY => Tag::Longs(array(rest, 8)?.as_chunks().0),
        _ => return None,
    })
}

/// A position in NBT bytes, at the start of a value. Each method that takes `&mut self` moves past
/// that value, and gives `None` if any part of it is damaged or nested too deeply.
pub(crate) struct Reader<'a> {
    /// The value's type byte.
    kind: u8,
    /// How many lists and compounds are round the value.
    depth: usize,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// A reader at a file's root compound.
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(&[COMPOUND])?;
        text(&mut rest)?;
        Some(Self { kind: COMPOUND, depth: 0, rest })
    }

    /// Reads the value.
    #[inline(always)]
    pub fn tag(&mut self) -> Option<Tag<'a>> {
        value(self.kind, &mut self.rest, self.depth)
    }

    /// Skips the value, and gives its bytes.
    #[inline(always)]
    pub fn encoded(&mut self) -> Option<EncodedTag<'a>> {
        let start = self.rest;
        self.tag()?;
        Some(EncodedTag { kind: self.kind, bytes: &start[..start.len() - self.rest.len()] })
    }

    /// Calls `read` with the name of each field of a compound. `read` must move past the field's value.
    /// Any other type of value has no fields.
    #[inline(always)]
    pub fn each_field(
        &mut self,
        mut read: impl FnMut(&'a [u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.kind != COMPOUND {
            return self.tag().map(drop);
        }
        let mut field = Self { depth: self.depth + 1, ..*self };
        while let kind @ 1.. = *field.rest.split_off_first()? {
            field.kind = kind;
            read(text(&mut field.rest)?, &mut field)?;
        }
        self.rest = field.rest;
        Some(())
    }

    /// The number of items if the value is a list.
    #[inline(always)]
    pub fn list_length(&self) -> Option<usize> {
        let (&kind, mut rest) = self.rest.split_first().filter(|_| self.kind == LIST)?;
        length(&mut rest).map(|count| if kind == 0 { 0 } else { count })
    }

    /// Calls `read` for each item of a list. `read` must move past the item. Any other type of value
    /// has no items.
    #[inline(always)]
    pub fn each_item(&mut self, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let Some(count) = self.list_length() else { return self.tag().map(drop) };
        let mut item = Self { kind: self.rest[0], depth: self.depth + 1, rest: &self.rest[5..] };
        for _ in 0..count {
            read(&mut item)?;
        }
        self.rest = item.rest;
        Some(())
    }

    /// Reads the value of the field `name`. If `names` has that name, the value is stored at the same
    /// place in `found`.
    #[inline(always)]
    pub fn keep<const N: usize>(
        &mut self,
        name: &[u8],
        names: [&str; N],
        found: &mut [Tag<'a>; N],
    ) -> Option<()> {
        let tag = self.tag()?;
        if let Some(place) = names.iter().position(|wanted| wanted.as_bytes() == name) {
            found[place] = tag;
        }
        Some(())
    }

    /// Reads a compound, and gives the values of the fields in `names`, in that order.
    #[inline(always)]
    fn fields<const N: usize>(&mut self, names: [&str; N]) -> Option<[Tag<'a>; N]> {
        let mut found = [Tag::Absent; N];
        self.each_field(|name, field| field.keep(name, names, &mut found))?;
        Some(found)
    }
}

/// One NBT value as its bytes, which are known to be well formed.
#[derive(Clone, Copy)]
pub(crate) struct EncodedTag<'a> {
    kind: u8,
    pub bytes: &'a [u8],
}

impl<'a> EncodedTag<'a> {
    pub fn decode(self) -> Tag<'a> {
        if self.kind == COMPOUND {
            return Tag::Compound(self.bytes);
        }
        value(self.kind, &mut { self.bytes }, 0).unwrap_or_default()
    }
}

impl<'a> Tag<'a> {
    /// The named fields of a file's root compound. `None` if it is damaged or nested too deeply.
    pub fn root<const N: usize>(bytes: &'a [u8], names: [&str; N]) -> Option<[Self; N]> {
        Reader::root(bytes)?.fields(names)
    }

    /// Every field of a compound, with its name. Empty if this tag is not a compound.
    pub fn entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        self.encoded_fields().map(|(name, tag, _)| (name, tag))
    }

    /// As [`Self::entries`], each with all its bytes: its type, its name and its value.
    pub fn encoded_fields(self) -> impl Iterator<Item = (&'a [u8], Self, &'a [u8])> {
        let mut rest = if let Self::Compound(rest) = self { rest } else { &[] };
        std::iter::from_fn(move || {
            let start = rest;
            let kind = Some(*rest.split_off_first()?).filter(|&kind| kind != 0)?;
            let name = text(&mut rest)?;
            let tag = value(kind, &mut rest, 1)?;
            Some((name, tag, &start[..start.len() - rest.len()]))
        })
        .fuse()
    }

    /// The number of items of a list, and a reader at the first. There are none if this tag is not a list.
    fn first_item(self) -> (usize, Reader<'a>) {
        let (kind, count, rest) = match self {
            Self::List(kind, count, rest) => (kind, count, rest),
            _ => (0, 0, &[][..]),
        };
        (count, Reader { kind, depth: 0, rest })
    }

    /// The items of a list, as their bytes. Empty if this tag is not a list.
    pub fn encoded_items(self) -> impl Iterator<Item = EncodedTag<'a>> {
        let (count, mut item) = self.first_item();
        (0..count).map_while(move |_| item.encoded())
    }

    /// The named fields of a compound, found in one pass. Missing ones are [`Tag::Absent`].
    #[inline(always)]
    pub fn fields<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let Self::Compound(rest) = self else { return [Self::Absent; N] };
        Reader { kind: COMPOUND, depth: 0, rest }.fields(names).unwrap_or([Self::Absent; N])
    }

    pub fn field(self, name: &str) -> Self {
        self.fields([name])[0]
    }

    /// Whether this tag is a compound with anything in it.
    pub fn has_fields(self) -> bool {
        matches!(self, Self::Compound([kind, ..]) if *kind != 0)
    }

    /// The items of a list. Empty if this tag is not a list.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> {
        self.items_with([]).map(|(item, [])| item)
    }

    /// The items of a list, each with its named fields, which are found in the same pass.
    #[inline(always)]
    pub fn items_with<const N: usize>(
        self,
        names: [&str; N],
    ) -> impl ExactSizeIterator<Item = (Self, [Self; N])> {
        let (count, mut item) = self.first_item();
        (0..count).map(move |_| match item.kind {
            COMPOUND => {
                (Self::Compound(item.rest), item.fields(names).unwrap_or([Self::Absent; N]))
            }
            _ => (item.tag().unwrap_or_default(), [Self::Absent; N]),
        })
    }

    /// This tag, or `other` if this one is absent.
    pub fn or(self, other: Self) -> Self {
        if let Self::Absent = self { other } else { self }
    }

    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }

    /// The contents of an array of bytes. Empty if this tag is not one.
    pub fn bytes(self) -> &'a [u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub fn text(self) -> Option<&'a [u8]> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// The fields of a compound, indexed in one pass. [`Tag::field`] walks the whole compound on every
/// call, which is slow if that holds long lists.
pub(crate) struct Fields<'a>(Vec<(&'a [u8], Tag<'a>)>);

impl<'a> Fields<'a> {
    /// The most fields that are kept. Any more are checked for damage, and then ignored.
    const MAX_KEPT: usize = 4096;

    /// The fields of a file's root compound. `None` if it is damaged or nested too deeply.
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        let mut fields = Vec::new();
        Reader::root(bytes)?.each_field(|name, field| {
            let tag = field.tag()?;
            if fields.len() < Self::MAX_KEPT {
                fields.push((name, tag));
            }
            Some(())
        })?;
        Some(Self(fields))
    }

    /// The fields of a compound. There are none if `compound` is another type of tag.
    pub fn new(compound: Tag<'a>) -> Self {
        Self(compound.entries().take(Self::MAX_KEPT).collect())
    }

    /// The last field with this name, or [`Tag::Absent`].
    pub fn get(&self, name: &str) -> Tag<'a> {
        self.0.iter().rfind(|field| field.0 == name.as_bytes()).map_or(Tag::Absent, |field| field.1)
    }
}

/// A name without the prefix `minecraft:`. Other namespaces are kept.
pub(crate) fn strip_vanilla_namespace(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"minecraft:").unwrap_or(name)
}
