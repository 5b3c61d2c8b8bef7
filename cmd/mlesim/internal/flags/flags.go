// Package flags makes a command's flags out of tables of keys.
package flags

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

// Bind gives the command a flag for each key, and each key its default. Help lists
// them in this order.
func Bind(c *cobra.Command, keys ...setting.Key) {
	for _, key := range keys {
		if key.Default != "" {
			if err := key.Value.Set(key.Default); err != nil {
				panic(fmt.Sprintf("the default of --%s: %v", key.Name, err))
			}
		}
		flag := c.Flags().VarPF(value{key}, key.Name, "", key.Usage)
		// Cobra fails here only for a flag that is missing, or has its completion already.
		switch {
		case key.Value.Form == setting.Switch:
			flag.NoOptDefVal = "true"
		case key.Path == setting.File:
			_ = c.MarkFlagFilename(key.Name)
		case key.Path == setting.Folder:
			_ = c.MarkFlagDirname(key.Name)
		case key.Choices != nil:
			choices := cobra.FixedCompletions(key.Choices, cobra.ShellCompDirectiveNoFileComp)
			_ = c.RegisterFlagCompletionFunc(key.Name, choices)
		}
	}
}

// Hide keeps flags out of help.
func Hide(c *cobra.Command, names ...string) {
	for _, name := range names {
		c.Flags().Lookup(name).Hidden = true
	}
}

// A value is a key as pflag sees it.
type value struct{ key setting.Key }

// typeNames are the names by which pflag and cobra know how to show and complete a flag.
var typeNames = map[setting.Form]string{
	setting.Joined: "value", setting.Repeated: "stringArray", setting.Single: "string", setting.Switch: "bool",
	setting.Named: "stringArray",
}

func (v value) Set(text string) error { return v.key.Value.Set(text) }
func (v value) Type() string          { return typeNames[v.key.Value.Form] }
func (v value) String() string        { return v.key.Default }

// WarnOfRepeats has each of the command's flags warn when it overrides an earlier value.
func WarnOfRepeats(c *cobra.Command, warn func(string)) {
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if v, isKey := flag.Value.(value); !isKey || !v.key.Value.Adds {
			flag.Value = &single{Value: flag.Value, flag: flag, warn: warn}
		}
	})
}

// A single is a flag's value that keeps only the last text that it is given.
type single struct {
	pflag.Value
	flag *pflag.Flag
	warn func(string)
	last string
}

func (s *single) Set(text string) error {
	if err := s.Value.Set(text); err != nil {
		return err
	}
	if s.flag.Changed && text != s.last {
		s.warn(fmt.Sprintf("--%s takes one value, so %.60q replaces %.60q", s.flag.Name, text, s.last))
	}
	s.last = text
	return nil
}

// Duration reads a length of time, and takes a bare number as seconds.
func Duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is no length of time: write one like 30, 90s or 5m", text)
	}
	return d, nil
}

// A Group is a heading in help, and the flags under it.
type Group struct {
	Title string
	Names []string
}

// Arrange makes help list the command's flags under headings. The last group
// takes all that no other names.
func Arrange(c *cobra.Command, groups ...Group) {
	c.SetUsageFunc(func(c *cobra.Command) error {
		sets := make([]pflag.FlagSet, len(groups))
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			i := slices.IndexFunc(groups, func(g Group) bool { return slices.Contains(g.Names, flag.Name) })
			sets[(i+len(groups))%len(groups)].AddFlag(flag)
		})
		text := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", c.UseLine(), c.Example)
		for i, g := range groups {
			text += fmt.Sprintf("\n%s:\n%s", g.Title, sets[i].FlagUsagesWrapped(100))
		}
		_, err := io.WriteString(c.OutOrStderr(), text)
		return err
	})
}
