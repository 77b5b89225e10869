"""Call sites and their targets, from clangd."""
