/* cron.flow for SPIN. holder and paused are 0 for nobody, or a scheduler plus 1. */
#define OK assert(holder == 0 || clock < expires)
#define SCHEDULER(s) \
  :: d_step { paused != s && (holder == 0 || holder == s) -> holder = s; expires = clock + Term; OK } \
  :: d_step { paused != s && holder == s && due <= clock -> due = due + Period } \
  :: d_step { paused == 0 -> paused = s }

int clock, due, expires; byte holder, paused;

active proctype main() {
end: do
  :: d_step { clock < Ticks && clock < due + Period -> clock++;
       if :: expires <= clock -> holder = 0; expires = 0 :: else fi; OK }
  :: d_step { paused -> paused = 0 }
  SCHEDULER(1) SCHEDULER(2)
  od
}
