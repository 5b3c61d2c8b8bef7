package experiments

// A Claim is a statement of theory, and what package claims found when it put
// it to the test. Its evidence is the rows that carry its name.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	Formula   string `json:"formula"`
	// Evidence sums up the rows in a sentence.
	Evidence string  `json:"evidence,omitempty"`
	Verdict  Verdict `json:"verdict,omitempty"`
}

// WithDefaults returns the study with Trials and Alpha filled in and checked,
// for those who build a Result of their own. Its error is an [*InputError].
func (s Study) WithDefaults() (Study, error) {
	if err := s.resolveSettings(); err != nil {
		return Study{}, &InputError{err}
	}
	return s, nil
}

// Overall returns Fail if any of the rows fails, else Pass if any passes, else None.
func Overall(rows []Row) Verdict { return overall(rows) }
