module example.test/vault

go 1.19
