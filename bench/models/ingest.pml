/* ingest.flow for SPIN, for 5 stages of depth 3. A queue is one int: its length, under nine bits for each row. */
#define LEN(s) (queue[s] & 3)
#define FRONT(s) ((queue[s] >> 2) & 511)
#define PUSH(s,row) queue[s] = queue[s] + ((row) << (2 + 9*LEN(s))) + 1
#define POP(s) queue[s] = ((queue[s] >> 11) << 2) + LEN(s) - 1
#define STAGE(s) \
  :: d_step { LEN(s - 1) && LEN(s) < 3 -> PUSH(s,FRONT(s - 1)); POP(s - 1) } \
  :: d_step { LEN(s - 1) && LEN(s) < 3 -> PUSH(s,FRONT(s - 1) | 1); POP(s - 1) }

int queue[5]; byte fetched, stored;

active proctype main() {
end: do
  :: d_step { fetched < Records && LEN(0) < 3 -> PUSH(0,2*fetched); fetched++ }
  STAGE(1) STAGE(2) STAGE(3) STAGE(4)
  :: d_step { LEN(4) -> assert(FRONT(4) >> 1 == stored); POP(4); stored++; assert(stored <= fetched) }
  od
}
