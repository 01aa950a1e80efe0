/* dispatch.flow for SPIN, for 5 zones. The bags are counts, three bits each: a short for those waiting, one for the
   idle cars, and one for the trips from each zone. */
#define ONE(z) (1 << (3*z))
#define HAS(bag,z) (bag & (7 << (3*z)))
#define TRIP(z,to) \
  :: d_step { HAS(waiting,z) && HAS(idle,z) -> waiting = waiting - ONE(z); riders--; idle = idle - ONE(z); trips[z] = trips[z] + ONE(to) } \
  :: d_step { HAS(trips[z],to) -> trips[z] = trips[z] - ONE(to); idle = idle + ONE(to) }
#define ZONE(z,a,b,c,d) \
  :: d_step { riders < Riders -> waiting = waiting + ONE(z); riders++ } \
  :: d_step { HAS(waiting,z) -> waiting = waiting - ONE(z); riders-- } \
  TRIP(z,a) TRIP(z,b) TRIP(z,c) TRIP(z,d)

short waiting, idle, trips[5]; byte riders, cars;

active proctype main() {
end: do
  :: d_step { cars < Cars -> idle++; cars++; assert(cars <= Cars) }
  ZONE(0,1,2,3,4) ZONE(1,0,2,3,4) ZONE(2,0,1,3,4) ZONE(3,0,1,2,4) ZONE(4,0,1,2,3)
  od
}
