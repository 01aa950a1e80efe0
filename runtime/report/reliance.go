package report

import (
	"strings"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// Reliance is a bound that has to run out for a property to hold.
type Reliance struct {
	Kind string `json:"kind"`           // "limit" or "crashes"
	Name string `json:"name,omitempty"` // the action or flow that has the limit
	// Bound is the bound as the model would write it, such as "limit 3".
	Bound string `json:"bound"`
	// Certain says that the property fails without the bound. Otherwise that could not be decided.
	Certain bool `json:"certain"`
}

// reliancesOf lists the bounds on which a property rests.
func reliancesOf(s *machine.Schema, result *explore.Result, property int) (reliances []Reliance) {
	for _, found := range result.Reliances {
		if found.Property == property {
			allowance := s.Allowances[found.Allowance]
			kind, _, _ := strings.Cut(allowance.Clause, " ")
			reliances = append(reliances, Reliance{kind, allowance.Owner, allowance.Clause, found.Certain})
		}
	}
	return reliances
}

func (r Reliance) String() string {
	verb := "may rest"
	if r.Certain {
		verb = "rests"
	}
	owner := ""
	if r.Name != "" {
		owner = " of " + r.Name
	}
	return verb + " on `" + r.Bound + "`" + owner + " running out"
}

// Proviso says which bounds have to run out for the property to hold. It is empty if there are none.
func (p Property) Proviso() string {
	return strings.Join(convert(p.RestsOn, Reliance.String), ", and ")
}
