module example.test/unrelated

go 1.19
