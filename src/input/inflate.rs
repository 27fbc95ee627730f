//! DEFLATE decompression. `sirocco` is a recent crate, so only this file imports it, and the tests compare it
//! with `flate2`.

use std::io::{BufRead, Read};

use sirocco::Format;
use sirocco::inflate::{Decoder, Error, Reader};

use super::error::ReadError;

/// The decoder slows down once the longest match would not fit in its buffer.
pub const OUTPUT_PADDING: usize = 320;

/// A reusable decoder, because initializing its tables is expensive.
pub struct Inflater(Box<Decoder>);

impl Default for Inflater {
    fn default() -> Self {
        Self(Box::new(Decoder::new(Format::Deflate)))
    }
}

impl Inflater {
    /// As [`Inflater::inflate_exact`] for the first `expected_length` bytes of `buffer`, and faster if [`OUTPUT_PADDING`] bytes follow them.
    #[inline]
    pub fn inflate_prefix(
        &mut self,
        compressed: &[u8],
        buffer: &mut [u8],
        expected_length: usize,
    ) -> Result<(), ReadError> {
        self.0.reset();
        match self.0.decompress(compressed, buffer, true) {
            Ok(progress) if progress.output.len() >= expected_length => Ok(()),
            // The error can be after the first `expected_length` bytes.
            _ => self.inflate_exact(compressed, &mut buffer[..expected_length]),
        }
    }

    /// Returns the stream's data, or as much of it as fits in `buffer`.
    pub fn inflate_stream<'b>(
        &mut self,
        compressed: &[u8],
        buffer: &'b mut [u8],
    ) -> Result<&'b [u8], ReadError> {
        self.0.reset();
        Ok(self.0.decompress(compressed, buffer, true).map_err(|_| ReadError::Corrupt)?.output)
    }

    /// Fills `output` from the start of a stream and stops there, as the JVM stops at an entry's size.
    pub fn inflate_exact(&mut self, compressed: &[u8], output: &mut [u8]) -> Result<(), ReadError> {
        let expected_length = output.len();
        let mut inflate = |is_complete| {
            self.0.reset();
            self.0.decompress(compressed, output, is_complete).map(|progress| progress.output.len())
        };
        // Declaring the input complete is faster, but the JVM also loads a stream that has no final block.
        match inflate(true)
            .or_else(|error| if error == Error::Truncated { inflate(false) } else { Err(error) })
        {
            _ if expected_length == 0 => Ok(()),
            Ok(length) if length == expected_length => Ok(()),
            Ok(_) => Err(ReadError::TruncatedEntry),
            Err(_) => Err(ReadError::Corrupt),
        }
    }
}

/// Returns a streaming decoder, for data that is too large for memory.
pub fn create_reader(compressed: impl BufRead) -> impl Read {
    Reader::new(Format::Deflate, compressed)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn deflate_bytes(data: &[u8], level: u32) -> Vec<u8> {
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::new(level));
        encoder.write_all(data).unwrap();
        encoder.finish().unwrap()
    }

    fn generate_compressible_data() -> impl Strategy<Value = Vec<u8>> {
        let word = (prop::collection::vec(prop_oneof![97..104u8, any::<u8>()], 1..20), 1..30usize);
        prop::collection::vec(word, 1..60)
            .prop_map(|words| words.into_iter().flat_map(|(word, count)| word.repeat(count)).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_prefix_of_a_stream_inflates(data in generate_compressible_data(), level in 0..10u32, cut: prop::sample::Index) {
            let compressed = deflate_bytes(&data, level);
            let mut inflater = Inflater::default();
            for length in [cut.index(data.len()), data.len().min(8), data.len()] {
                let mut output = vec![0; length];
                prop_assert_eq!(inflater.inflate_exact(&compressed, &mut output), Ok(()));
                prop_assert_eq!(&output, &data[..length]);
                let mut padded = vec![0; length + OUTPUT_PADDING];
                prop_assert_eq!(inflater.inflate_prefix(&compressed, &mut padded, length), Ok(()));
                prop_assert_eq!(&padded[..length], &data[..length]);
            }
            prop_assert_eq!(inflater.inflate_exact(&compressed, &mut vec![0; data.len() + 1]), Err(ReadError::TruncatedEntry));
        }

        #[test]
        fn corrupt_stream_inflates_as_in_flate2(
            data in generate_compressible_data(),
            position: prop::sample::Index,
            bit in 0..8u8,
        ) {
            let mut compressed = deflate_bytes(&data, 6);
            *position.get_mut(&mut compressed) ^= 1 << bit;
            let mut expected = vec![0; data.len()];
            let mut decoder = flate2::Decompress::new(false);
            let is_valid = decoder.decompress(&compressed, &mut expected, flate2::FlushDecompress::None).is_ok();
            let mut actual = vec![0; data.len()];
            let is_filled = Inflater::default().inflate_exact(&compressed, &mut actual).is_ok();
            // After the last requested byte, decoders look ahead by different amounts.
            let is_expected_filled = decoder.total_out() == data.len() as u64;
            prop_assert!(is_filled == is_expected_filled || is_expected_filled && !is_valid);
            prop_assert!(!is_filled || actual == expected);
        }
    }
}
