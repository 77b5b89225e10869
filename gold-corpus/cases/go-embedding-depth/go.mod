module example.test/tram

go 1.19
