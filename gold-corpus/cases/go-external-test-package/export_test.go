package sieve

func Reset() {
	prepare()
}
