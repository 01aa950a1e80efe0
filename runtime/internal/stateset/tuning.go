package stateset

// Tuning holds the sizes at which a set changes its ways. It affects time and memory, and never the set's content.
type Tuning struct {
	MinBuckets int // the buckets of a new table, at least 2
	MinWidth   int // narrower states are hashed as if they had this many bits, at least 8
	CacheWords int // the size of a duplicate cache, at least 8
	EvictFrom  int // how many states the tables hold before they first try to evict some, at least 2
}

var (
	// DefaultTuning is for speed.
	DefaultTuning = Tuning{MinBuckets: 128, MinWidth: 16, CacheWords: 1 << 17, EvictFrom: 100_000}
	// StressTuning makes a few dozen states overflow buckets, grow tables and be evicted.
	StressTuning = Tuning{MinBuckets: 2, MinWidth: 8, CacheWords: 8, EvictFrom: 4}
)

// Stats says which of its mechanisms a set has used.
type Stats struct {
	Growths    int  // times that the tables were replaced by larger ones
	Bitmap     bool // whether a bitmap took the place of the hash tables
	Evicted    int  // states dropped behind the sweep line
	Recoveries int  // times that the evicted states were taken back
}

// Stats may be called at any time between rounds, also after Seal.
func (s *Set) Stats() Stats { return s.stats }
