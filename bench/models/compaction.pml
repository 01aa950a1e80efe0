/* compaction.flow for SPIN. away is 0 for nobody, or a follower plus 1. */
#define FOLLOWER(f) \
  :: d_step { away != f + 1 && applied[f] >= snapshot && applied[f] < last -> applied[f]++ } \
  :: d_step { away != f + 1 && applied[f] < snapshot -> applied[f] = snapshot } \
  :: d_step { away == 0 -> away = f + 1 }

int last, snapshot, applied[2]; byte away;

active proctype main() {
end: do
  :: d_step { last < Entries && last - snapshot < Kept -> last++ }
  :: d_step { (applied[0] >= snapshot + Every || applied[1] >= snapshot + Every) && applied[0] >= snapshot && applied[1] >= snapshot ->
       snapshot = snapshot + Every; assert(snapshot <= last && snapshot % Every == 0) }
  :: d_step { away != 0 -> away = 0 }
  FOLLOWER(0) FOLLOWER(1)
  od
}
