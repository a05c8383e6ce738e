//! glibc's random numbers, which other C libraries do not share.

const DEGREE: usize = 31;
const SEPARATION: usize = 3;

/// The sequence that glibc's `rand` gives after `srand(seed)`.
///
/// ```
/// let mut random = dryrun_games::game2048::GlibcRandom::new(1);
/// assert_eq!([random.rand(), random.rand()], [1804289383, 846930886]);
/// ```
#[derive(Debug, Clone)]
pub struct GlibcRandom {
    state: [u32; DEGREE],
    rear: usize,
}

impl GlibcRandom {
    /// `srand(seed)`.
    pub fn new(seed: u32) -> Self {
        let mut state = [seed.max(1); DEGREE];
        for index in 1..DEGREE {
            // glibc holds the word signed, so seeds from 2^31 up enter as negative numbers.
            let previous = i64::from(state[index - 1] as i32);
            state[index] = (previous * 16807).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { state, rear: 0 };
        for _ in 0..10 * DEGREE {
            random.rand();
        }
        random
    }

    /// `rand()`.
    pub fn rand(&mut self) -> u32 {
        let front = (self.rear + SEPARATION) % DEGREE;
        self.state[front] = self.state[front].wrapping_add(self.state[self.rear]);
        self.rear = (self.rear + 1) % DEGREE;
        self.state[front] >> 1
    }
}
