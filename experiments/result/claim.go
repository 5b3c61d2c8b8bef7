package result

// A Claim is a statement of theory, and what package claims found when it put
// it to the test. Its evidence is the rows that carry its name.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	Formula   string `json:"formula"`
	// Evidence sums up the rows in a sentence.
	Evidence string  `json:"evidence,omitempty"`
	Verdict  Verdict `json:"verdict,omitempty"`
	// RulesOut says, of a claim that passed, which errors would have failed it.
	RulesOut string `json:"rules_out,omitempty"`
}
