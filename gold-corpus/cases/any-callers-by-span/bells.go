package bells

type Door struct{}

func ring() {}

func Press() {}

func (Door) Press() {
	defer func() {
		ring()
	}()
}
