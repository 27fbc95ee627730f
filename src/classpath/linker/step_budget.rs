//! The limit on the work of hierarchy searches, which keeps the time linear for any hierarchy.

/// The search may visit this many classes, and [`MAX_STEPS_PER_SYMBOL`] more for each symbol of the input.
pub const MAX_BASE_STEPS: u64 = 1 << 24;
pub const MAX_STEPS_PER_SYMBOL: u64 = 32;

pub struct StepBudget {
    /// `None` once the limit is exceeded.
    remaining_steps: Option<u64>,
}

impl StepBudget {
    pub fn new(base_steps: u64, symbol_count: usize) -> Self {
        Self { remaining_steps: Some(base_steps + MAX_STEPS_PER_SYMBOL * symbol_count as u64) }
    }

    /// Returns false once the limit is exceeded.
    #[inline]
    pub fn consume_steps(&mut self, count: usize) -> bool {
        self.remaining_steps = self.remaining_steps.and_then(|remaining| remaining.checked_sub(count as u64));
        !self.is_exceeded()
    }

    #[inline]
    pub fn is_exceeded(&self) -> bool {
        self.remaining_steps.is_none()
    }
}
