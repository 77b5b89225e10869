module example.test/timepiece

go 1.19
