module example.test/kit/v2

go 1.19
