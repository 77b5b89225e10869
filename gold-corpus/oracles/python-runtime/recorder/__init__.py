"""Records what a pytest suite calls, with the interpreter's own monitoring."""
