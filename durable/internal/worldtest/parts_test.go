package worldtest

import (
	"fmt"
	"strings"
)

// Each part says what its extern blocks do twice, in the model and as a service. The model must allow for all that the
// service does, or the fault would be the author's.

var parts = map[string]partMaker{
	"stock": stock, "payment": payment, "approval": approval, "customs": customs, "room": room,
}

// partDraws names a part more often if more rules bear on it, or if fewer of its variants pass.
var partDraws = strings.Fields("payment payment payment payment payment stock stock stock approval approval customs room")

var externBlocks = []string{"Sell", "Charge", "Receipt", "Pack", "Ship", "IsCleared", "Export", "Enter", "Leave"}

// stock is a few items that all orders compete for.
func stock(w *writer) string {
	capacity := w.capacity
	w.declare("state { out: 0..4, reserved: 0..4 }")
	w.invariant(fmt.Sprintf("InStock: out <= %d", capacity), func(f facts) bool { return f.total("out") <= capacity })
	w.services["Sell"] = service{honoursKeys: w.chance(30), effect: func(f facts) { f.add("out", 1) }}

	guard := ""
	code := "Sell(o)"
	release := ""
	switch pick(w.dice, "guard", "guard", "reserve", "reserve", "look", "none") {
	case "guard":
		guard = fmt.Sprintf("when out < %d patient", capacity)
	case "reserve":
		w.declare("block Reserve() -> bool { if reserved >= %d { return false }; reserved += 1; return true }", capacity)
		code = "if Reserve() { Sell(o) }"
		release = "; reserved -= 1"
	case "look":
		w.declare("block HasStock() -> bool { return out < %d }", capacity)
		code = "if HasStock() { Sell(o) }"
	}
	w.declare("extern block Sell(o: Order) %s { out += 1 }", guard)
	if w.chance(40) {
		w.declare("action Return(o: Order) when out > 0 { out -= 1%s }", release)
		w.action(action{name: "Return", effect: func(f facts) { f.add("out", -1) }})
	}
	return code
}

// payment charges each order at most once, and sends a receipt only for one that was charged.
func payment(w *writer) string {
	inWorld := w.chance(70)
	w.declare("state { charges: map[Order]0..2 %s }", only(inWorld, "world"))
	w.declare("state { claimed: map[Order]bool, receipted: map[Order]bool }")
	w.invariant("Once(o: Order): charges[o] <= 1", func(f facts) bool { return f.get("charges") <= 1 })
	w.invariant("Earned(o: Order): receipted[o] implies charges[o] > 0", func(f facts) bool {
		return f.get("receipted") == 0 || f.get("charges") > 0
	})

	guard := pick(w.dice, "claim", "claim", "claim", "look", "none")
	hasKey := !w.flow.anonymous && w.chance(20)
	honoursKeys := hasKey || w.chance(50)
	// A run's own key covers only its own calls, so the model may count on it only if no other run charges the order.
	oneRunCharges := guard == "claim" || strings.HasPrefix(w.flow.limit, "limit 1")
	effect := "charges[o] += 1"
	if hasKey || honoursKeys && oneRunCharges {
		effect = "charges[o] = 1"
	}

	body := effect
	code := "Charge(o); Receipt(o)"
	timesOut := w.chance(70)
	if timesOut {
		body = fmt.Sprintf("either { %s } or { fail timeout }", effect)
		// Without this branch the model is wrong about timeouts, and execution must not take its word.
		body += only(inWorld && w.chance(65), fmt.Sprintf(" or { %s; fail timeout }", effect))
		code = fmt.Sprintf("for attempt in 1..%d { try { %s; break } catch timeout {} }", pick(w.dice, 1, 2, 3, 3), code)
	}
	w.declare("extern block Charge(o: Order)%s { %s }", only(hasKey, " key o"), body)
	w.declare("extern block Receipt(o: Order) { receipted[o] = true }")
	w.services["Charge"] = service{
		honoursKeys: honoursKeys, timesOut: timesOut, effect: func(f facts) { f.add("charges", 1) },
	}
	w.services["Receipt"] = service{effect: func(f facts) { f.set("receipted", 1) }}

	switch guard {
	case "claim":
		w.declare("block Claim(o: Order) -> bool { let first = !claimed[o]; claimed[o] = true; return first }")
		return "if Claim(o) { " + code + " }"
	case "look":
		w.declare("block IsDone(o: Order) -> bool { return receipted[o] }")
		return "if !IsDone(o) { " + code + " }"
	}
	return code
}

// approval ships an order only while a person's approval stands.
func approval(w *writer) string {
	w.declare("state { approved: map[Order]bool, packed: map[Order]bool, rogue: map[Order]bool }")
	// One of the two actions may also touch what Pack does, and so wait for a call that the other need not wait for.
	unpacks := pick(w.dice, "Approve", "Approve", "Revoke", "")
	const unpack = "; packed[o] = false"
	w.declare("action Approve(o: Order) { approved[o] = true%s }", only(unpacks == "Approve", unpack))
	w.action(action{name: "Approve", effect: func(f facts) { f.set("approved", 1) }})
	if w.chance(80) {
		w.declare("action Revoke(o: Order) { approved[o] = false%s }", only(unpacks == "Revoke", unpack))
		w.action(action{name: "Revoke", effect: func(f facts) { f.set("approved", 0) }})
	}
	w.declare("extern block Pack(o: Order) { packed[o] = true }")
	w.services["Pack"] = service{effect: func(f facts) { f.set("packed", 1) }}

	looks := w.chance(15)
	guard := only(w.gated && !looks, "when approved[o] patient")
	body := only(w.gated, "if !approved[o] { rogue[o] = true }")
	w.declare("extern block Ship(o: Order) %s { %s }", guard, body)
	ship := service{effect: func(f facts) { f.add("shipped", 1) }}
	if w.gated {
		ship.needs = "approved"
	}
	w.services["Ship"] = ship
	w.invariant("Approved(o: Order): !rogue[o]", func(f facts) bool { return f.get(lacking("approved")) == 0 })
	if w.gated && looks {
		w.declare("block IsApproved(o: Order) -> bool { return approved[o] }")
		return "Pack(o); if IsApproved(o) { Ship(o) }"
	}
	return "Pack(o); Ship(o)"
}

// customs exports only what has been cleared, which happens with no signal.
func customs(w *writer) string {
	w.declare("state { cleared: map[Order]bool world, exported: map[Order]bool }")
	w.declare("action Clear(o: Order) { cleared[o] = true }")
	w.action(action{name: "Clear", unobserved: true, effect: func(f facts) { f.set("cleared", 1) }})
	w.invariant("Lawful(o: Order): exported[o] implies cleared[o]", func(f facts) bool {
		return f.get("exported") == 0 || f.get("cleared") > 0
	})
	w.services["Export"] = service{effect: func(f facts) { f.set("exported", 1) }}
	if w.chance(30) {
		w.declare("extern block Export(o: Order) when cleared[o] patient { exported[o] = true }")
		return "Export(o)"
	}
	w.declare("extern block Export(o: Order) { exported[o] = true }")
	w.declare("extern block IsCleared(o: Order) -> bool { return cleared[o] }")
	w.services["IsCleared"] = service{reports: "cleared"}
	return "if IsCleared(o) { Export(o) }"
}

// room has space for a few orders. Its field is used only at the key, and its invariant counts across keys, so it
// holds thanks to the flow's bounds or to the number of identities.
func room(w *writer) string {
	space := pick(w.dice, 1, 2, 2)
	w.declare("state { inside: map[Order]bool }")
	w.invariant(fmt.Sprintf("Fits: (sum o in Order: if inside[o] { 1 } else { 0 }) <= %d", space), func(f facts) bool {
		return f.total("inside") <= space
	})
	w.declare("extern block Enter(o: Order) { inside[o] = true }")
	w.services["Enter"] = service{effect: func(f facts) { f.set("inside", 1) }}
	if w.chance(40) {
		return "Enter(o)"
	}
	w.declare("extern block Leave(o: Order) { inside[o] = false }")
	w.services["Leave"] = service{effect: func(f facts) { f.set("inside", 0) }}
	return "Enter(o); Leave(o)"
}
