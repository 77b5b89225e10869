module example.test/bells

go 1.19
