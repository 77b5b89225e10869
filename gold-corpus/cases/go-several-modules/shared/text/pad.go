package text

func Pad() {}
