package app

import "strings"

type Page struct{}

func (Page) WriteString(text string) {}

func ToUpper(text string) string { return text }

func Shout(out *strings.Builder) {
	text := strings.ToUpper("end")
	out.WriteString(text)
}
