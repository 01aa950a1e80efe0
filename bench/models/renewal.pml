/* renewal.flow for SPIN, for up to 5 domains. A domain is four bytes: phase and failures, its serial, and each edge's. */
#define PHASE(d) (progress[d] & 3)
#define OK(d) assert(first[d] + 1 >= serial[d] && second[d] + 1 >= serial[d])
#define DOMAIN(d) \
  :: d_step { d < Domains && PHASE(d) == 0 && serial[d] < Renewals && open < Orders -> progress[d]++; open++ } \
  :: d_step { PHASE(d) == 1 -> progress[d]++ } \
  :: d_step { PHASE(d) == 2 -> progress[d] = 3; serial[d]++; open--; OK(d) } \
  :: d_step { PHASE(d) == 2 && progress[d] < 8 -> progress[d] = progress[d] + 3 } \
  :: d_step { first[d] != serial[d] -> first[d] = serial[d] } \
  :: d_step { second[d] != serial[d] -> second[d] = serial[d] } \
  :: d_step { PHASE(d) == 3 && first[d] == serial[d] && second[d] == serial[d] -> progress[d] = 0 }

byte progress[5], serial[5], first[5], second[5], open;

active proctype main() {
end: do
  DOMAIN(0) DOMAIN(1) DOMAIN(2) DOMAIN(3) DOMAIN(4)
  od
}
