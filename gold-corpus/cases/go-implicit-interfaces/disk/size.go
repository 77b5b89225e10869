package disk

func (d Disk) Size() int { return 0 }
