"""One module a format, the terminal among them."""
