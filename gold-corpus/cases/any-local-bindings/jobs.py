def get(): ...


def with_local(jobs):
    get = jobs[0]
    get()


def with_comprehension(jobs):
    results = [get() for get in jobs]
    return results, get()
