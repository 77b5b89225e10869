package tram

type Wheel struct{}

type Bogie struct{ Wheel }

type Brake struct{}
