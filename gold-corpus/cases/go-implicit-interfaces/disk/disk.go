package disk

type Disk struct{}

func (d *Disk) Put(key string) error { return nil }

type Cached struct{ *Disk }

type Half struct{}

func (Half) Put(key string) error { return nil }

type Numbered struct{}

func (Numbered) Put(key int) error { return nil }

func (Numbered) Size() int { return 0 }
