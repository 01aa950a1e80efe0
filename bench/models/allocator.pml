/* allocator.flow for SPIN, for 2 nodes. A lease is one int: its block, above three bits for what is left. */
#define BLOCK(n) (lease[n] >> 3)
#define NODE(n,other) \
  :: d_step { (lease[n] & 7) == 0 && leased < Blocks -> leased++; \
       lease[other] = (BLOCK(other) + Lag < leased -> 0 : lease[other]); lease[n] = (leased << 3) + Size; \
       assert(BLOCK(n) != BLOCK(other)) } \
  :: d_step { lease[n] & 7 -> lease[n]-- } \
  :: d_step { BLOCK(n) -> lease[n] = 0 }

int leased, lease[2];

active proctype main() {
end: do
  NODE(0,1) NODE(1,0)
  od
}
