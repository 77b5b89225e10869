package store

type Store interface {
	Put(key string) error
	Size() int
}

func Fill(s Store) error {
	return s.Put("key")
}
