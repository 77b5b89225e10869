package jobs

func run() {}

func WithParameter(run func()) {
	run()
}

func WithBlock(jobs []func()) {
	if run := jobs[0]; run != nil {
		run()
	}
	run()
}
