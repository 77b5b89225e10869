package main

import (
	"example.test/clock"
	"example.test/kit/text"
	newer "example.test/kit/v2/text"
)

func main() {
	text.Trim()
	newer.Trim()
	clock.Now()
}
