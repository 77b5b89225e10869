module example.test/app

go 1.19

require example.test/clock v1.0.0
