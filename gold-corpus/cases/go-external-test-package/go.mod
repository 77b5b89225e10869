module example.test/sieve

go 1.19
