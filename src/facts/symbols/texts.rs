//! The text behind name keys and signatures.

use std::collections::hash_map::Entry;
use std::mem::replace;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::jvm::symbol::{MemberName, NameKey, Signature};

/// A range of a [`TextBuffer`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TextRange {
    start: u32,
    length: u32,
}

/// The name and the descriptor of a member.
pub type MemberText = [TextRange; 2];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextBuffer(#[serde(with = "serde_bytes")] Vec<u8>);

impl TextBuffer {
    #[inline]
    pub(super) fn append_text(&mut self, text: &[u8]) -> TextRange {
        let range = TextRange::new(self.0.len(), text.len());
        self.0.extend_from_slice(text);
        range
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn get_text(&self, range: TextRange) -> &[u8] {
        &self.0[range.start as usize..][..range.length as usize]
    }
}

impl TextRange {
    #[inline]
    pub(super) fn new(start: usize, length: usize) -> Self {
        Self { start: start as u32, length: length as u32 }
    }

    pub(super) fn get_end(self) -> u32 {
        self.start + self.length
    }
}

/// The texts of one batch of classes, which are not yet in a [`TextPool`].
#[derive(Debug, Default)]
pub(super) struct PendingTexts {
    /// The sources of the texts, with the end of the items of each in `names` and `members`.
    buffers: Vec<(Arc<TextBuffer>, usize, usize)>,
    pub names: Vec<(NameKey, TextRange)>,
    pub members: Vec<(Signature, MemberText)>,
}

impl PendingTexts {
    pub fn with_capacity(reference_count: usize) -> Self {
        let (names, members) =
            (Vec::with_capacity(reference_count / 4), Vec::with_capacity(reference_count / 2));
        Self { buffers: Vec::new(), names, members }
    }

    /// The ranges that were added since the previous call refer to `buffer`.
    pub fn finish_class(&mut self, buffer: &Arc<TextBuffer>) {
        self.buffers.push((buffer.clone(), self.names.len(), self.members.len()));
    }
}

/// A buffer that doubled would leave half of its final size behind in the allocator, and so would one hash table.
const CHUNK_SIZE: usize = 1 << 17;
const SHARD_COUNT: usize = 16;

/// The deduplicated texts of many classes.
#[derive(Debug, Default)]
pub struct TextPool {
    /// A name is a two-byte length and its bytes. A member is the key of its descriptor, and then its name.
    chunks: Vec<Vec<u8>>,
    /// The chunk index times [`CHUNK_SIZE`] plus the offset of each text, as a 40-bit little-endian integer.
    positions: [HashMap<NameKey, [u8; 5]>; SHARD_COUNT],
}

impl TextPool {
    pub(super) fn add_texts(&mut self, texts: &PendingTexts) {
        let (mut name_start, mut member_start) = (0, 0);
        for (buffer, name_end, member_end) in &texts.buffers {
            for &(key, range) in &texts.names[replace(&mut name_start, *name_end)..*name_end] {
                self.add_record(key, buffer.get_text(range), || None);
            }
            for &(signature, member) in &texts.members[replace(&mut member_start, *member_end)..*member_end] {
                let [name, descriptor] = member.map(|range| buffer.get_text(range));
                let mut descriptor_key = None;
                let compute_prefix = || Some(*descriptor_key.insert(NameKey::from_name(descriptor)));
                self.add_record(signature.to_name_key(), name, compute_prefix);
                if let Some(key) = descriptor_key {
                    self.add_record(key, descriptor, || None);
                }
            }
        }
    }

    /// Calls `compute_prefix` only if `key` is new.
    #[inline]
    fn add_record(&mut self, key: NameKey, name: &[u8], compute_prefix: impl FnOnce() -> Option<NameKey>) {
        let Entry::Vacant(position) = self.positions[select_shard(key)].entry(key) else { return };
        let prefix = compute_prefix();
        let length = size_of::<NameKey>() + size_of::<u16>() + name.len();
        if self.chunks.last().is_none_or(|chunk| chunk.len() + length > CHUNK_SIZE) {
            // The first chunk grows on demand, since most pools are small.
            self.chunks.push(Vec::with_capacity(if self.chunks.is_empty() { 0 } else { CHUNK_SIZE }));
        }
        let chunk_index = self.chunks.len() - 1;
        let chunk = &mut self.chunks[chunk_index];
        let [bytes @ .., _, _, _] = ((chunk_index * CHUNK_SIZE + chunk.len()) as u64).to_le_bytes();
        position.insert(bytes);
        if let Some(prefix) = prefix {
            chunk.extend_from_slice(&prefix.to_bytes());
        }
        chunk.extend_from_slice(&(name.len() as u16).to_le_bytes());
        chunk.extend_from_slice(name);
    }

    fn find_record(&self, key: NameKey) -> Option<&[u8]> {
        let &[a, b, c, d, e] = self.positions[select_shard(key)].get(&key)?;
        let position = u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]) as usize;
        Some(&self.chunks[position / CHUNK_SIZE][position % CHUNK_SIZE..])
    }

    pub fn find_name(&self, key: NameKey) -> Option<&[u8]> {
        read_name(self.find_record(key)?)
    }

    pub fn find_member_name(&self, signature: Signature) -> Option<MemberName<'_>> {
        let (descriptor_key, name) = self.find_record(signature.to_name_key())?.split_first_chunk()?;
        Some(MemberName {
            name: read_name(name)?,
            descriptor: self.find_name(NameKey::from_bytes(*descriptor_key))?,
        })
    }
}

#[inline]
fn select_shard(key: NameKey) -> usize {
    usize::from(key.to_bytes()[7]) % SHARD_COUNT
}

fn read_name(record: &[u8]) -> Option<&[u8]> {
    let (length, text) = record.split_first_chunk()?;
    text.get(..u16::from_le_bytes(*length).into())
}
