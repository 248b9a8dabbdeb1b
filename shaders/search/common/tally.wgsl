// The parameters of a pair search (`Job`), and the counters and flags that it reports (`Tally`).

// The flags of a tally. Once any is raised, no workgroup starts on new work. TOO_MANY means that
// the pairs passed `max_certain`. SATURATED means that the close calls passed `max_close`, or the
// pairs MAX_FOUND. CUT_SHORT means that the driver ended a loop early.
const TOO_MANY = 1u;
const SATURATED = 2u;
const CUT_SHORT = 4u;
// The submission's budget is spent. The host lowers this flag and submits the search again.
const PAUSED = 8u;

// Between two sets, the first searches the second (FORWARD) and the second the first (BACKWARD).
// Each pair of classes is handled in whichever direction is cheaper. A search within one set only
// goes forward.
const FORWARD = 0u;
const BACKWARD = 1u;

struct Job {
    // The range of slots whose bodies do the searching.
    first_slot: u32,
    end_slot: u32,
    direction: u32,
    // Whether a set is searching itself.
    is_within: u32,
    // How many pairs the output holds.
    capacity: u32,
    // More certain pairs than this raise TOO_MANY.
    max_certain: u32,
    // More close calls than this raise SATURATED.
    max_close: u32,
    // More tests than this in one submission raise PAUSED, in a search for the host.
    max_tests: u32,
    // Whether close calls fill the output from its far end. If not, they count as certain.
    separates_close: u32,
    // Always zero. `check_loops_ran` needs a value that the compiler cannot know, so that its loop
    // is not optimised away.
    zero: u32,
}

// How far one direction has come. Workgroups draw their work from these counters, so a search that
// was paused goes on from where it stopped.
struct Progress {
    // Batches of WORKGROUP queriers that have been drawn.
    batches: atomic<u32>,
    // How many searches were deferred to the heavy stage, and how many tasks that stage has taken.
    deferred: atomic<u32>,
    tasks: atomic<u32>,
}

struct Tally {
    flags: atomic<u32>,
    // Rows looked up and bodies tested in this submission, if there is a limit on them.
    tests: atomic<u32>,
    // Pairs found, whether or not they fitted.
    certain: atomic<u32>,
    close: atomic<u32>,
    progress: array<Progress, 2>,
    // Between two sets, per direction and class, a bit for each class that it searches.
    searched: array<atomic<u32>, 2u * MAX_CLASSES>,
}
