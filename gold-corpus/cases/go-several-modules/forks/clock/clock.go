package clock

func Now() {}
