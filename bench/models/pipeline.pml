/* pipeline.flow for SPIN, for 4 chains of 4 stages and 4 runners. A job is a short: status, flakes, runner, artifact. */
#define STATUS(j) (build[j] & 3)
#define FLAKES(j) (build[j] & 12)
#define FREE(j) busy = busy & ~(1 << (build[j] >> 4))
#define INPUT(j) build[(j + 12) % 16]
#define ASSIGN(j,r) \
  :: d_step { STATUS(j) == 1 && !(busy & (1 << r)) -> build[j] = build[j] + 1 + 16*r; busy = busy | (1 << r); assert(j < 4 || INPUT(j) >> 6) }
#define JOB(j) \
  :: d_step { STATUS(j) == 0 && (j < 4 || (INPUT(j) & 3) == 3) -> build[j] = 1 } \
  ASSIGN(j,0) ASSIGN(j,1) ASSIGN(j,2) ASSIGN(j,3) \
  :: d_step { STATUS(j) == 2 && FLAKES(j) < 8 -> FREE(j); build[j] = FLAKES(j) + 5 } \
  :: d_step { STATUS(j) == 2 -> FREE(j); build[j] = 3 + 64*(j + 1) }

short build[16]; byte busy;

active proctype main() {
end: do
  JOB(0) JOB(1) JOB(2) JOB(3) JOB(4) JOB(5) JOB(6) JOB(7) JOB(8) JOB(9) JOB(10) JOB(11) JOB(12) JOB(13) JOB(14) JOB(15)
  od
}
