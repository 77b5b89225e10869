package tram

func (Wheel) Stop() {}

func (Wheel) Turn() {}

func (*Brake) Stop() {}

func (*Brake) Check() {}
