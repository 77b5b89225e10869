package sieve_test

import (
	"testing"

	"example.test/sieve"
)

func prepare() {}

func Sift() {}

func TestSift(t *testing.T) {
	prepare()
	sieve.Sift()
	Sift()
	sieve.Reset()
}
