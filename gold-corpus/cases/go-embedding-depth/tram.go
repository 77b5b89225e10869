package tram

type Tram struct {
	Bogie
	*Brake
}

func (Tram) Check() {}

func Drive(t Tram) {
	t.Stop()
	t.Turn()
	t.Check()
	t.Bogie.Stop()
}
