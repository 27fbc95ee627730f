//! Selects the references that can be a JDK API finding on one release. In a typical class it selects none.

use std::hint::select_unpredictable;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::table::{INDEX, TABLE_RELEASES, parse_rows};
use crate::classfile::JavaRelease;
use crate::jvm::symbol::{MemberName, NameKey, Signature, get_package_name};

/// No name or descriptor in the table is longer, so a longer one is rejected before it is hashed.
const MAX_NAME_LENGTH: usize = 1024;
/// Only the package `jdk` has a shorter name. It has one annotation type, on Java 8.
const PREFIX_LENGTH: usize = 6;

pub struct ReferenceFilter {
    /// The first [`PREFIX_LENGTH`] bytes of every package of any release.
    package_prefixes: BloomFilter,
    /// The packages that the release lacks or does not export, and the classes that it lacks or deprecates.
    names: HashSet<NameKey>,
    member_fingerprints: BloomFilter,
    /// The members that some class lacks, deprecates or does not support in the release.
    members: HashSet<Signature>,
}

impl ReferenceFilter {
    /// The filter for the table's newest release that is at most `target`. `None` if `target` precedes the table.
    pub fn find_for_target(target: JavaRelease) -> Option<&'static Self> {
        static FILTERS: [OnceLock<ReferenceFilter>; 64] = [const { OnceLock::new() }; _];
        let release = TABLE_RELEASES.find_newest_up_to(target)?;
        Some(FILTERS[usize::from(release.0)].get_or_init(|| Self::from_release(release)))
    }

    fn from_release(release: JavaRelease) -> Self {
        let (mut package_prefixes, mut member_fingerprints) = (Vec::new(), Vec::new());
        let (mut names, mut members) = (HashSet::default(), HashSet::default());
        for (name, package) in &INDEX.packages {
            if name.len() >= PREFIX_LENGTH {
                package_prefixes.push(compute_prefix_fingerprint(name));
            }
            if !package.find_in_release(release).is_some_and(|package| package.is_exported) {
                names.insert(NameKey::from_name(name));
            }
        }
        for (_, fields) in parse_rows(INDEX.watch_rows, "").filter(|(releases, _)| releases.contains(release))
        {
            if let Some((name, descriptor)) = fields.split_once(' ') {
                let member = MemberName { name: name.as_bytes(), descriptor: descriptor.as_bytes() };
                member_fingerprints.push(compute_member_fingerprint(member));
                members.insert(member.compute_signature());
            } else {
                names.insert(NameKey::from_name(fields.as_bytes()));
            }
        }
        let [package_prefixes, member_fingerprints] =
            [package_prefixes, member_fingerprints].map(BloomFilter::new);
        Self { package_prefixes, names, member_fingerprints, members }
    }

    /// False only if no release has the package of `class_name`.
    #[inline]
    pub fn may_be_jdk_class(&self, class_name: &[u8]) -> bool {
        self.package_prefixes.may_contain(compute_prefix_fingerprint(class_name))
            && class_name.len() <= MAX_NAME_LENGTH
    }

    #[inline]
    pub fn is_class_selected(&self, class_name: &[u8]) -> bool {
        self.may_be_jdk_class(class_name)
            && [class_name, get_package_name(class_name)]
                .iter()
                .any(|name| self.names.contains(&NameKey::from_name(name)))
    }

    /// `class_name` is the class that the reference names. Only a constructor depends on it.
    #[inline]
    pub fn is_member_selected(&self, class_name: &[u8], member: MemberName<'_>) -> bool {
        let member = MemberName {
            name: select_unpredictable(member.is_constructor(), class_name, member.name),
            ..member
        };
        self.member_fingerprints.may_contain(compute_member_fingerprint(member))
            && member.name.len().max(member.descriptor.len()) <= MAX_NAME_LENGTH
            && self.is_signature_selected(member.compute_signature())
    }

    /// As [`Self::is_member_selected`], for any member but a constructor.
    #[inline]
    pub fn is_signature_selected(&self, signature: Signature) -> bool {
        self.members.contains(&signature)
    }
}

#[inline]
fn compute_prefix_fingerprint(name: &[u8]) -> u64 {
    let &[a, b, c, d, e, f] = name.first_chunk().unwrap_or(&[0; PREFIX_LENGTH]);
    u64::from_le_bytes([a, b, c, d, e, f, 0, 0])
}

/// Samples the lengths and five bytes, which is cheaper than hashing both strings.
#[inline]
fn compute_member_fingerprint(MemberName { name, descriptor }: MemberName<'_>) -> u64 {
    let get_byte = |text: &[u8], index: usize| text.get(index).copied().unwrap_or(0);
    let get_from_end = |text: &[u8], distance: usize| get_byte(text, text.len().wrapping_sub(distance));
    u64::from_le_bytes([
        name.len() as u8,
        get_byte(name, 0),
        get_byte(name, name.len() / 2),
        get_from_end(name, 1),
        descriptor.len() as u8,
        get_from_end(descriptor, 1),
        get_from_end(descriptor, 2),
        0,
    ])
}

/// A sparser filter has fewer false positives, and more cache misses.
const BLOOM_BITS_PER_ITEM: usize = 32;

/// A Bloom filter with one hash function. The number of words is a power of two.
struct BloomFilter(Box<[u64]>);

impl BloomFilter {
    fn new(mut fingerprints: Vec<u64>) -> Self {
        fingerprints.sort_unstable();
        fingerprints.dedup();
        let mut filter =
            Self(vec![0; (fingerprints.len() * BLOOM_BITS_PER_ITEM / 64).next_power_of_two()].into());
        for fingerprint in fingerprints {
            let (word_index, mask) = filter.locate_bit(fingerprint);
            filter.0[word_index] |= mask;
        }
        filter
    }

    #[inline]
    fn locate_bit(&self, fingerprint: u64) -> (usize, u64) {
        let (low, high) = fingerprint.carrying_mul(0x9E37_79B9_7F4A_7C15, 0);
        let hash = low ^ high;
        ((hash >> 32) as usize & (self.0.len() - 1), 1 << (hash >> 58))
    }

    #[inline]
    fn may_contain(&self, fingerprint: u64) -> bool {
        let (word_index, mask) = self.locate_bit(fingerprint);
        self.0[word_index] & mask != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_is_within_the_length_limits() {
        assert!(INDEX.packages.keys().all(|name| name.len() >= PREFIX_LENGTH || name == b"jdk"));
        assert!(INDEX.watch_rows.lines().all(|row| row.len() <= MAX_NAME_LENGTH));
    }
}
