/* gossip.flow for SPIN, for 3 to 5 nodes, up to 4 versions and inboxes of up to 3. An inbox is one byte, with two bits
   to count each version. A node's other byte has what it knows, above the size of its inbox. */
#define KNOWN(n) (node[n] >> 2)
#define TELL(n,to) \
  :: d_step { KNOWN(n) && (node[to] & 3) < Inbox -> inbox[to] = inbox[to] + (1 << (2*KNOWN(n) - 2)); node[to]++ }
#define HEAR(n,v) \
  :: d_step { inbox[n] & (3 << (2*v - 2)) -> inbox[n] = inbox[n] - (1 << (2*v - 2)); node[n]--; \
       if :: KNOWN(n) < v -> node[n] = (node[n] & 3) + 4*v; assert(v <= KNOWN(0)) :: else fi }
#define NODE(n) TELL(n,(n + 1) % Nodes) TELL(n,(n + Nodes - 1) % Nodes) HEAR(n,1) HEAR(n,2) HEAR(n,3) HEAR(n,4)

byte node[5], inbox[5];

active proctype main() {
end: do
  :: d_step { KNOWN(0) < Versions -> node[0] = node[0] + 4 }
  NODE(0) NODE(1) NODE(2)
#if Nodes > 3
  NODE(3)
#endif
#if Nodes > 4
  NODE(4)
#endif
  od
}
