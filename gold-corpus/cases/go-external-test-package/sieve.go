package sieve

func prepare() {}

func Sift() {
	prepare()
}
