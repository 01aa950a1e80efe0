/* gather.flow for SPIN, for up to 4 shards and 2 rounds. The bags are counts, four bits each: a byte for each shard's
   asks, by round, and a byte for each round and shard's answers, the partial ones low. */
#define ASKS(r,s) ((asks[s] >> (4*(r) - 4)) & 15)
#define ONE(r) (1 << (4*(r) - 4))
#define ANSWERS(r,s) answers[4*(r) - 4 + (s)]
#define MESSAGE(r,s) \
  :: d_step { ASKS(r,s) && answered < Answers -> asks[s] = asks[s] - ONE(r); asked--; ANSWERS(r,s)++; answered++; assert(r <= round) } \
  :: d_step { ASKS(r,s) && answered < Answers -> asks[s] = asks[s] - ONE(r); asked--; ANSWERS(r,s) = ANSWERS(r,s) + 16; answered++; assert(r <= round) } \
  :: d_step { ASKS(r,s) -> asks[s] = asks[s] - ONE(r); asked-- } \
  :: d_step { ANSWERS(r,s) & 15 -> ANSWERS(r,s)--; answered-- } \
  :: d_step { ANSWERS(r,s) >> 4 -> ANSWERS(r,s) = ANSWERS(r,s) - 16; answered--; gathered = gathered | ((r == round) << s) }
#define SHARD(s) \
  :: d_step { s < Shards && !(gathered & (1 << s)) && asked < Asks -> asks[s] = asks[s] + ONE(round); asked++ } \
  MESSAGE(1,s) MESSAGE(2,s)

byte asks[4], answers[8], asked, answered, gathered, round = 1;

active proctype main() {
end: do
  :: d_step { gathered == (1 << Shards) - 1 && round < Rounds -> round++; gathered = 0 }
  SHARD(0) SHARD(1) SHARD(2) SHARD(3)
  od
}
