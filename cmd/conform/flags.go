package main

import (
	"io"

	"github.com/spf13/cobra"
)

// jsonFlag moves the text for people out of the way of a JSON document.
type jsonFlag struct{ on bool }

func (f *jsonFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "json", false, "print one JSON document, and all else on standard error")
}

func (f *jsonFlag) textOutput(cmd *cobra.Command) io.Writer {
	if f.on {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}
