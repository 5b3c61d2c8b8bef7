package fittask

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile"
	"github.com/mlesim/mlesim/sim/model"
)

// This file catches what people write from habit, and what means something else here.

var (
	backquoted = regexp.MustCompile("`[^`]*`")
	dateLike   = regexp.MustCompile(`\b(\d{4}-\d\d?-\d\d?|\d{4}-[01]\d|\d{4}/\d\d?/\d\d?|\d\d?/\d\d?/\d{4})\b`)
	loneEquals = regexp.MustCompile(`[^<>=!]=[^=]`)
)

// withoutQuotedNames leaves out the names that may hold any character.
func withoutQuotedNames(formula string) string { return backquoted.ReplaceAllString(formula, "name") }

// refuseDates stops a date in a formula, which would pass for arithmetic.
func (p *plan) refuseDates(frame *datafile.Frame) error {
	if frame.Origin == nil {
		return nil
	}
	for _, u := range frame.Origin.Units {
		for _, flag := range []struct{ name, text string }{{"where", p.where}, {"model", p.model}} {
			date := dateLike.FindString(withoutQuotedNames(flag.text))
			if date != "" && strings.HasPrefix(u.Unit, "days") {
				return fmt.Errorf("--%s would take %s for arithmetic, not for a date: %q is in %s, "+
					"so write a number of days", flag.name, date, u.Column, u.Unit)
			}
		}
	}
	return nil
}

// conditionError explains why --where cannot be read.
func (p *plan) conditionError(err error) error {
	switch text := withoutQuotedNames(p.where); {
	case strings.ContainsAny(text, `"':`):
		return errors.New("--where compares numbers only: write a time in seconds and a date in days, " +
			"or give a column of text to --by-col, for a fit to each of its values")
	case loneEquals.MatchString(text):
		return errors.New("--where has a lone =: write == to compare")
	}
	return fmt.Errorf("--where: %w", err)
}

// modelError explains why --model cannot be read.
func (p *plan) modelError(err error) error {
	if errors.Is(err, model.ErrUnknownName) && len(p.outline.Numbered) > 0 {
		return fmt.Errorf("--model: %w; to name the parameters freely, rename %s", err, p.outline.Numbered[0])
	}
	return fmt.Errorf("--model: %w", err)
}

// warnOfUnscaledSDs speaks up where error bars are likely to be those of the column, and not of the response.
func (p *plan) warnOfUnscaledSDs() {
	if p.sigmaColumn != "" && p.isTransformed() && p.named.Law == "" && p.File.Warn != nil {
		p.File.Warn(fmt.Sprintf("took %q as the SD of %s; if it is that of %s itself, "+
			"the weights and standard errors are wrong, so fit %[3]s untransformed",
			p.sigmaColumn, p.outline.Left, p.yAs))
	}
}

// isTransformed reports whether the response is a formula, and not just a column.
func (p *plan) isTransformed() bool {
	return p.outline.Left != "" && strings.Trim(p.outline.Left, "`") != p.yAs
}
